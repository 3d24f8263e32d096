package cache_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/test/heaptest"
)

// measure runs an experiment whose result is not its running time.
func measure(b *testing.B, name string, experiment func(*testing.B)) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			experiment(b)
		}
		b.ReportMetric(0, "ns/op")
	})
}

// BenchmarkHeap counts keys and values too. It overfills each cache, so that
// whatever eviction needs is there.
func BenchmarkHeap(b *testing.B) {
	const offered = million * 5 / 4
	for _, ttl := range ttls {
		for _, im := range impls {
			measure(b, sized(million, ttl)+"/impl="+im.name, func(b *testing.B) {
				before := float64(heaptest.Live())
				c := im.open(config{bound: million, ttl: ttl, entry: keyLen + valueLen})
				defer c.close()
				c.fill(offered, keyLen, valueLen)
				held, entries := float64(heaptest.Live())-before, 0
				for id := range offered {
					if c.get(key(id, keyLen)) {
						entries++
					}
				}
				b.ReportMetric(held/float64(entries), "B/entry")
			})
		}
	}
}

// BenchmarkCollector gives the time of one cycle of the garbage collector.
func BenchmarkCollector(b *testing.B) {
	for _, n := range []int{million, 10 * million} {
		for _, im := range withFloor {
			measure(b, fmt.Sprintf("n=%d/impl=%s", n, im.name), func(b *testing.B) {
				const cycles = 2
				c := im.open(config{bound: 2 * n, entry: keyLen + valueLen, roomy: true})
				defer c.close()
				c.fill(n, keyLen, valueLen)
				runtime.GC()
				start := time.Now()
				for range cycles {
					runtime.GC()
				}
				b.ReportMetric(time.Since(start).Seconds()*1e3/cycles, "ms/cycle")
				runtime.KeepAlive(c)
			})
		}
	}
}

// BenchmarkMassExpiry lets a million unread keys die in the same millisecond.
// It times Gets and Sets of other keys until they are gone.
func BenchmarkMassExpiry(b *testing.B) {
	measure(b, "n=1000000/impl=inred", func(b *testing.B) {
		const others, lead = 1000, 3 * time.Second
		r, calls := uniform(others, keyLen), make([]time.Duration, 0, 1<<24)
		s := must(inred.New(inred.Options{MaxKeys: 2 * million}))
		defer s.Close()
		c := wrapStore(s, 0)
		c.fill(others, keyLen, valueLen)
		before, deadline := float64(heaptest.Live()), time.Now().Add(lead)
		for id := range million {
			must(s.SetArgs(key(others+id, keyLen), value, inred.SetArgs{Expiry: inred.Expiry{At: deadline}}))
		}
		full := float64(heaptest.Live())
		if time.Until(deadline) < 0 {
			b.Skip("storing the keys took longer than", lead)
		}
		time.Sleep(time.Until(deadline))
		for s.Stats().Keys > others {
			if time.Since(deadline) > time.Minute {
				b.Fatal("the keys were not collected")
			}
			for i, last := 0, time.Now(); i < 4096 && len(calls) < cap(calls); i++ {
				mixed(c, r, i, i+1)
				took := time.Since(last)
				calls, last = append(calls, took), last.Add(took)
			}
		}
		b.ReportMetric(time.Since(deadline).Seconds(), "s-to-collect")
		b.ReportMetric((float64(heaptest.Live())-before)/(full-before)*100, "left%")
		slices.Sort(calls)
		b.ReportMetric(float64(calls[len(calls)-1-len(calls)/10_000])/1e3, "p99.99-µs")
		b.ReportMetric(float64(calls[len(calls)-1])/1e3, "max-µs")
		runtime.KeepAlive(r)
	})
}

package inspect

import (
	"flag"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inred-go/inred"
)

func names(n int) []string {
	keys := make([]string, n)
	for i := range keys {
		keys[i] = "user:" + strconv.Itoa(1e7+i)
	}
	return keys
}

// BenchmarkOverhead reports how much longer a call takes with an Inspector: the
// median over pairs of runs on one store, with one and without.
func BenchmarkOverhead(b *testing.B) {
	const run = 100 * time.Millisecond
	for _, n := range []int{1 << 10, 1 << 20} {
		s, keys := newStore(b, inred.Options{}), names(n)
		for _, key := range keys {
			must(0, s.Set(key, "a value"))
		}
		rand.Shuffle(n, func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
		for _, key := range keys[:1<<10] {
			must(s.HSet("large", key, "a value"))
		}
		for _, call := range []struct {
			name string
			do   func(key string)
		}{
			{"Get", func(key string) { use(s, key) }},
			{"Set", func(key string) { must(0, s.Set(key, "a value")) }},
			{"HGet", func(key string) { _, _ = s.HGet("large", key) }},
			{"HIncrBy", func(string) { must(s.HIncrBy("large", "n", 1)) }},
		} {
			if n > 1<<10 && call.name != "Get" {
				continue
			}
			nanos := func() float64 {
				var calls atomic.Int64
				var wg sync.WaitGroup
				start := time.Now()
				for range runtime.GOMAXPROCS(0) {
					wg.Go(func() {
						for time.Since(start) < run {
							for _, key := range keys[rand.IntN(n>>10)<<10:][:1<<10] {
								call.do(key)
							}
							calls.Add(1 << 10)
						}
					})
				}
				wg.Wait()
				return float64(time.Since(start)) / float64(calls.Load())
			}
			b.Run(call.name+"/n="+strconv.Itoa(n), func(b *testing.B) {
				var plain, more []float64
				for b.Loop() {
					without, in := nanos(), New(s, Options{})
					with := nanos()
					in.Close()
					plain, more = append(plain, without), append(more, 100*(with/without-1))
				}
				b.ReportMetric(median(plain), "ns/op")
				b.ReportMetric(median(more), "more%")
			})
		}
	}
}

func median(xs []float64) float64 { return slices.Sorted(slices.Values(xs))[len(xs)/2] }

// BenchmarkDetection reports how soon a key with 1% of all the calls that the
// processors can make is listed with at least half of that share.
func BenchmarkDetection(b *testing.B) {
	s, keys := newStore(b, inred.Options{}), names(1<<20)
	in := New(s, Options{})
	var hot atomic.Pointer[string]
	var done atomic.Bool
	var wg sync.WaitGroup
	hot.Store(&keys[0])
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			for !done.Load() {
				if rand.IntN(100) == 0 {
					use(s, *hot.Load())
				} else {
					use(s, keys[rand.IntN(len(keys))])
				}
			}
		})
	}
	time.Sleep(hotNow)
	var listedAfter, halfAfter time.Duration
	for i := 0; b.Loop(); i++ {
		key, start := "hot:"+strconv.Itoa(i), time.Now()
		hot.Store(&key)
		await := func(share float64) time.Duration {
			for hotKey(must(in.Report(b.Context())).Hot, Name(key)).Now <= share {
				time.Sleep(20 * time.Millisecond)
			}
			return time.Since(start)
		}
		listedAfter = max(listedAfter, await(0))
		halfAfter = max(halfAfter, await(0.005))
	}
	done.Store(true)
	wg.Wait()
	b.ReportMetric(listedAfter.Seconds(), "max-s-to-list")
	b.ReportMetric(halfAfter.Seconds(), "max-s-to-half")
}

var largeStore = flag.Int("keys", 1e6, "keys in the store of BenchmarkPage")

// BenchmarkPage reports the slowest page, and the slowest write beside the pages
// and beside a plain loop that keeps a processor as busy.
func BenchmarkPage(b *testing.B) {
	s := newStore(b, inred.Options{})
	fill(s, "user:", *largeStore, 0)
	in, keys := New(s, Options{}), names(1<<10)
	runtime.GC()
	slowestWrite := func(beside func()) (slowest time.Duration) {
		var done atomic.Bool
		var wg sync.WaitGroup
		wg.Go(func() {
			for i := 0; !done.Load(); i++ {
				start := time.Now()
				must(s.Incr(keys[i%len(keys)]))
				slowest = max(slowest, time.Since(start))
			}
		})
		beside()
		done.Store(true)
		wg.Wait()
		return slowest
	}
	var page time.Duration
	var writes, controls []float64
	pages, untilWhole := 0, 0
	for b.Loop() {
		var took time.Duration
		slowest := slowestWrite(func() {
			start := time.Now()
			serve(in, "/")
			took = time.Since(start)
		})
		page, writes, pages = max(page, took), append(writes, slowest.Seconds()*1e3), pages+1
		if untilWhole == 0 && !in.overview.walks["*"].shown.Sampled {
			untilWhole = pages
		}
		control := slowestWrite(func() {
			for start := time.Now(); time.Since(start) < took; {
				runtime.KeepAlive(start)
			}
		})
		controls = append(controls, control.Seconds()*1e3)
	}
	b.ReportMetric(page.Seconds()*1e3, "max-page-ms")
	b.ReportMetric(slices.Max(writes), "max-write-ms")
	b.ReportMetric(median(writes), "usual-max-write-ms")
	b.ReportMetric(slices.Max(controls), "max-control-ms")
	b.ReportMetric(median(controls), "usual-max-control-ms")
	b.ReportMetric(float64(untilWhole), "pages-to-count") // zero if no walk was finished
}

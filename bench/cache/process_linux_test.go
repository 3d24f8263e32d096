package cache_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/test/heaptest"
)

func residentBytes() float64 {
	var total, resident int
	must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &total, &resident))
	return float64(resident * os.Getpagesize())
}

// BenchmarkChurn writes four times the bound, with values of 16 bytes to
// 16 KiB, overwrites and deletes. From 256 MiB up it sets Go's memory limit to
// 1.3 times the bound and watches the resident set.
func BenchmarkChurn(b *testing.B) {
	text := strings.Repeat("v", 16<<10)
	for _, mib := range []int{16, 256, 1024} {
		measure(b, fmt.Sprintf("bound=%dMiB/impl=inred", mib), func(b *testing.B) {
			bound := int64(mib) << 20
			limited, limit := mib >= 256, bound*13/10
			if limited {
				defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
			}
			before := float64(heaptest.Live())
			debug.FreeOSMemory()
			s := must(inred.New(inred.Options{MaxMemory: bound}))
			defer s.Close()
			r, peak := rand.New(rand.NewPCG(5, 6)), 0.0
			for i, written := 0, int64(0); written < 4*bound; i++ {
				k := key(r.IntN(mib<<11), keyLen)
				if i%16 == 0 {
					must(s.Del(k))
				} else {
					size := int(16 * math.Exp2(10*r.Float64()))
					check(s.Set(k, text[:size]))
					written += int64(size)
				}
				if i%1024 == 0 {
					peak = max(peak, residentBytes())
				}
			}
			b.ReportMetric(100*(float64(heaptest.Live())-before)/float64(bound), "live/bound%")
			if limited {
				b.ReportMetric(100*peak/float64(limit), "resident/limit%")
			}
		})
	}
}

// BenchmarkDrift lets values grow from 200 to 800 bytes under a memory limit of 1.3
// times the bound, while a tenth of the old ones are still read. It gives the peak
// resident set, and the time of a call beside that before the drift.
func BenchmarkDrift(b *testing.B) {
	measure(b, "bound=256MiB/impl=inred", func(b *testing.B) {
		const bound = 256 << 20
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(bound * 13 / 10))
		debug.FreeOSMemory()
		s, text := must(inred.New(inred.Options{MaxMemory: bound})), strings.Repeat("v", 800)
		defer s.Close()
		r, id, peak := rand.New(rand.NewPCG(7, 8)), 0, 0.0
		phase := func(size, writes int) time.Duration {
			start := time.Now()
			for range writes {
				id++
				check(s.Set(key(id, keyLen), text[:size]))
				_, _ = s.Get(key(10*r.IntN(100_000), keyLen))
				if id%1024 == 0 {
					peak = max(peak, residentBytes())
				}
			}
			return time.Since(start) / time.Duration(writes)
		}
		phase(200, 1_200_000)
		steady, drifting := phase(200, 600_000), time.Duration(0)
		for size := 300; size <= 800; size += 100 {
			drifting += phase(size, bound/size/2) / 6
		}
		b.ReportMetric(peak/bound, "resident/bound")
		b.ReportMetric(float64(drifting)/float64(steady), "time/steady")
	})
}

func cpuTime() time.Duration {
	var u syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &u))
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

// BenchmarkIdle gives the share of a core that the process uses while a
// million keys wait for a distant deadline.
func BenchmarkIdle(b *testing.B) {
	measure(b, "n=1000000/impl=inred", func(b *testing.B) {
		const watch = 3 * time.Second
		c := openInred(config{bound: 2 * million, ttl: time.Hour})
		defer c.close()
		c.fill(million, keyLen, valueLen)
		debug.FreeOSMemory() // or the runtime does it during the watch
		before := cpuTime()
		time.Sleep(watch)
		b.ReportMetric(100*float64(cpuTime()-before)/float64(watch), "core%")
	})
}

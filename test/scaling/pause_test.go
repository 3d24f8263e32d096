package scaling_test

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/intset"
)

// BenchmarkPause times how long the runtime waits to stop the world, as the
// collector must, while another goroutine works on a long input.
func BenchmarkPause(b *testing.B) {
	const size = 256 << 20
	zeros, other := make(bitmap.Bitmap, size), make(bitmap.Bitmap, size)
	clear(zeros) // gives each page memory of its own
	clear(other)
	ints := intset.Collect(func(yield func(int64) bool) {
		for i := int64(0); i < 4<<20 && yield(i<<32); i++ {
		}
	})
	s := must(inred.New(inred.Options{}))
	defer s.Close()
	must(s.SetRange("k", size/4, "v"))
	dump := must(s.Dump("k"))
	damaged := slices.Concat(zeros, dump[len(dump)-10:]) // so Restore stops after the checksum
	for _, c := range []struct {
		name string
		work func()
	}{
		{"bitmap.Count", func() { zeros.Count() }},
		{"bitmap.All", func() { _ = slices.Collect(zeros.All()) }},
		{"bitmap.Xor", func() { other.Xor(zeros) }},
		{"bitmap.And/short", func() { other.And(zeros[:1]) }},
		{"bitmap.Combine/one", func() { must(bitmap.Combine(other, bitmap.Or, zeros)) }},
		{"bitmap.Combine/three", func() { must(bitmap.Combine(other, bitmap.Or, zeros, zeros, zeros)) }},
		{"intset.Intersect", func() { ints.Intersect(ints) }},
		{"checksum", func() { _ = s.Restore("copy", damaged, inred.RestoreArgs{}) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			var done atomic.Bool
			var worker sync.WaitGroup
			worker.Go(func() {
				for !done.Load() {
					c.work()
				}
			})
			var paused time.Duration
			for b.Loop() {
				time.Sleep(3 * time.Millisecond)
				start := time.Now()
				runtime.ReadMemStats(new(runtime.MemStats))
				paused += time.Since(start)
			}
			done.Store(true)
			worker.Wait()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(paused.Microseconds())/float64(b.N), "µs/pause")
		})
	}
}

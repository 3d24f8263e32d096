package versiontest

import (
	"io"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

// Benchmark times write, which makes its i-th small change to o and leaves it at
// about the same size: alone, in a transaction that commits or rolls back, and
// during a save.
func Benchmark(b *testing.B, o value.Versioned, write func(i int)) {
	i := 0
	next := func() { write(i); i++ }
	b.Run("plain", func(b *testing.B) {
		for b.Loop() {
			next()
		}
	})
	b.Run("commit", func(b *testing.B) {
		for b.Loop() {
			v := o.Version()
			next()
			v.Release()
		}
	})
	b.Run("rollback", func(b *testing.B) {
		for b.Loop() {
			v := o.Version()
			next()
			v.Restore()
			v.Release()
		}
	})
	b.Run("save", func(b *testing.B) { save(b, o, next) })
}

// save reports the longest first write, the longest step of Encode and the one
// that 99.9% stay under, and the size of the version after up to 100 writes.
func save(b *testing.B, o value.Versioned, write func()) {
	var first time.Duration
	var steps []time.Duration
	size := 0
	runtime.GC()
	w := rdb.NewWriter(io.Discard, rdb.Header{})
	for b.Loop() {
		start := time.Now()
		v := o.Version()
		write()
		first = max(first, time.Since(start))
		e := w.Begin(&rdb.Record{Key: "key"})
		for writes, more := 1, true; more; writes++ {
			start = time.Now()
			more = v.Encode(e)
			steps = append(steps, time.Since(start))
			if err := w.Flush(); err != nil {
				b.Fatal(err)
			}
			if writes < 100 {
				write()
			}
		}
		size = v.Size()
		v.Release()
	}
	slices.Sort(steps)
	b.ReportMetric(float64(first.Microseconds()), "µs-first-write")
	b.ReportMetric(float64(steps[len(steps)*999/1000].Microseconds()), "µs-p99.9-step")
	b.ReportMetric(float64(steps[len(steps)-1].Microseconds()), "µs-longest-step")
	b.ReportMetric(float64(size), "B-kept")
}

package soak

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bitmap"
)

// BenchmarkStalls reports the longest write to an unrelated key during some long work,
// as the median and the worst of the rounds. Sleeping is the control.
func BenchmarkStalls(b *testing.B) {
	const n = 1_000_000
	y := newYard(b, kinds[2], n)
	for i := range n {
		must(y.SAdd("others", element(n/2+i)))
		must(0, y.Set(element(i), "v"))
	}
	must(y.SetBit("bits", 8*(128<<20)-1, true))
	nap := func() error { time.Sleep(200 * time.Millisecond); return nil }
	for _, c := range []struct {
		name string
		work func()
	}{
		{"sleep", func() { must(0, nap()) }},
		{"SUnion", func() { must(y.SUnion(template, "others")) }},
		{"SUnionStore", func() { must(y.SUnionStore("union", template, "others")) }},
		{"Keys", func() { must(y.Keys("*")) }},
		{"Stats", func() { y.Stats() }},
		{"Atomic", func() { must(0, y.Atomic([]string{template}, func(*inred.Tx) error { return nap() })) }},
		{"BitOp", func() { must(y.BitOp(bitmap.Not, "flipped", "bits")) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			var waits []time.Duration
			for b.Loop() {
				runtime.GC()
				_, wait := y.beside(c.work)
				waits = append(waits, wait)
			}
			slices.Sort(waits)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(waits[len(waits)/2].Microseconds()), "median-µs")
			b.ReportMetric(float64(waits[len(waits)-1].Microseconds()), "worst-µs")
		})
	}
}

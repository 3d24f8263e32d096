package hll

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// The baseline is a map, which is exact but grows with every element.
func BenchmarkFill(b *testing.B) {
	for _, n := range []int{100, 1500, 100_000} {
		batch := elements(rand.New(rand.NewPCG(1, 1)), n)
		b.Run(fmt.Sprintf("n=%d/impl=inred", n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				var s Sketch
				for _, e := range batch {
					s.AddString(e)
				}
			}
		})
		b.Run(fmt.Sprintf("n=%d/impl=map", n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				seen := map[string]struct{}{}
				for _, e := range batch {
					seen[e] = struct{}{}
				}
			}
		})
	}
}

func BenchmarkBytes(b *testing.B) {
	for _, n := range []int{100, 1500, 100_000} {
		x, y := marshal(filled(0, n)), marshal(filled(n/2, n))
		b.Run(fmt.Sprintf("op=add/n=%d", n), func(b *testing.B) {
			seen := make([]string, 64)
			for i := range seen {
				seen[i] = fmt.Sprint(i)
			}
			for i := 0; b.Loop(); i++ {
				x, _, _ = x.Add(0, seen[i%len(seen)])
			}
		})
		b.Run(fmt.Sprintf("op=count/n=%d", n), func(b *testing.B) {
			for b.Loop() {
				_, _, _ = x.Count()
			}
		})
		b.Run(fmt.Sprintf("op=union/n=%d", n), func(b *testing.B) {
			for b.Loop() {
				_, _ = CountUnion(x, y)
			}
		})
		b.Run(fmt.Sprintf("op=merge/n=%d", n), func(b *testing.B) {
			var dst Bytes
			for b.Loop() {
				dst, _ = append(dst[:0], y...).Merge(0, x)
			}
		})
	}
}

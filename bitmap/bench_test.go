package bitmap

import (
	"fmt"
	"math/big"
	"testing"
)

// The baselines are a loop over words, and math/big.

func BenchmarkCount(b *testing.B) {
	for _, n := range []int{46, 1000, 125_000} {
		x := Bitmap(random(1, n))
		b.Run(fmt.Sprintf("n=%d/impl=inred", n), func(b *testing.B) {
			b.SetBytes(int64(n))
			for b.Loop() {
				x.Count()
			}
		})
		b.Run(fmt.Sprintf("n=%d/impl=words", n), func(b *testing.B) {
			b.SetBytes(int64(n))
			for b.Loop() {
				countPlain(x)
			}
		})
	}
}

func BenchmarkCombine(b *testing.B) {
	const n = 125_000
	var sources []Bitmap
	var ints []*big.Int
	for day := range 30 {
		sources = append(sources, random(byte(day), n))
		ints = append(ints, new(big.Int).SetBytes(sources[day]))
	}
	for _, days := range []int{2, 30} {
		b.Run(fmt.Sprintf("sources=%d/impl=inred", days), func(b *testing.B) {
			var dst Bitmap
			for b.Loop() {
				dst, _ = Combine(dst, Or, sources[:days]...)
			}
		})
		b.Run(fmt.Sprintf("sources=%d/impl=big", days), func(b *testing.B) {
			var dst big.Int
			for b.Loop() {
				dst.Or(ints[0], ints[1])
				for _, x := range ints[2:days] {
					dst.Or(&dst, x)
				}
			}
		})
	}
}

func BenchmarkAddField(b *testing.B) {
	var counters Bitmap
	for i := int64(0); b.Loop(); i++ {
		f, _ := Unsigned(13, i%1024*13)
		counters.AddField(f, 1, Saturate)
	}
}

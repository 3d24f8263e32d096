package intset_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/inred-go/inred/intset"
)

// A sample is one set in both forms. The slice has the set's own width.
type sample[T int16 | int32 | int64] struct {
	set    *intset.Set
	sorted []T
}

// draw returns n of 3n evenly spaced values, so that two draws share a third.
func draw[T int16 | int32 | int64](random *rand.Rand, n int, step T) sample[T] {
	values, sorted := make([]int64, n), make([]T, n)
	for i, k := range random.Perm(3 * n)[:n] {
		sorted[i] = T(k) * step
		values[i] = int64(sorted[i])
	}
	slices.Sort(sorted)
	return sample[T]{intset.Of(values...), sorted}
}

func BenchmarkContains(b *testing.B) {
	for _, n := range []int{16, 1000} {
		contains[int16](b, n, 7)
	}
	for _, n := range []int{1000, 50_000, 1_000_000} {
		contains[int32](b, n, 500)
		contains[int64](b, n, 1<<32)
	}
}

func contains[T int16 | int32 | int64](b *testing.B, n int, step T) {
	b.Run(fmt.Sprintf("type=%T/n=%d", step, n), func(b *testing.B) {
		random := rand.New(rand.NewPCG(1, 2))
		s, asked := draw(random, n, step), make([]T, 1<<18)
		for i := range asked {
			asked[i] = T(random.IntN(3*n)) * step
		}
		b.Run("impl=inred", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				s.set.Contains(int64(asked[i&(1<<18-1)]))
			}
		})
		b.Run("impl=slices", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				_, _ = slices.BinarySearch(s.sorted, asked[i&(1<<18-1)])
			}
		})
	})
}

// BenchmarkContainsUneven searches values that no straight line predicts.
func BenchmarkContainsUneven(b *testing.B) {
	const n = 1_000_000
	sorted := make([]int64, n)
	for i := range sorted {
		sorted[i] = int64(i) * int64(i)
	}
	set, asked := intset.Of(sorted...), rand.New(rand.NewPCG(1, 2)).Perm(n)[:1<<18]
	square := func(i int) int64 { return int64(asked[i&(1<<18-1)]) * int64(asked[i&(1<<18-1)]) }
	b.Run("n=1000000/impl=inred", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			set.Contains(square(i))
		}
	})
	b.Run("n=1000000/impl=slices", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			_, _ = slices.BinarySearch(sorted, square(i))
		}
	})
}

func BenchmarkIntersect(b *testing.B) {
	for _, n := range []int{16, 1000} {
		intersect[int16](b, n, 7)
	}
	for _, n := range []int{1000, 1_000_000} {
		intersect[int32](b, n, 500)
		intersect[int64](b, n, 1<<32)
	}
}

func intersect[T int16 | int32 | int64](b *testing.B, n int, step T) {
	b.Run(fmt.Sprintf("type=%T/n=%d", step, n), func(b *testing.B) {
		// Many pairs, or the processor learns the branches of one by heart.
		random, samples := rand.New(rand.NewPCG(1, 2)), make([]sample[T], max(2, 100_000/n))
		for i := range samples {
			samples[i] = draw(random, n, step)
		}
		b.Run("impl=inred", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				samples[i%len(samples)].set.Intersect(samples[(i+1)%len(samples)].set)
			}
		})
		b.Run("impl=merge", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				merge(samples[i%len(samples)].sorted, samples[(i+1)%len(samples)].sorted)
			}
		})
	})
}

func merge[T int16 | int32 | int64](a, b []T) []T {
	out := make([]T, 0, min(len(a), len(b)))
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			out = append(out, a[i])
			i++
			j++
		}
	}
	return out
}

package hll_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	axiom "github.com/axiomhq/hyperloglog"
	"github.com/cespare/xxhash/v2"
	segment "github.com/segmentio/go-hll"

	"github.com/inred-go/inred/hll"
)

// elements returns n distinct elements of 16 bytes.
func elements(seed uint64, n int) [][]byte {
	rng := rand.New(rand.NewPCG(seed, seed))
	out, all := make([][]byte, n), make([]byte, 0, 16*n)
	for i := range out {
		all = fmt.Appendf(all, "%016x", rng.Uint64())
		out[i] = all[16*i:]
	}
	return out
}

func fillInred(batch [][]byte) *hll.Sketch {
	s := new(hll.Sketch)
	for _, e := range batch {
		s.Add(e)
	}
	return s
}

func fillAxiom(batch [][]byte) *axiom.Sketch {
	s := axiom.New14()
	for _, e := range batch {
		s.Insert(e)
	}
	return s
}

func fillSegment(batch [][]byte) *segment.Hll {
	s, err := segment.NewHll(segment.Settings{Log2m: 14, Regwidth: 6, SparseEnabled: true})
	if err != nil {
		panic(err)
	}
	for _, e := range batch {
		s.AddRaw(xxhash.Sum64(e))
	}
	return &s
}

func run(b *testing.B, n int, impl string, f func(*testing.B)) {
	b.Run(fmt.Sprintf("n=%d/impl=%s", n, impl), f)
}

// BenchmarkAdd adds one element to a dense sketch.
func BenchmarkAdd(b *testing.B) {
	const n = 1 << 16
	batch := elements(1, n)
	ours, axioms, segments := fillInred(batch), fillAxiom(batch), fillSegment(batch)
	run(b, n, "inred", func(b *testing.B) {
		for i := range b.N {
			ours.Add(batch[i%n])
		}
	})
	run(b, n, "axiom", func(b *testing.B) {
		for i := range b.N {
			axioms.Insert(batch[i%n])
		}
	})
	run(b, n, "segmentio", func(b *testing.B) {
		for i := range b.N {
			segments.AddRaw(xxhash.Sum64(batch[i%n]))
		}
	})
}

// BenchmarkFill builds a sketch of n elements from nothing and counts it, which
// takes it through the sparse encoding.
func BenchmarkFill(b *testing.B) {
	for _, n := range []int{100, 1000, 10_000, 1_000_000} {
		// Small batches take turns, or the CPU would learn their branches.
		all := elements(1, max(n, 100_000))
		batch := func(i int) [][]byte { return all[i*n%len(all):][:n] }
		run(b, n, "inred", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				fillInred(batch(i)).Count()
			}
		})
		run(b, n, "axiom", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				fillAxiom(batch(i)).Estimate()
			}
		})
		run(b, n, "segmentio", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				fillSegment(batch(i)).Cardinality()
			}
		})
	}
}

// BenchmarkCount counts from the registers, with no cached count.
func BenchmarkCount(b *testing.B) {
	for _, n := range []int{1000, 20_000, 1_000_000} {
		batch := elements(1, n)
		ours, axioms, segments := fillInred(batch), fillAxiom(batch), fillSegment(batch)
		run(b, n, "inred", func(b *testing.B) {
			for b.Loop() {
				ours.Count()
			}
		})
		run(b, n, "axiom", func(b *testing.B) {
			for b.Loop() {
				axioms.Estimate()
			}
		})
		run(b, n, "segmentio", func(b *testing.B) {
			for b.Loop() {
				segments.Cardinality()
			}
		})
	}
}

// BenchmarkMerge merges the same sketch again and again. After the first time
// no register changes, which is the best case for code that branches on them.
func BenchmarkMerge(b *testing.B) {
	for _, n := range []int{500, 1_000_000} {
		x, y := elements(1, n), elements(2, n)
		run(b, n, "inred", func(b *testing.B) {
			dst, src := fillInred(x), fillInred(y)
			for b.Loop() {
				dst.Merge(src)
			}
		})
		run(b, n, "axiom", func(b *testing.B) {
			dst, src := fillAxiom(x), fillAxiom(y)
			for b.Loop() {
				if err := dst.Merge(src); err != nil {
					b.Fatal(err)
				}
			}
		})
		run(b, n, "segmentio", func(b *testing.B) {
			dst, src := fillSegment(x), fillSegment(y)
			for b.Loop() {
				dst.Union(*src)
			}
		})
	}
}

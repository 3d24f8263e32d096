package intset_test

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/intset"
	"github.com/inred-go/inred/test/benchtest"
)

func BenchmarkOps(b *testing.B) { ops.Run(b) }

func TestOps(t *testing.T) { require.NoError(t, ops.Check()) }

type step = benchtest.Step

// A shape gives the k-th of the values that a set may hold.
var shapes = map[string]func(k int) int64{
	"even":      func(k int) int64 { return int64(k) * 7 },
	"squares":   func(k int) int64 { return int64(k) * int64(k) },
	"clustered": func(k int) int64 { return int64(k/1000*(k/1000))<<32 + int64(k%1000) },
}

// A sample is n of 3n values, as a Set and as a sorted slice.
type sample struct {
	set    *intset.Set
	sorted []int64
}

func draw(value func(int) int64, n, outOf int, seed uint64) (s sample) {
	random := rand.New(rand.NewPCG(seed, 2))
	for k := range outOf {
		if random.IntN(outOf-k) < n-len(s.sorted) {
			s.sorted = append(s.sorted, value(k))
		}
	}
	s.set = intset.Of(s.sorted...)
	return s
}

// row gives setup one sample, and the values to ask for, a third of them members.
func row(op, shape string, setup func(s *intset.Set, sorted []int64, ask func(i int) int64) (inred, plain step)) benchtest.Row {
	return benchtest.Row{Op: op, Shape: shape, Setup: func(n int) (step, step) {
		value := shapes[shape]
		s := draw(value, n, 3*n, 1)
		return setup(s.set, s.sorted, func(i int) int64 { return value(benchtest.Pick(i, 3*n)) })
	}}
}

func contains(s *intset.Set, sorted []int64, ask func(int) int64) (step, step) {
	return func(i int) int { return benchtest.Bit(s.Contains(ask(i))) },
		func(i int) int { _, ok := slices.BinarySearch(sorted, ask(i)); return benchtest.Bit(ok) }
}

// algebra combines sets of n/skew and n members. It takes many pairs in turn,
// or the processor would learn the branches of one by heart.
func algebra(op, shape string, skew int, inred func(s, t *intset.Set) *intset.Set, plain func(a, b []int64) []int64) benchtest.Row {
	return benchtest.Row{Op: op, Shape: shape, Setup: func(n int) (step, step) {
		pairs := make([][2]sample, max(1, min(20_000/n, 256)))
		for i := range pairs {
			pairs[i] = [2]sample{draw(shapes["even"], n/skew+1, 3*n, uint64(2*i)), draw(shapes["even"], n, 3*n, uint64(2*i+1))}
		}
		return func(i int) int { p := &pairs[i%len(pairs)]; return inred(p[0].set, p[1].set).Len() },
			func(i int) int { p := &pairs[i%len(pairs)]; return len(plain(p[0].sorted, p[1].sorted)) }
	}}
}

func union(a, b []int64) []int64 {
	out := make([]int64, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			out, a = append(out, a[0]), a[1:]
		case a[0] > b[0]:
			out, b = append(out, b[0]), b[1:]
		default:
			a = a[1:]
		}
	}
	return append(append(out, a...), b...)
}

func filter(in bool) func(a, b []int64) []int64 {
	return func(a, b []int64) []int64 {
		out, j := make([]int64, 0, len(a)), 0
		for _, v := range a {
			for j < len(b) && b[j] < v {
				j++
			}
			if (j < len(b) && b[j] == v) == in {
				out = append(out, v)
			}
		}
		return out
	}
}

func isSubset(a, b []int64) bool {
	j := 0
	for _, v := range a {
		for j < len(b) && b[j] < v {
			j++
		}
		if j == len(b) || b[j] != v {
			return false
		}
	}
	return true
}

func subset(shape string, part func(sorted []int64) []int64) benchtest.Row {
	r := row("SubsetOf", "even", func(s *intset.Set, sorted []int64, _ func(int) int64) (step, step) {
		few := part(slices.Clone(sorted))
		t := intset.Of(few...)
		return func(int) int { return benchtest.Bit(t.SubsetOf(s)) },
			func(int) int { return benchtest.Bit(isSubset(few, sorted)) }
	})
	r.Shape = shape
	return r
}

func encode(dst []byte, sorted []int64) []byte {
	dst = slices.Grow(dst, 8*len(sorted))
	for _, v := range sorted {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(v))
	}
	return dst
}

func sum(values []int64) (total int64) {
	for _, v := range values {
		total += v
	}
	return total
}

func shuffled(sorted []int64) []int64 {
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(sorted), func(i, j int) { sorted[i], sorted[j] = sorted[j], sorted[i] })
	return sorted
}

// Results go here, so that they reach the heap on both sides.
var (
	keptSet   *intset.Set
	keptSlice []int64
	keptBytes []byte
)

var ops = benchtest.Table{
	Package: "intset",
	Forms:   formRows,
	Types:   []any{new(intset.Set)},
	Exempt:  []string{"Len", "Size", "Width", "Min", "Max", "Clear"},
	Sizes:   []int{16, 512, 1_000_000},
	Rows: []benchtest.Row{
		row("Contains", "even", contains),
		row("Contains", "squares", contains),
		row("Contains", "clustered", contains),
		row("Rank", "even", func(s *intset.Set, sorted []int64, ask func(int) int64) (step, step) {
			return func(i int) int { rank, _ := s.Rank(ask(i)); return rank },
				func(i int) int { rank, _ := slices.BinarySearch(sorted, ask(i)); return rank }
		}),
		row("Add+Remove", "even", func(s *intset.Set, sorted []int64, ask func(int) int64) (step, step) {
			return func(i int) int { v := ask(i) + 1; return benchtest.Bit(s.Add(v) && s.Remove(v)) },
				func(i int) int {
					v := ask(i) + 1
					at, _ := slices.BinarySearch(sorted, v)
					sorted = slices.Insert(sorted, at, v)
					at, found := slices.BinarySearch(sorted, v)
					sorted = slices.Delete(sorted, at, at+1)
					return benchtest.Bit(found)
				}
		}),
		row("Add", "even", func(_ *intset.Set, sorted []int64, _ func(int) int64) (step, step) {
			return func(int) int {
					var s intset.Set
					for _, v := range sorted {
						s.Add(v)
					}
					return s.Len()
				}, func(int) int {
					keptSlice = nil
					for _, v := range sorted {
						if at, found := slices.BinarySearch(keptSlice, v); !found {
							keptSlice = slices.Insert(keptSlice, at, v)
						}
					}
					return len(keptSlice)
				}
		}),
		row("At", "even", func(s *intset.Set, sorted []int64, _ func(int) int64) (step, step) {
			return func(i int) int { return int(s.At(benchtest.Pick(i, len(sorted)))) },
				func(i int) int { return int(sorted[benchtest.Pick(i, len(sorted))]) }
		}),
		row("Random", "even", func(s *intset.Set, sorted []int64, _ func(int) int64) (step, step) {
			return func(int) int { v, _ := s.Random(); return int(v % 7) },
				func(int) int { return int(sorted[rand.IntN(len(sorted))] % 7) }
		}),
		row("All", "even", func(s *intset.Set, sorted []int64, _ func(int) int64) (step, step) {
			return func(int) int {
				var total int64
				for v := range s.All() {
					total += v
				}
				return int(total)
			}, func(int) int { return int(sum(sorted)) }
		}),
		row("Backward", "even", func(s *intset.Set, sorted []int64, _ func(int) int64) (step, step) {
			return func(int) (total int) {
					for v := range s.Backward() {
						total += int(v)
					}
					return total
				}, func(int) (total int) {
					for _, v := range slices.Backward(sorted) {
						total += int(v)
					}
					return total
				}
		}),
		row("From", "even", func(s *intset.Set, sorted []int64, ask func(int) int64) (step, step) {
			return func(i int) int {
					total, left := int64(0), 10
					for v := range s.From(ask(i)) {
						if total, left = total+v, left-1; left == 0 {
							break
						}
					}
					return int(total)
				}, func(i int) int {
					at, _ := slices.BinarySearch(sorted, ask(i))
					return int(sum(sorted[at:min(at+10, len(sorted))]))
				}
		}),
		row("Of", "even", func(_ *intset.Set, sorted []int64, _ func(int) int64) (step, step) {
			values := shuffled(sorted)
			return func(int) int { keptSet = intset.Of(values...); return keptSet.Len() },
				func(int) int {
					keptSlice = slices.Clone(values)
					slices.Sort(keptSlice)
					return len(slices.Compact(keptSlice))
				}
		}),
		row("Collect", "even", func(_ *intset.Set, sorted []int64, _ func(int) int64) (step, step) {
			values := slices.Values(sorted)
			return func(int) int { keptSet = intset.Collect(values); return keptSet.Len() },
				func(int) int { keptSlice = slices.Compact(slices.Sorted(values)); return len(keptSlice) }
		}),
		row("Clone", "even", func(s *intset.Set, sorted []int64, _ func(int) int64) (step, step) {
			return func(int) int { keptSet = s.Clone(); return keptSet.Len() },
				func(int) int { keptSlice = slices.Clone(sorted); return len(keptSlice) }
		}),
		row("Equal", "even", func(s *intset.Set, sorted []int64, _ func(int) int64) (step, step) {
			t, twin := s.Clone(), slices.Clone(sorted)
			return func(int) int { return benchtest.Bit(s.Equal(t)) },
				func(int) int { return benchtest.Bit(slices.Equal(sorted, twin)) }
		}),
		subset("inside", func(sorted []int64) []int64 {
			return slices.DeleteFunc(sorted, func(v int64) bool { return v%3 == 0 })
		}),
		subset("outside", func(sorted []int64) []int64 { sorted[2]++; return sorted }),
		algebra("Union", "alike", 1, (*intset.Set).Union, union),
		algebra("Union", "skewed", 100, (*intset.Set).Union, union),
		algebra("Intersect", "alike", 1, (*intset.Set).Intersect, filter(true)),
		algebra("Intersect", "skewed", 100, (*intset.Set).Intersect, filter(true)),
		algebra("Difference", "alike", 1, (*intset.Set).Difference, filter(false)),
		row("AppendBinary", "even", func(s *intset.Set, sorted []int64, _ func(int) int64) (step, step) {
			dst := encode(nil, sorted)
			return func(int) int { dst, _ = s.AppendBinary(dst[:0]); return (len(dst) - 8) / s.Width() },
				func(int) int { dst = encode(dst[:0], sorted); return len(dst) / 8 }
		}),
		row("MarshalBinary", "even", func(s *intset.Set, sorted []int64, _ func(int) int64) (step, step) {
			return func(int) int { keptBytes, _ = s.MarshalBinary(); return (len(keptBytes) - 8) / s.Width() },
				func(int) int { keptBytes = encode(nil, sorted); return len(keptBytes) / 8 }
		}),
		row("UnmarshalBinary", "even", func(s *intset.Set, sorted []int64, _ func(int) int64) (step, step) {
			packed, _ := s.MarshalBinary()
			words := encode(nil, sorted)
			return func(int) int { return benchtest.Bit(s.UnmarshalBinary(packed) == nil) },
				func(int) int {
					values := make([]int64, len(words)/8)
					for i := range values {
						values[i] = int64(binary.LittleEndian.Uint64(words[8*i:]))
					}
					keptSlice = values
					return benchtest.Bit(slices.IsSorted(values))
				}
		}),
	},
}

var formRows = benchtest.Forms("", false, func(n int) (*intset.Set, []int64) {
	values := make([]int64, n)
	for i := range values {
		values[i] = int64(i * i)
	}
	return intset.Of(values...), values
})

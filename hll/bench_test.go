package hll

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/test/benchtest"
)

func BenchmarkOps(b *testing.B) { ops.Run(b) }
func TestOps(t *testing.T)      { require.NoError(t, ops.Check()) }

type step = benchtest.Step

// The baseline is the textbook's sketch, a byte for each register, with the same
// hash and estimate. It always takes 16 KiB. Rows of shape "exact" use a map.

func (r *ranks) add(element string) bool {
	index, rank := locate(view.Bytes(element))
	lower := r[index] < rank
	if lower {
		r[index] = rank
	}
	return lower
}

func (r *ranks) merge(other *ranks) *ranks {
	for i, rank := range other {
		r[i] = uint8(max(uint(r[i]), uint(rank))) // in words, to get no branch
	}
	return r
}

// forms holds the same elements in each way.
type forms struct {
	elements []string
	sketch   *Sketch
	bytes    Bytes
	ranks    *ranks
}

func newForms(elements []string) *forms {
	s := &forms{elements: elements, sketch: new(Sketch), ranks: new(ranks)}
	for _, e := range elements {
		s.sketch.AddString(e)
		s.ranks.add(e)
	}
	s.bytes = marshal(s.sketch)
	return s
}

func (s *forms) pick(i int) string { return s.elements[uint32(i)%uint32(len(s.elements))] }

func (s *forms) exact() map[string]struct{} {
	set := map[string]struct{}{}
	for _, e := range s.elements {
		set[e] = struct{}{}
	}
	return set
}

func (s *forms) add(i int) int { return benchtest.Bit(s.ranks.add(s.pick(i))) }
func (s *forms) count(int) int { return int(s.ranks.estimate()) }

// row gives setup two sets of n elements, which share half.
func row(op, shape string, setup func(x, y *forms) (_, _ step)) benchtest.Row {
	return benchtest.Row{Op: op, Shape: shape, Setup: func(n int) (_, _ step) {
		all := benchtest.Texts("short", n+n/2)
		return setup(newForms(all[:n]), newForms(all[n/2:]))
	}}
}

// near is the digest of a count that an exact set must agree with.
func near(count, n int) int { return benchtest.Bit(count > n*95/100 && count < n*105/100) }

func union(x, y *forms) step {
	return func(int) int {
		both := *x.ranks
		return int(both.merge(y.ranks).estimate())
	}
}

func mergeCopy(x, y *forms) step {
	both := new(ranks)
	return func(int) int { *both = *x.ranks; return int(both.merge(y.ranks).estimate()) }
}

// n is a number of elements: 30 and 700 make sparse sketches.
var ops = benchtest.Table{
	Package: "hll",
	Forms:   formRows,
	Types:   []any{new(Sketch), new(Bytes)},
	Exempt:  []string{"Dense", "SetSparseLimit", "Size", "Bytes.CheckHeader"},
	Sizes:   []int{30, 700, 50_000},
	Rows: []benchtest.Row{
		row("Add", "", func(x, _ *forms) (_, _ step) {
			return func(i int) int { return benchtest.Bit(x.sketch.Add(view.Bytes(x.pick(i)))) }, x.add
		}),
		row("AddString", "exact", func(x, _ *forms) (_, _ step) {
			set := x.exact()
			return func(i int) int { return benchtest.Bit(x.sketch.AddString(x.pick(i))) },
				func(i int) int { set[x.pick(i)] = struct{}{}; return len(set) - len(x.elements) }
		}),
		row("Clear+AddString+Count", "", func(x, _ *forms) (_, _ step) {
			return func(int) int { return refill(x) }, func(i int) int {
				x.ranks = new(ranks)
				for _, e := range x.elements {
					x.ranks.add(e)
				}
				return x.count(i)
			}
		}),
		row("Clear+AddString+Count", "exact", func(x, _ *forms) (_, _ step) {
			n := len(x.elements)
			return func(int) int { return near(refill(x), n) }, func(int) int { return near(len(x.exact()), n) }
		}),
		row("Count", "", func(x, _ *forms) (_, _ step) {
			return func(int) int { return int(x.sketch.Count()) }, x.count
		}),
		row("CacheCount", "", func(x, _ *forms) (_, _ step) {
			return func(int) int { x.sketch.cached = false; return int(x.sketch.CacheCount()) }, x.count
		}),
		row("CountUnion", "", func(x, y *forms) (_, _ step) {
			return func(int) int { return int(x.sketch.CountUnion(y.sketch)) }, union(x, y)
		}),
		row("Clone+Merge+Count", "", func(x, y *forms) (_, _ step) {
			return func(int) int { c := x.sketch.Clone(); c.Merge(y.sketch); return int(c.Count()) }, mergeCopy(x, y)
		}),
		row("Clone+Merge+Count", "exact", func(x, y *forms) (_, _ step) {
			n, a, b := len(x.elements)*3/2, x.exact(), y.exact()
			return func(int) int { c := x.sketch.Clone(); c.Merge(y.sketch); return near(int(c.Count()), n) },
				func(int) int { c := maps.Clone(a); maps.Copy(c, b); return near(len(c), n) }
		}),
		row("AppendBinary", "", func(x, _ *forms) (_, _ step) {
			var a, b []byte
			return func(int) int { a, _ = x.sketch.AppendBinary(a[:0]); return benchtest.Bit(len(a) == len(x.bytes)) },
				func(int) int { b = append(b[:0], x.ranks[:]...); return benchtest.Bit(len(b) == registers) }
		}),
		row("MarshalBinary+UnmarshalBinary", "", func(x, _ *forms) (_, _ step) {
			return func(int) int { return benchtest.Bit(x.sketch.UnmarshalBinary(marshal(x.sketch)) == nil) },
				func(int) int {
					data := slices.Clone(x.ranks[:])
					x.ranks = (*ranks)(slices.Clone(data))
					return benchtest.Bit(!slices.ContainsFunc(data, func(rank byte) bool { return rank > maxRank }))
				}
		}),
		row("Bytes.Add", "", func(x, _ *forms) (_, _ step) {
			return func(i int) int { _, changed, _ := x.bytes.Add(0, x.pick(i)); return benchtest.Bit(changed) }, x.add
		}),
		row("Bytes.Covers", "", func(x, _ *forms) (_, _ step) {
			return func(i int) int { return benchtest.Bit(!x.bytes.Covers(x.pick(i))) }, x.add
		}),
		row("Bytes.Count", "", func(x, _ *forms) (_, _ step) {
			return func(int) int { n, _, _ := x.bytes.Count(); return int(n) }, x.count
		}),
		row("Bytes.Merge+Bytes.CacheCount", "", func(x, y *forms) (_, _ step) {
			var both Bytes
			return func(int) int {
				both, _ = append(both[:0], x.bytes...).Merge(0, y.bytes)
				n, _ := both.CacheCount()
				return int(n)
			}, mergeCopy(x, y)
		}),
		row("CountUnion", "bytes", func(x, y *forms) (_, _ step) {
			return func(int) int { n, _ := CountUnion(x.bytes, y.bytes); return int(n) }, union(x, y)
		}),
	},
}

func refill(x *forms) int {
	x.sketch.Clear()
	for _, e := range x.elements {
		x.sketch.AddString(e)
	}
	return int(x.sketch.Count())
}

var formRows = benchtest.Forms("", false, func(n int) (*Sketch, []byte) {
	s := new(Sketch)
	for _, text := range benchtest.Texts("short", n) {
		s.AddString(text)
	}
	data, _ := s.MarshalBinary()
	return s, data
})

package skiplist

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

type element struct {
	member string
	score  float64
}

func compare(a, b element) int {
	return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(a.member, b.member))
}

func collect(seq iter.Seq2[string, float64]) (all []element) {
	for member, score := range seq {
		all = append(all, element{member, score})
	}
	return all
}

func each(elements []element) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for _, e := range elements {
			if !yield(e.member, e.score) {
				return
			}
		}
	}
}

var edges = []float64{
	math.Inf(-1), -math.MaxFloat64, -1, -math.SmallestNonzeroFloat64, math.Copysign(0, -1), 0,
	math.SmallestNonzeroFloat64, 1, math.Nextafter(1, 2), 1 << 53, math.MaxFloat64, math.Inf(1),
}

// A trial holds a structure to a sorted slice.
type trial struct {
	*testing.T
	*rand.Rand
	members, scores int
	model           []element
}

func (t *trial) element() element {
	e := element{strconv.Itoa(t.IntN(t.members)), float64(t.IntN(t.scores))}
	if t.scores != 5 {
		e.member = "member:" + e.member // its digits straddle two words
	}
	if t.scores > 1 && t.IntN(8) == 0 {
		e.score = edges[t.IntN(len(edges))]
	}
	return e
}

func (t *trial) span(longest int) Span {
	from := t.IntN(len(t.model)+4) - 2
	return Span{from, from + t.IntN(longest) - 1}
}

func (t *trial) clip(s Span) (from, to int) {
	from = min(max(s.From, 0), len(t.model))
	return from, min(max(s.To, from), len(t.model))
}

func (t *trial) insert(e element) bool {
	i, found := slices.BinarySearchFunc(t.model, e, compare)
	if !found {
		t.model = slices.Insert(t.model, i, e)
	}
	return !found
}

func (t *trial) cut(s Span) int {
	from, to := t.clip(s)
	t.model = slices.Delete(t.model, from, to)
	return to - from
}

func (t *trial) same(want, got []element) {
	if !slices.Equal(want, got) {
		require.Equal(t, want, got)
	}
}

func (t *trial) where(keep func(element) bool) []element {
	return slices.DeleteFunc(slices.Clone(t.model), func(e element) bool { return !keep(e) })
}

func (t *trial) pop(rank int, pop func() (string, float64, bool)) {
	member, score, ok := pop()
	require.Equal(t, len(t.model) > 0, ok)
	if ok {
		require.Equal(t, t.model[rank], element{member, score})
		t.cut(Span{rank, rank + 1})
	}
}

func bound[T cmp.Ordered](r *rand.Rand, v T) Bound[T] {
	return []Bound[T]{{}, Including(v), Including(v), Excluding(v), Excluding(v)}[r.IntN(5)]
}

func inside[T cmp.Ordered](v T, low, high Bound[T]) bool {
	return (!low.limited || v > low.value || v == low.value && !low.exclusive) &&
		(!high.limited || v < high.value || v == high.value && !high.exclusive)
}

type pair struct {
	Member string
	Score  float64
}

func (t *trial) read(l *List[string]) {
	t.same(t.model, collect(l.All()))
	s := t.span(len(t.model) + 3)
	from, to := t.clip(s)
	t.same(t.model[from:to], collect(l.Ascend(s)))
	for reverse, walk := range map[bool]iter.Seq2[string, float64]{false: l.Ascend(s), true: l.Descend(s)} {
		want := []pair{{Member: "kept"}}
		for member, score := range walk {
			want = append(want, pair{member, score})
		}
		require.True(t, slices.Equal(want, l.AppendSpan([]pair{{Member: "kept"}}, s, reverse)))
	}
	back := collect(l.Descend(s))
	slices.Reverse(back)
	t.same(t.model[from:to], back)
	if from < to {
		member, score := l.At(from)
		require.Equal(t, t.model[from], element{member, score})
	}

	a, b := t.element(), t.element()
	spans := func(s Span, keep func(element) bool) {
		want := t.where(keep)
		t.same(want, collect(l.Ascend(s)))
		require.Equal(t, len(want), s.Len())
	}
	low, high := bound(t.Rand, a.score), bound(t.Rand, b.score)
	spans(l.ByScore(low, high), func(e element) bool { return inside(e.score, low, high) })
	first, last := bound(t.Rand, a.member), bound(t.Rand, b.member)
	spans(l.ByMember(a.score, first, last), func(e element) bool { return e.score == a.score && inside(e.member, first, last) })
	spans(l.After(a.member, a.score), func(e element) bool { return compare(e, a) > 0 })
	spans(l.Before(a.member, a.score), func(e element) bool { return compare(e, a) < 0 })
	t.same(t.where(func(e element) bool { return a.score <= e.score && e.score <= b.score }), collect(l.Between(a.score, b.score)))
}

// trials runs step under tiny and real blocks, with all, many and few ties.
// The structure grows while grow is set, and otherwise shrinks to nothing.
func trials(t *testing.T, start func(t *trial, spare int) (step func(grow bool))) {
	for _, width := range []int{4, 5, 9, slots} {
		for _, scores := range []int{1, 5, 1000} {
			t.Run(fmt.Sprintf("width=%d/scores=%d", width, scores), func(t *testing.T) {
				tr := &trial{T: t, Rand: rand.New(rand.NewPCG(uint64(width), uint64(scores))), members: 400, scores: scores}
				step := start(tr, slots-width)
				for range 500 {
					step(true)
				}
				for len(tr.model) > 0 {
					step(false)
				}
				for range 30 {
					step(tr.IntN(2) == 0)
				}
			})
		}
	}
}

func TestListAgainstModel(t *testing.T) {
	trials(t, func(t *trial, spare int) func(bool) {
		l := &List[string]{spare: int32(spare)}
		return func(grow bool) {
			e := t.element()
			if len(t.model) > 0 && t.IntN(3) == 0 {
				e = t.model[t.IntN(len(t.model))]
			}
			i, had := slices.BinarySearchFunc(t.model, e, compare)
			rank, found := l.Rank(e.member, e.score)
			require.True(t, rank == i && found == had, "rank of %v", e)
			switch op := t.IntN(20); {
			case op < 3:
				to := t.element().score
				require.Equal(t, had, l.Move(e.member, e.score, to))
				if had {
					t.cut(Span{i, i + 1})
					t.insert(element{e.member, to})
				}
			case op == 3:
				l = l.Clone()
			case grow && op < 6:
				l.Load(each([]element{e}))
				t.insert(e)
			case grow && op < 18:
				require.Equal(t, t.insert(e), l.Add(e.member, e.score))
			case op < 7:
				s := t.span(30)
				require.Equal(t, t.cut(s), l.RemoveSpan(s))
			case op < 9:
				t.pop(0, l.PopMin)
			case op < 11:
				t.pop(len(t.model)-1, l.PopMax)
			default:
				require.Equal(t, had, l.Remove(e.member, e.score))
				if had {
					t.cut(Span{i, i + 1})
				}
			}
			require.NoError(t, l.check())
			if t.IntN(8) == 0 {
				t.read(l)
			}
		}
	})
}

func TestLoadFillsBlocks(t *testing.T) {
	for _, width := range []int{4, 5, 9, slots} {
		l := List[int]{spare: int32(slots - width)}
		n := min(20*width*width, 5000)
		l.Load(func(yield func(int, float64) bool) {
			for i := 0; i < n && yield(i, float64(i/7)); i++ {
				require.Equal(t, i+1, l.Len())
				if i < 200 || i%97 == 0 {
					require.NoError(t, l.check())
				}
			}
		})
		require.NoError(t, l.check())
		blocks := 0
		for b, _ := l.seekRank(nil, 0); b != nil; b = b.next {
			blocks++
		}
		require.LessOrEqual(t, blocks, n/(width-max(1, width/30))+2, "width %d", width)
	}
}

func TestSortedSetAgainstModel(t *testing.T) {
	trials(t, func(t *trial, spare int) func(bool) {
		z := &SortedSet[string]{spare: int32(spare)}
		return func(grow bool) {
			e := t.element()
			i := slices.IndexFunc(t.model, func(m element) bool { return m.member == e.member })
			had, old := i >= 0, 0.0
			if had {
				old = t.model[i].score
			}
			rank, ranked := z.Rank(e.member)
			score, scored := z.Score(e.member)
			require.True(t, rank == max(i, 0) && score == old && ranked == had && scored == had, "member %s", e.member)
			set := func(score float64) {
				t.cut(Span{i, i + 1})
				t.insert(element{e.member, score})
			}
			switch op := t.IntN(20); {
			case op < 2:
				sum, ok := z.Increment(e.member, e.score)
				require.Equal(t, !math.IsNaN(old+e.score), ok)
				if ok {
					require.Equal(t, old+e.score, sum)
					set(sum)
				}
			case op == 2:
				z = z.Clone()
			case grow && op < 6:
				z.Load(each([]element{e}))
				set(e.score)
			case grow && op < 18:
				require.Equal(t, !had, z.Add(e.member, e.score))
				set(e.score)
			case op < 6:
				s := t.span(30)
				require.Equal(t, t.cut(s), z.RemoveSpan(s))
			case op < 8:
				t.pop(0, z.PopMin)
			case op < 10:
				t.pop(len(t.model)-1, z.PopMax)
			default:
				require.Equal(t, had, z.Remove(e.member))
				t.cut(Span{i, i + 1})
			}
			require.NoError(t, z.check())
			if t.IntN(8) == 0 {
				t.read(z.order())
			}
		}
	})
}

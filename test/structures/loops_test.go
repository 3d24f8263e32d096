package structures

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/intset"
	"github.com/inred-go/inred/quicklist"
	"github.com/inred-go/inred/sds"
	"github.com/inred-go/inred/skiplist"
	"github.com/inred-go/inred/stream"
	"github.com/inred-go/inred/test/benchtest"
	"github.com/inred-go/inred/ziplist"
)

// A loop walks a structure that holds the numbers below some n.
type loop struct {
	walk     iter.Seq[int]
	remove   func(int)
	backward bool
	ahead    bool // a round may remove an element that is still to come
}

func mapped[T any](seq iter.Seq[T], f func(T) int) iter.Seq[int] {
	return func(yield func(int) bool) { seq(func(v T) bool { return yield(f(v)) }) }
}

func firsts[A, B any](seq iter.Seq2[A, B]) iter.Seq[A] {
	return func(yield func(A) bool) { seq(func(a A, _ B) bool { return yield(a) }) }
}

func label(i int) string { return fmt.Sprintf("%s%d", strings.Repeat("x", i%3*40), i) }

func unlabel(s string) int { return must(strconv.Atoi(strings.TrimLeft(s, "x"))) }

func unvalue(v ziplist.Value) int { return unlabel(v.View()) }

func loops(n int) map[string]func() loop {
	all := map[string]func() loop{}
	for name, walk := range map[string]func(*intset.Set) iter.Seq[int64]{"All": (*intset.Set).All, "Backward": (*intset.Set).Backward} {
		all["intset."+name] = func() loop {
			s := new(intset.Set)
			for i := range n {
				s.Add(int64(i))
			}
			return loop{mapped(walk(s), func(v int64) int { return int(v) }), func(i int) { s.Remove(int64(i)) }, name == "Backward", true}
		}
	}
	type sorted = skiplist.SortedSet[int]
	for name, walk := range map[string]func(*sorted) iter.Seq2[int, float64]{
		"Ascend":   func(z *sorted) iter.Seq2[int, float64] { return z.Ascend(skiplist.Span{From: 100, To: n + 100}) },
		"Backward": func(z *sorted) iter.Seq2[int, float64] { return z.Descend(skiplist.Span{From: 100, To: n + 100}) },
		"Between":  func(z *sorted) iter.Seq2[int, float64] { return z.Between(0, float64(n/10-1)) },
	} {
		all["skiplist."+name] = func() loop {
			z := new(sorted)
			for i := -100; i < n+100; i++ {
				z.Add(i, math.Floor(float64(i)/10))
			}
			return loop{firsts(walk(z)), func(i int) { z.Remove(i) }, name == "Backward", true}
		}
	}
	for name, walk := range map[string]func(*ziplist.List) iter.Seq[ziplist.Value]{
		"All": (*ziplist.List).All, "Backward": (*ziplist.List).Backward,
		"Pairs": func(l *ziplist.List) iter.Seq[ziplist.Value] { return firsts(l.Pairs()) },
	} {
		all["ziplist."+name] = func() loop {
			l, width := new(ziplist.List), 1+benchtest.Bit(name == "Pairs")
			for i := range n * width {
				l.AppendString(label(i / width))
			}
			return loop{mapped(walk(l), unvalue), func(i int) { l.Delete(l.Find(ziplist.String(label(i)), 1), width) }, name == "Backward", false}
		}
	}
	texts := func(seq iter.Seq2[int, string], l *quicklist.List) iter.Seq[int] {
		return func(yield func(int) bool) {
			seq(func(i int, s string) bool { return l.At(i) == s && yield(unlabel(s)) })
		}
	}
	for name, walk := range map[string]func(*quicklist.List) iter.Seq[int]{
		"All":           func(l *quicklist.List) iter.Seq[int] { return texts(l.All(), l) },
		"Backward":      func(l *quicklist.List) iter.Seq[int] { return texts(l.Backward(), l) },
		"Views":         func(l *quicklist.List) iter.Seq[int] { return mapped(l.Views(0, n), unvalue) },
		"ViewsBackward": func(l *quicklist.List) iter.Seq[int] { return mapped(l.ViewsBackward(0, n), unvalue) },
	} {
		all["quicklist."+name] = func() loop {
			l := must(quicklist.New(quicklist.Options{NodeEntries: 9, CompressDepth: 2}))
			var order []int
			for i := range n {
				l.PushBack(label(i))
				order = append(order, i)
			}
			return loop{walk(l), func(v int) {
				i, _ := slices.BinarySearch(order, v)
				switch order = slices.Delete(order, i, i+1); i {
				case 0:
					l.PopFront()
				case len(order):
					l.PopBack()
				default:
					l.Delete(i, i+1)
				}
			}, strings.HasSuffix(name, "Backward"), true}
		}
	}
	for name, walk := range map[string]func(*stream.Stream) iter.Seq[stream.Entry]{"All": (*stream.Stream).All, "Backward": (*stream.Stream).Backward} {
		all["stream."+name] = func() loop {
			s := new(stream.Stream)
			for i := range n {
				must(s.Add(time.UnixMilli(int64(i+1)), "n", label(i)))
			}
			return loop{mapped(walk(s), func(e stream.Entry) int { return unlabel(e.Fields[1]) }),
				func(i int) { s.Delete(stream.ID{Ms: uint64(i + 1)}) }, name == "Backward", true}
		}
	}
	all["geo.All"] = func() loop {
		x := new(geo.Index)
		for i := range n {
			must(x.Add(label(i), geo.Point{Longitude: float64(i) / 100}))
		}
		return loop{mapped(firsts(x.All()), unlabel), func(i int) { x.Remove(label(i)) }, false, true}
	}
	all["bitmap.All"] = func() loop {
		var b bitmap.Bitmap
		for i := range n {
			must(b.Set(int64(i), true))
		}
		return loop{mapped(b.All(), func(i int64) int { return int(i) }), func(i int) { must(b.Set(int64(i), false)) }, false, false}
	}
	return all
}

func TestLoopsThatRemove(t *testing.T) {
	const n = 300
	for name, start := range loops(n) {
		t.Run(name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			for _, percent := range []int{0, 30, 100} {
				l, want := start(), make([]int, n)
				for i := range want {
					want[i] = i
				}
				if l.backward {
					slices.Reverse(want)
				}
				for got := range l.walk {
					require.NotEmpty(t, want)
					require.Equal(t, want[0], got)
					if want = want[1:]; r.IntN(100) < percent {
						l.remove(got)
					} else if l.ahead && len(want) > 0 && r.IntN(100) < percent {
						i := r.IntN(len(want))
						l.remove(want[i])
						want = slices.Delete(want, i, i+1)
					}
				}
				require.Empty(t, want)
			}
		})
	}
}

func TestTableLoopMayWrite(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	hash := func(p *int64) uint64 { return uint64(*p) * 0x9e3779b97f4a7c15 >> 7 }
	for round := range 200 {
		var table dict.Table[int64]
		table.Init(hash)
		n, due := r.Int64N(400), map[int64]*int64{}
		for key := range n {
			due[key] = &key
			table.Insert(hash(&key), &key)
		}
		fresh := n
		for p := range table.All() {
			if *p >= n {
				continue
			}
			require.Same(t, due[*p], p)
			delete(due, *p)
			if round%4 != 0 {
				require.True(t, table.Delete(hash(p), p))
			}
			if other := due[r.Int64N(n)]; other != nil && round%3 == 0 {
				table.Delete(hash(other), other)
				delete(due, *other)
			} else if other != nil {
				due[*other] = new(*other)
				table.Replace(hash(other), other, due[*other])
			}
			for range round % 5 {
				table.Insert(hash(&fresh), new(fresh))
				fresh++
			}
		}
		require.Empty(t, due)
	}
}

func TestQuicklistLoops(t *testing.T) {
	l := must(quicklist.New(quicklist.Options{NodeEntries: 4}))
	for i := range 30 {
		l.PushBack([]string{"a", "a", "b"}[i%3])
	}
	for i := range l.Indexes("a", l.Len()) {
		l.Delete(i, i+1)
	}
	require.Equal(t, 10, l.Len())
	for i, s := range l.All() {
		require.Equal(t, "b", s)
		l.InsertAfter(i, "c")
		l.PushFront("d")
	}
	require.Equal(t, 30, l.Len())
	rounds := 0
	for _, s := range l.All() { // a queue whose work goes round again
		first, _ := l.PopFront()
		require.Equal(t, s, first)
		l.PushBack(s)
		rounds++
	}
	require.Equal(t, 30, rounds)
	for node := range l.Listpacks() {
		var z ziplist.List
		require.NoError(t, z.UnmarshalBinary(node))
		l.Delete(0, z.Len())
	}
	require.Zero(t, l.Len())
}

func TestLoopThatRaisesScoresEnds(t *testing.T) {
	var z skiplist.SortedSet[string]
	addScores(func(member string, _ float64) bool { return z.Add(member, float64(z.Len())) })
	for _, walk := range []iter.Seq2[string, float64]{z.All(), z.Between(0, math.Inf(1))} {
		rounds := 0
		for member := range walk {
			z.Increment(member, 100)
			rounds++
			require.LessOrEqual(t, rounds, z.Len())
		}
		require.Equal(t, z.Len(), rounds)
	}
}

func TestStringLoopMayDropBytes(t *testing.T) {
	const text = "the quick brown fox"
	for want, edit := range map[string]func(s *sds.String, i int, c byte){
		text:               func(s *sds.String, i int, _ byte) { s.Keep(int64(i+1), -1) },
		"the quick":        func(s *sds.String, i int, c byte) { must(0, s.Resize(min(s.Len(), i+100*benchtest.Bit(c != 'k')))) },
		"te quick brown f": func(s *sds.String, _ int, _ byte) { s.Trim("thxo") },
	} {
		s, got := must(sds.New(text)), ""
		for i, c := range s.All() {
			got += string(rune(c))
			edit(s, i, c)
		}
		assert.Equal(t, want, got)
	}
}

func TestALoopThatMovesItsMemberMeetsItOnce(t *testing.T) {
	for by, walk := range map[float64]func(*skiplist.SortedSet[string]) iter.Seq2[string, float64]{
		10: (*skiplist.SortedSet[string]).All, -10: (*skiplist.SortedSet[string]).Backward,
	} {
		var z skiplist.SortedSet[string]
		z.Add("a", 1)
		z.Add("b", 100)
		for member, score := range walk(&z) {
			z.Add(member, score+by)
		}
		assert.Equal(t, map[string]float64{"a": 1 + by, "b": 100 + by}, maps.Collect(z.All()))
	}
}

// From 65,535 elements on, the header no longer tells a replacement from an append.
func TestALoopMayLengthenElementsOfAVeryLongList(t *testing.T) {
	const n = 66_000
	var l ziplist.List
	for range n {
		l.AppendString("a")
	}
	rounds := 0
	for range l.All() {
		if rounds < 10 {
			l.Replace(l.Seek(rounds), ziplist.String("abcdefgh"))
		}
		rounds++
	}
	assert.Equal(t, n, rounds)
}

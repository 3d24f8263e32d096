package zset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/internal/pick"
	"github.com/inred-go/inred/internal/types/internal/typetest"
	"github.com/inred-go/inred/internal/types/set"
	"github.com/inred-go/inred/skiplist"
)

func sortedSetLimits(entries, longest int) *value.Limits {
	lim := value.DefaultLimits()
	lim.SortedSetEntries, lim.SortedSetValue = entries, longest
	return &lim
}

// inBothForms runs test on a compact and on a large set of the members 0 to n-1.
func inBothForms(t *testing.T, n int, test func(*testing.T, *SortedSet, *value.Limits)) {
	elements := make([]Scored, n)
	for i := range elements {
		elements[i] = Scored{strconv.Itoa(i), float64(i)}
	}
	for _, lim := range []*value.Limits{sortedSetLimits(math.MaxInt, 64), sortedSetLimits(0, 0)} {
		z, err := New(elements, lim)
		require.NoError(t, err)
		t.Run(z.Encoding(), func(t *testing.T) {
			test(t, z, lim)
			require.NoError(t, z.check())
		})
	}
}

var everyRank = &Range{Stop: -1}

func TestSortedSetScriptIgnoresEncoding(t *testing.T) {
	limits := []*value.Limits{sortedSetLimits(0, 0), sortedSetLimits(128, 64), sortedSetLimits(math.MaxInt, math.MaxInt)}
	for seed := range uint64(6) {
		sets := make([][3]SortedSet, len(limits))
		script := scoredScript{Rand: rand.New(rand.NewPCG(seed, 1)), members: 300, tied: seed%3 == 0, mixedLex: true}
		for step := range 600 {
			args, run := script.next()
			want := run(&sets[0], limits[0])
			for i := 1; i < len(limits); i++ {
				require.Equal(t, want, run(&sets[i], limits[i]), "seed %d, step %d: %q", seed, step, args)
				if step%20 == 0 {
					require.NoError(t, sets[i][0].check())
				}
			}
		}
	}
}

func TestSortedSetErrorsChangeNothing(t *testing.T) {
	inBothForms(t, 3, func(t *testing.T, z *SortedSet, lim *value.Limits) {
		z.Add([]Scored{{"top", math.Inf(1)}}, 0, lim)
		before := z.Range(everyRank)
		sum, _ := z.Incr("top", math.Inf(-1), types.GT, lim)
		require.True(t, math.IsNaN(sum))
		_, err := z.Random(math.MinInt)
		require.ErrorIs(t, err, pick.ErrCount)
		_, err = SortedSets{z}.Union([]float64{math.NaN()}, AggregateSum)
		require.ErrorIs(t, err, ErrWeightNaN)
		_, err = SortedSets{z}.Intersection([]float64{1, 2}, AggregateSum)
		require.ErrorIs(t, err, ErrWeightCount)
		assert.Zero(t, z.RemoveRange(&Range{By: ByScore, Max: ScoreBound{Score: math.NaN()}}))
		assert.Zero(t, z.RemoveRange(&Range{Stop: -1, After: &Scored{Score: math.NaN()}}))
		assert.Empty(t, z.Pop(math.MinInt, false))
		assert.Equal(t, before, z.Range(&Range{Start: math.MinInt, Stop: math.MaxInt, Limited: true, Count: math.MaxInt}))
	})
}

func TestSortedSetPagesWhileScoresMove(t *testing.T) {
	for _, reverse := range []bool{false, true} {
		inBothForms(t, 100, func(t *testing.T, z *SortedSet, lim *value.Limits) {
			r := Range{Stop: -1, Reverse: reverse}
			want := z.Members(&r)
			r.Limited, r.Count = true, 7
			var got []string
			for page := z.Range(&r); len(page) > 0; page = z.Range(&r) {
				for _, e := range page {
					got = append(got, e.Member)
				}
				// The element that marks the place moves away, and all ranks shift.
				r.After = &page[len(page)-1]
				away := -1000.0
				if reverse {
					away = 1000
				}
				z.Add([]Scored{{r.After.Member, away}, {"new" + r.After.Member, away}}, 0, lim)
			}
			assert.Equal(t, want, got)
		})
	}
}

func TestSortedSetPicksScansAndWalks(t *testing.T) {
	inBothForms(t, 200, func(t *testing.T, z *SortedSet, _ *value.Limits) {
		all := z.Range(everyRank)
		for count, want := range map[int]int{0: 0, 1: 1, 3: 3, 50: 50, 200: 200, math.MaxInt: 200, -2: 2, -300: 300} {
			picks, err := z.Random(count)
			require.NoError(t, err)
			assert.Len(t, picks, want)
			assert.Subset(t, all, picks)
			assert.False(t, count > 0 && repeatsMember(picks))
		}
		scanned, cursor := z.Scan(0, 10)
		for cursor != 0 {
			var page []Scored
			page, cursor = z.Scan(cursor, 10)
			scanned = append(scanned, page...)
		}
		slices.SortFunc(scanned, compareScored)
		assert.Equal(t, all, scanned)
		var between []Scored
		for member, score := range z.Between(9.5, 120) {
			between = append(between, Scored{strings.Clone(member), score})
		}
		assert.Equal(t, all[10:121], between)
	})
}

func TestSortedSetResultsAndClonesOutliveWrites(t *testing.T) {
	inBothForms(t, 0, func(t *testing.T, z *SortedSet, lim *value.Limits) {
		want := []Scored{{"", 0.5}, {"ada", 1}, {"bob", 2}}
		z.Add(want, 0, lim)
		ranged, rest, clone := z.Range(everyRank), SortedSets{z}.Difference(), z.Clone().(*SortedSet)
		pick, err := z.Random(1)
		require.NoError(t, err)
		z.Add([]Scored{{"zzzzzzzzzzzzzzzzzz", -1}, {"ada", 7}}, 0, lim)
		assert.Equal(t, want, ranged)
		assert.Equal(t, want, rest)
		assert.Subset(t, want, pick)
		assert.Equal(t, want, clone.Range(everyRank))
		require.NoError(t, clone.check())
	})
}

func TestSortedSetAlgebraTakesSetsAndMissingKeys(t *testing.T) {
	inBothForms(t, 4, func(t *testing.T, z *SortedSet, lim *value.Limits) {
		var s, one set.Set
		s.AddAll([]string{"x", "3", "2", "a"}, lim)
		one.Add("0", lim)
		union, err := SortedSets{z, nil, &s}.Union([]float64{1, 5, 10}, AggregateSum)
		require.NoError(t, err)
		assert.Equal(t, []Scored{{"0", 0}, {"1", 1}, {"a", 10}, {"x", 10}, {"2", 12}, {"3", 13}}, union)
		assert.Equal(t, 2, SortedSets{z, &s}.IntersectionLen(0))
		assert.Zero(t, SortedSets{z, (*set.Set)(nil)}.IntersectionLen(0))
		assert.Equal(t, []Scored{{"a", 1}, {"x", 1}}, SortedSets{&s, z}.Difference())
		assert.Equal(t, []Scored{{"1", 1}}, SortedSets{z, nil, &s, &one, (*SortedSet)(nil)}.Difference())
	})
}

func TestSortedSetFromPacked(t *testing.T) {
	for _, lim := range []*value.Limits{sortedSetLimits(128, 64), sortedSetLimits(1, 64)} {
		for _, bad := range []string{"a", "a 1 b", "a nan", "a x", "a 1 a 2", "a 1 a 1", "a 2 b 1", "b 1 a 1", "9 1 10 1"} {
			_, err := FromPacked(new(typetest.PackedOf(strings.Fields(bad)...)), lim)
			require.ErrorIs(t, err, ErrSortedSetCorrupt, bad)
		}
		z, err := FromPacked(new(typetest.PackedOf("10", "-inf", "9", "-inf", "a", "0.10000000000000001")), lim)
		require.NoError(t, err)
		assert.Equal(t, []Scored{{"10", math.Inf(-1)}, {"9", math.Inf(-1)}, {"a", 0.1}}, z.Range(everyRank))
		assert.Equal(t, lim.SortedSetEntries > 1, z.Packed() != nil)
	}
}

func FuzzSortedSetFromPacked(f *testing.F) {
	f.Add("a,-0,b,1.5,7,inf", uint8(2))
	f.Fuzz(func(t *testing.T, texts string, entries uint8) {
		if z, err := FromPacked(new(typetest.PackedOf(strings.Split(texts, ",")...)), sortedSetLimits(int(entries), 8)); err == nil {
			require.NoError(t, z.check())
		}
	})
}

func TestSortedSetFootprint(t *testing.T) {
	if invariants.Enabled {
		t.Skip("a check after each write is too slow for a large set")
	}
	heap := func() int {
		var m runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int(m.HeapAlloc)
	}
	const n = 100_000
	lim, r, start := value.DefaultLimits(), rand.New(rand.NewPCG(1, 2)), heap()
	z := new(SortedSet)
	for i := range n {
		z.Incr(fmt.Sprintf("member:%09d", i), r.Float64(), 0, &lim)
	}
	assert.InEpsilon(t, heap()-start, z.Size(), 0.02)
	t.Logf("%.1f bytes a member", float64(z.Size())/n)
	assert.Less(t, float64(z.Size())/n, 80.8, "what Valkey takes")
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		z.Score("member:000000007")
		z.Rank("member:000000007", true)
	}))
	z.RemoveRange(everyRank)
	assert.Less(t, z.Size(), 1024)
}

func BenchmarkSortedSet(b *testing.B) {
	lim := value.DefaultLimits()
	for _, n := range []int{16, 128, 1000, 100_000} {
		elements := make([]Scored, n)
		for i := range elements {
			elements[i] = Scored{fmt.Sprintf("member:%09d", i), rand.Float64()}
		}
		z, err := New(elements, &lim)
		require.NoError(b, err)
		run := func(name string, op func(member string)) {
			b.Run(fmt.Sprintf("op=%s/n=%d", name, n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					op(elements[rand.IntN(n)].Member)
				}
			})
		}
		run("add", func(member string) { z.Add([]Scored{{member, rand.Float64()}}, 0, &lim) })
		run("score", func(member string) { z.Score(member) })
		run("rank", func(member string) { z.Rank(member, false) })
		run("top10", func(string) { z.Range(&Range{Stop: 9, Reverse: true}) })
	}
}

// BenchmarkIndexed compares the large form with a skiplist.SortedSet that has
// its own copies of the members.
func BenchmarkIndexed(b *testing.B) {
	for _, n := range []int{1000, 300_000} {
		members := typetest.ShuffledFields(n)
		x, text := newIndexedScores(0, new(SortedSet).All()), 0
		var plain skiplist.SortedSet[string]
		for i := range members {
			members[i] = "user:" + members[i]
			score := rand.Float64()
			x.change(members[i], scoreChange{score: score})
			plain.Add(strings.Clone(members[i]), score)
			text += alloc.Bytes(len(members[i]))
		}
		run := func(name string, size int, op func(member string)) {
			b.Run(fmt.Sprintf("%s/n=%d", name, n), func(b *testing.B) {
				for b.Loop() {
					op(members[rand.IntN(n)])
				}
				b.ReportMetric(float64(size)/float64(n), "B/member")
			})
		}
		run("op=score/impl=indexed", x.size(), func(m string) { x.score(m) })
		run("op=score/impl=plain", plain.Size()+text, func(m string) { plain.Score(m) })
		run("op=add/impl=indexed", x.size(), func(m string) { x.change(m, scoreChange{score: rand.Float64()}) })
		run("op=add/impl=plain", plain.Size()+text, func(m string) { plain.Add(m, rand.Float64()) })
	}
}

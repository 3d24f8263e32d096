package skiplist

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/test/heaptest"
)

func numbered(n int) *SortedSet[string] {
	z := new(SortedSet[string])
	for i := range n {
		z.Add(strconv.Itoa(i), float64(i))
	}
	return z
}

func TestKeysSortAsScores(t *testing.T) {
	for _, a := range edges {
		assert.Equal(t, math.Float64bits(math.Abs(a)), math.Float64bits(scoreOf(keyOf(math.Abs(a)))))
		assert.Equal(t, a < 0, math.Signbit(scoreOf(keyOf(a))), "sign of %v", a)
		for _, b := range edges {
			assert.Equal(t, a < b, keyOf(a) < keyOf(b), "%v and %v", a, b)
		}
	}
}

func TestAddMatchesItsPlainTwin(t *testing.T) {
	var got, want column
	for n := range len(got) + 1 {
		for i := range n + 1 {
			got.add(i, n, n-2*i)
			want.addPlain(i, n, n-2*i)
			require.True(t, got == want, "from %d to %d", i, n)
		}
	}
}

func TestSearchAndShiftsMatchTheirPlainTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, spread := range []uint64{3, 100, unused} {
		var got column
		got.pad(0, len(got))
		want, n := got, 0
		for step := range 20 * slots {
			v := r.Uint64N(spread)
			i := want.belowPlain(v)
			require.Equal(t, i, got.below(v))
			if step/slots%2 == 0 {
				got.insert(i, n, v)
				want.insertPlain(i, n, v)
				n++
			} else {
				i = r.IntN(n)
				got.delete(i, n)
				want.deletePlain(i, n)
				n--
			}
			require.True(t, got == want, "step %d", step)
		}
	}
}

func requireNarrows(t *testing.T, run []string, s string) {
	slices.Sort(run)
	run = slices.Compact(run)
	run = run[:min(len(run), slots)]
	want, _ := slices.BinarySearch(run, s)
	from, to := narrow(run, s)
	if got, _ := slices.BinarySearch(run[from:to], s); from+got != want {
		require.Failf(t, "wrong place", "%q in %q: %d, not %d", s, run, from+got, want)
	}
}

// Few letters, one of them zero, make strings that differ late or in length alone.
func TestNarrow(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 8000 {
		prefix, tail := strings.Repeat("a", r.IntN(20)), 1+r.IntN(14)
		run := make([]string, 2+r.IntN(slots))
		for i := range run {
			b := []byte(prefix)
			for range r.IntN(tail) {
				b = append(b, "\x00\x00a\xff"[r.IntN(4)])
			}
			run[i] = string(b)
		}
		requireNarrows(t, run[1:], run[0][:max(len(run[0])-r.IntN(8)/7*r.IntN(20), 0)])
	}
}

func FuzzNarrow(f *testing.F) {
	f.Add("player:0001,player:0002,player:00021,player:1", "player:00020")
	f.Fuzz(func(t *testing.T, run, s string) { requireNarrows(t, strings.Split(run, ","), s) })
}

func TestNaNIsRefused(t *testing.T) {
	nan := math.NaN()
	z := numbered(3)
	z.Add("top", math.Inf(1))
	before := collect(z.All())
	assert.False(t, z.Add("new", nan))
	assert.False(t, z.Add("1", nan))
	_, ok := z.Increment("top", math.Inf(-1))
	assert.False(t, ok)
	z.Load(each([]element{{"2", nan}}))
	assert.Equal(t, before, collect(z.All()))
	for _, s := range []Span{
		z.ByScore(Including(nan), Bound[float64]{}), z.ByScore(Bound[float64]{}, Excluding(nan)),
		z.ByMember(nan, Bound[string]{}, Bound[string]{}), z.After("", nan), z.Before("", nan),
	} {
		assert.Zero(t, s.Len())
	}
	assert.Empty(t, collect(z.Between(0, nan)))

	var l List[float64]
	assert.False(t, l.Add(nan, 1))
	assert.True(t, l.Add(1, 1))
	assert.False(t, l.Move(1, 1, nan))
	assert.Equal(t, 1, l.Len())
}

func TestExtremeSpans(t *testing.T) {
	z := numbered(100)
	assert.Len(t, collect(z.Descend(Span{math.MinInt, math.MaxInt})), 100)
	assert.Empty(t, collect(z.Ascend(Span{math.MaxInt, math.MinInt})))
	assert.Panics(t, func() { z.At(100) })
	assert.Panics(t, func() { z.At(-1) })
	assert.Equal(t, 100, z.RemoveSpan(Span{math.MinInt, math.MaxInt}))
	_, _, ok := z.Random()
	assert.False(t, ok)
}

func TestCloneSharesNothing(t *testing.T) {
	z := numbered(300)
	c := z.Clone()
	c.RemoveSpan(Span{10, 250})
	c.Add("0", 1000)
	assert.Equal(t, collect(numbered(300).All()), collect(z.All()))
	require.NoError(t, z.check())
	z.Clear()
	assert.Zero(t, z.Size())
	assert.Equal(t, 60, c.Len())
	require.NoError(t, c.check())
}

func TestScanOutlastsMovesAndShrinking(t *testing.T) {
	z := numbered(2000)
	seen := map[string]int{}
	for cursor := uint64(0); ; {
		cursor = z.Scan(cursor, func(member string, _ float64) { seen[member]++ })
		if cursor == 0 {
			break
		}
		z.RemoveSpan(Span{max(100, z.Len()-200), z.Len()})
		z.Add(strconv.Itoa(len(seen)%100), -float64(len(seen)))
	}
	for i := range 100 {
		assert.Equal(t, 1, seen[strconv.Itoa(i)], "member %d", i)
	}
}

func TestRandomIsFair(t *testing.T) {
	z, counts := numbered(100), make([]int, 100)
	for range 40_000 {
		_, score, _ := z.Random()
		counts[int(score)]++
	}
	assert.Greater(t, slices.Min(counts), 250) // 400 less 7.5 standard deviations
	assert.Less(t, slices.Max(counts), 550)
}

func TestReadersDoNotWrite(t *testing.T) {
	z := numbered(500)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for member, score := range z.Backward() {
				rank, _ := z.Rank(member)
				assert.Equal(t, Span{rank, rank + 1}, z.ByScore(Including(score), Including(score)))
				z.Random()
			}
			assert.Equal(t, 500, z.Clone().Len())
		})
	}
	readers.Wait()
}

func TestReadsAllocateNothing(t *testing.T) {
	z := numbered(500)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		z.Rank("250")
		z.Score("250")
		for range z.Ascend(z.ByScore(Including(10.0), Excluding(200.0))) {
			continue
		}
	}))
}

func TestSizeIsTheHeap(t *testing.T) {
	if invariants.Enabled {
		t.Skip("a check after each write is too slow for a large set")
	}
	members := make([]string, 50_000)
	for i := range members {
		members[i] = fmt.Sprint("member:", i)
	}
	r := rand.New(rand.NewPCG(3, 4))
	start := int(heaptest.Live())
	var z SortedSet[string]
	for _, member := range members {
		z.Add(member, r.Float64())
	}
	assert.InEpsilon(t, int(heaptest.Live())-start, z.Size(), 0.02)
	assert.Greater(t, float64(z.Len())/slots/float64(z.size/blockSize[string](0)), 0.8, "how full blocks are")
	require.NoError(t, z.check())
	for _, member := range members[:40_000] {
		z.Remove(member)
	}
	assert.InEpsilon(t, int(heaptest.Live())-start, z.Size(), 0.03)
	require.NoError(t, z.check())
	runtime.KeepAlive(members)
}

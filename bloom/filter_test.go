package bloom

import (
	"math"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/heaptest"
)

// layoutRates has a rate for each width, and some with several rounds.
var layoutRates = []float64{0.5, 0.2, 0.05, 0.01, 1e-6, 1e-18}

func keys(prefix string, n int) []string {
	all := make([]string, n)
	for i := range all {
		all[i] = prefix + strconv.Itoa(i)
	}
	return all
}

func mustNew(t testing.TB, capacity int, rate float64) *Filter {
	f, err := New(capacity, rate)
	require.NoError(t, err)
	require.NoError(t, f.check())
	return f
}

func TestOddParametersGiveAnErrorOrAWorkingFilter(t *testing.T) {
	for _, rate := range []float64{-1, 0, 1e-300, 1, 2, math.NaN(), math.Inf(1)} {
		_, err := New(100, rate)
		assert.ErrorIs(t, err, ErrInvalid, "rate %g", rate)
	}
	for _, capacity := range []int{0, -1, math.MinInt} {
		_, err := New(capacity, 0.01)
		assert.ErrorIs(t, err, ErrInvalid, "capacity %d", capacity)
	}
	for _, capacity := range []int{430_000_000, math.MaxInt} {
		_, err := New(capacity, 0.01)
		assert.ErrorIs(t, err, ErrTooLarge, "capacity %d", capacity)
	}
	for _, rate := range []float64{minRate, 0.99, math.Nextafter(1, 0)} {
		for _, capacity := range []int{1, 3} {
			f := mustNew(t, capacity, rate)
			assert.False(t, f.ContainsString("a"))
			assert.True(t, f.AddString("a"))
			assert.True(t, f.Contains([]byte("a")))
			assert.False(t, f.Add([]byte("a")))
		}
	}
}

func TestZeroFilter(t *testing.T) {
	var f Filter
	assert.False(t, f.ContainsString("a"))
	assert.False(t, f.ContainsAtomic(nil))
	assert.Equal(t, []bool{false}, f.ContainsBatch(nil, []string{"a"}))
	assert.Zero(t, f.Len())
	assert.Panics(t, func() { f.AddString("a") })
	assert.Panics(t, func() { f.AddAtomic(nil) })
	_, err := f.MarshalBinary()
	assert.ErrorIs(t, err, ErrInvalid)
}

func TestBitsStayCloseToTheClassicFilter(t *testing.T) {
	for rate, most := range map[float64]float64{0.5: 1.1, 0.1: 1.1, 0.01: 1.1, 0.001: 1.1, 1e-4: 1.1, 1e-6: 1.15} {
		_, words, err := plan(1e7, rate)
		require.NoError(t, err)
		classic := -1e7 * math.Log2(rate) / math.Ln2
		assert.LessOrEqual(t, 64*float64(words)/classic, most, "rate %g", rate)
	}
}

func TestEveryWayToAddSetsTheSameBits(t *testing.T) {
	for _, rate := range layoutRates {
		for _, capacity := range []int{1, 50, 1000} {
			r := rand.New(rand.NewPCG(1, uint64(capacity)))
			plain := mustNew(t, capacity, rate)
			single, batched, shared := plain.Clone(), plain.Clone(), plain.Clone()
			for n := range 40 {
				hashes := make([]uint64, n)
				for i := range hashes {
					hashes[i] = uint64(r.IntN(600)-300) * golden // many repeats
				}
				var found, added [4][]bool
				for _, h := range hashes {
					found[0] = append(found[0], plain.containsPlain(h))
					found[1] = append(found[1], single.contains(h))
					found[2] = append(found[2], shared.containsAtomic(h))
				}
				batched.containsAll(hashes, extend(&found[3], n))
				for _, h := range hashes {
					added[0] = append(added[0], plain.addPlain(h))
					added[1] = append(added[1], single.add(h))
					added[2] = append(added[2], shared.addAtomic(h))
				}
				batched.addAll(hashes, extend(&added[3], n))
				for i, f := range []*Filter{single, shared, batched} {
					require.Equal(t, found[0], found[i+1], "rate %g, way %d", rate, i)
					require.Equal(t, added[0], added[i+1], "rate %g, way %d", rate, i)
					require.Equal(t, plain.words, f.words, "rate %g, way %d", rate, i)
				}
			}
		}
	}
}

func TestBatchesAppendAndDoNotAllocate(t *testing.T) {
	f, batch := mustNew(t, 1000, 1e-6), append(keys("k", 130), "k0")
	added := f.AddBatch([]bool{false}, batch)
	require.Len(t, added, 132)
	assert.NotContains(t, added[1:131], false)
	assert.False(t, added[0] || added[131])
	assert.Equal(t, []bool{true, false}, f.ContainsBatch(nil, []string{"k129", "k130"}))
	assert.Zero(t, testing.AllocsPerRun(5, func() {
		f.AddBatch(added[:0], batch)
		f.ContainsBatch(added[:0], batch)
	}))
}

func TestMergeLenCloneClear(t *testing.T) {
	for _, rate := range layoutRates {
		a, b, both := mustNew(t, 4000, rate), mustNew(t, 4000, rate), mustNew(t, 4000, rate)
		a.AddBatch(nil, keys("a", 2000))
		b.AddBatch(nil, keys("b", 2000))
		both.AddBatch(nil, append(keys("a", 2000), keys("b", 2000)...))
		before := a.Clone()
		require.NoError(t, a.Merge(b))
		assert.Equal(t, both, a)
		assert.InEpsilon(t, 4000, a.Len(), 0.04)
		assert.InEpsilon(t, 2000, before.Len(), 0.04)
		assert.ErrorIs(t, a.Merge(mustNew(t, 8000, rate)), ErrMismatch)
		a.Clear()
		assert.Zero(t, a.Len())
	}
	assert.ErrorIs(t, mustNew(t, 1, 0.5).Merge(mustNew(t, 1, 0.01)), ErrMismatch)
}

func TestAtMostOneGoroutineFindsAKeyNew(t *testing.T) {
	for _, rate := range []float64{0.001, 1e-9} {
		all := keys("url", 20_000)
		f, want := mustNew(t, len(all), rate), mustNew(t, len(all), rate)
		wins := make([]atomic.Int32, len(all))
		var lost atomic.Int32
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				for i, key := range all {
					if f.AddStringAtomic(key) {
						wins[i].Add(1)
					}
					if !f.ContainsStringAtomic(key) {
						lost.Add(1)
					}
				}
			})
		}
		wg.Wait()
		tally := map[int32]int{}
		for i := range wins {
			tally[wins[i].Load()]++
		}
		assert.Equal(t, len(all), tally[0]+tally[1])
		assert.Less(t, tally[0], 20)
		assert.Zero(t, lost.Load())
		want.AddBatch(nil, all)
		assert.Equal(t, want, f)
	}
}

func TestReadersDoNotWrite(t *testing.T) {
	f, s, all := mustNew(t, 500, 0.01), new(Scalable), keys("k", 500)
	f.AddBatch(nil, all)
	_, err := s.AddBatch(nil, all)
	require.NoError(t, err)
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			assert.NotContains(t, f.ContainsBatch(s.ContainsBatch(nil, all), all), false)
			assert.Equal(t, f.Len(), f.Clone().Len())
			assert.Equal(t, s.SizeAfter(1000), s.Clone().SizeAfter(1000))
		})
	}
	wg.Wait()
}

func TestSizeIsTheLiveHeap(t *testing.T) {
	all := keys("k", 2000)
	filters, scalables := make([]Filter, 100), make([]Scalable, 100)
	before, size := heaptest.Live(), 0
	for i := range filters {
		filters[i] = *mustNew(t, 1+i*i*5, 0.01)
		_, err := scalables[i].AddBatch(nil, all[:20*i])
		require.NoError(t, err)
		size += filters[i].Size() + scalables[i].Size()
	}
	assert.InEpsilon(t, heaptest.Live()-before, size, 0.01)
	runtime.KeepAlive([]any{all, filters, scalables})
}

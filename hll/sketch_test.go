package hll

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/heaptest"
)

func ranksOf(s *Sketch) *ranks {
	r, d := new(ranks), new(dense)
	s.mergeInto(d)
	for index := range r {
		r[index] = d.get(index)
	}
	return r
}

func (r *ranks) estimate() uint64 {
	var h histogram
	for _, rank := range r {
		h[rank]++
	}
	n, _ := h.estimate()
	return n
}

func TestAgainstPlainRegisters(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for round := range 60 {
			var sketches [2]Sketch
			var models [2]ranks
			for i := range sketches {
				s, model := &sketches[i], &models[i]
				s.SetSparseLimit([]int{0, -1, 200, math.MaxInt}[rng.IntN(4)])
				base, spread := rng.IntN(registers), 1<<rng.IntN(indexBits+1)
				top := []int{2, smallRank, maxSparseRank, maxRank}[rng.IntN(4)]
				for range rng.IntN(1 << rng.IntN(13)) {
					index, rank := (base+rng.IntN(spread))%registers, uint8(1+rng.IntN(top))
					if s.raise(new(cursor), index, rank) != (rank > model[index]) {
						require.Failf(t, "wrong report", "round %d, register %d", round, index)
					}
					model[index] = max(model[index], rank)
				}
				require.True(t, *model == *ranksOf(s), "round %d", round)
				require.Equal(t, model.estimate(), s.CacheCount(), "round %d", round)
			}
			for i, rank := range models[1] {
				models[0][i] = max(models[0][i], rank)
			}
			s := &sketches[0]
			require.Equal(t, models[0].estimate(), s.CountUnion(&sketches[1]))
			s.Merge(&sketches[1])
			s.Merge(s)
			require.True(t, models[0] == *ranksOf(s), "round %d", round)
			require.Equal(t, models[0].estimate(), s.Count())
			require.NoError(t, s.check())
		}
	})
}

func TestLayoutOfThePackageComment(t *testing.T) {
	var s Sketch
	s.raise(new(cursor), 1000, 3)
	assert.Equal(t, "HYLL\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80\x43\xe7\x88\x7c\x16", string(marshal(&s)))
}

func TestCountsThatRedisGives(t *testing.T) {
	for n, want := range map[int]uint64{0: 0, 1: 1, 1000: 1001, 100000: 99565} {
		assert.Equal(t, want, filled(0, n).Count())
	}
}

func TestFullRegistersGiveTheLargestCount(t *testing.T) {
	full := (*ranks)(slices.Repeat([]uint8{maxRank}, registers))
	s := Sketch{dense: full.packInto(new(dense))}
	assert.EqualValues(t, int64(math.MaxInt64), s.CacheCount())
}

func TestCacheFollowsWrites(t *testing.T) {
	for _, n := range []int{10, 5000} {
		s := filled(0, n)
		before := s.CacheCount()
		assert.False(t, s.AddString("0"))
		assert.True(t, s.cached)
		s.Merge(filled(n, 2*n))
		assert.Greater(t, s.CacheCount(), before)
		for i := byte(0); !s.Add([]byte{'x', i}); i++ {
			assert.True(t, s.cached)
		}
		assert.False(t, s.cached)
	}
}

func TestUnmarshalDropsAWrongCachedCount(t *testing.T) {
	s := filled(0, 5)
	s.count, s.cached = 99, true
	require.ErrorIs(t, s.check(), ErrCorrupt)
	require.NoError(t, s.UnmarshalBinary(marshal(s)))
	assert.EqualValues(t, 5, s.Count())
}

func TestCopiesShareNothing(t *testing.T) {
	for _, n := range []int{0, 10, 5000} {
		s := filled(0, n)
		data := marshal(s)
		var decoded, merged Sketch
		require.NoError(t, decoded.UnmarshalBinary(data))
		merged.Merge(s)
		for _, c := range []*Sketch{s.Clone(), &decoded, &merged} {
			assert.Equal(t, s.Count(), c.Count())
			c.Merge(filled(-100, 0))
		}
		assert.Equal(t, marshal(filled(0, n)), data)
		assert.Equal(t, data, marshal(s))
	}
}

func TestClearKeepsTheLimit(t *testing.T) {
	s := filled(0, 5000)
	s.SetSparseLimit(-1)
	s.Clear()
	assert.Equal(t, Empty(), marshal(s))
	s.AddString("a")
	assert.True(t, s.Dense())
}

func TestSizeIsTheHeap(t *testing.T) {
	assert.Equal(t, 12<<10, filled(0, 2000).Size())
	for _, n := range []int{300, 2000} {
		sketches := make([]Sketch, 150000/n)
		before, size := heaptest.Live(), 0
		for i := range sketches {
			sketches[i] = *filled(i, i+n)
			size += sketches[i].Size()
		}
		assert.InEpsilon(t, heaptest.Live()-before, size, 0.03)
		runtime.KeepAlive(sketches)
	}
}

func TestReadersShare(t *testing.T) {
	for _, n := range []int{0, 100, 5000} {
		s := filled(0, n)
		b, want := marshal(s), s.Clone().Count()
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				var sum Sketch
				sum.Merge(s)
				one, _, _ := b.Count()
				two, _ := CountUnion(b, marshal(s))
				assert.Equal(t, slices.Repeat([]uint64{want}, 5), []uint64{s.Count(), s.CountUnion(s), sum.Count(), one, two})
			})
		}
		wg.Wait()
	}
}

package bitmap

import (
	"bytes"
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

// dirty returns a copy of b whose spare capacity holds ones.
func dirty(b []byte, spare int) Bitmap {
	return append(slices.Clone(b), bytes.Repeat([]byte{0xff}, spare)...)[:len(b)]
}

func TestSetGrowsInPlaceOverDirtyCapacity(t *testing.T) {
	b := dirty([]byte{0x41}, 8)
	array := &b[0]
	was, err := b.Set(26, true)
	require.NoError(t, err)
	assert.False(t, was)
	assert.Equal(t, Bitmap{0x41, 0, 0, 0x20}, b)
	assert.Same(t, array, &b[0])
}

func TestOffsetsOutOfRange(t *testing.T) {
	for _, offset := range []int64{-1, math.MinInt64, MaxOffset + 1, math.MaxInt64} {
		b := Bitmap{0xff}
		_, err := b.Set(offset, true)
		assert.ErrorIs(t, err, ErrOffset)
		assert.Equal(t, Bitmap{0xff}, b)
		assert.False(t, b.Get(offset))
	}
	n, err := BytesNeeded(MaxOffset)
	require.NoError(t, err)
	assert.Equal(t, 512<<20, n)
}

func TestAgainstBools(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for round := range 200 {
			b, model := dirty(nil, round), make([]bool, 0, 8192)
			reach := 1 + rng.IntN(1<<(round%14))
			for range rng.IntN(4 << (round % 9)) {
				at, bit := rng.IntN(reach), rng.IntN(16) > 0
				model = model[:max(len(model), at/8*8+8)]
				was, err := b.Set(int64(at), bit)
				require.NoError(t, err)
				require.Equal(t, model[at], was)
				model[at] = bit
			}
			require.EqualValues(t, len(model), b.Len())

			var set []int64
			next := map[bool]int64{true: -1, false: b.Len()}
			for at := b.Len() - 1; at >= 0; at-- {
				if next[model[at]] = at; model[at] {
					set = append(set, at)
				}
				if b.Get(at) != model[at] || b.Next(true, at) != next[true] || b.Next(false, at) != next[false] {
					require.Failf(t, "wrong bit", "at %d of %x", at, b)
				}
			}
			slices.Reverse(set)
			require.Equal(t, set, slices.Collect(b.All()))
			require.EqualValues(t, len(set), b.Count())
		}
	})
}

func TestNextOutsideTheBitmap(t *testing.T) {
	b := Bitmap{0x7f}
	assert.EqualValues(t, 1, b.Next(true, math.MinInt64))
	assert.EqualValues(t, -1, b.Next(true, math.MaxInt64))
	assert.EqualValues(t, 100, b.Next(false, 100))
	assert.EqualValues(t, 0, Bitmap(nil).Next(false, 0))
}

func TestAllStopsAndAllowsClearing(t *testing.T) {
	b := Bitmap{0xff, 0xff}
	for at := range b.All() {
		if at == 10 {
			break
		}
		_, _ = b.Set(at, false)
	}
	assert.Equal(t, Bitmap{0, 0x3f}, b)
}

func TestClone(t *testing.T) {
	b := Bitmap{1}
	b.Clone()[0] = 2
	assert.Equal(t, Bitmap{1}, b)
}

func TestSizeIsTheHeap(t *testing.T) {
	bitmaps := make([]Bitmap, 300)
	before, size := heaptest.Live(), 0
	for i := range bitmaps {
		for _, at := range []int{i * 10, i * 1000} {
			_, _ = bitmaps[i].Set(int64(at), true)
		}
		size += bitmaps[i].Size()
	}
	assert.InEpsilon(t, heaptest.Live()-before, size, 0.01)
	runtime.KeepAlive(bitmaps)
}

func TestReadersShare(t *testing.T) {
	b := Bitmap(random(1, 5000))
	want := b.Count()
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			same, err := Combine(nil, One, b, nil, nil)
			assert.NoError(t, err)
			assert.Equal(t, want, same.CountRange(Range{Open: true}))
			assert.Len(t, slices.Collect(b.All()), int(want))
		})
	}
	wg.Wait()
}

package bloom

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func mustScalable(t testing.TB, o Options) *Scalable {
	s, err := NewScalable(o)
	require.NoError(t, err)
	return s
}

func TestBadOptions(t *testing.T) {
	for _, c := range []struct {
		options Options
		want    error
	}{
		{Options{Capacity: -1}, ErrInvalid},
		{Options{Rate: 1}, ErrInvalid},
		{Options{Rate: 1e-300}, ErrInvalid},
		{Options{Rate: math.NaN()}, ErrInvalid},
		{Options{Expansion: -1}, ErrInvalid},
		{Options{Expansion: 32769}, ErrInvalid},
		{Options{Capacity: 1e18}, ErrTooLarge},
		{Options{Capacity: math.MaxInt64, Rate: 0.99}, ErrTooLarge},
	} {
		_, err := NewScalable(c.options)
		assert.ErrorIs(t, err, c.want, "%+v", c.options)
		_, err = c.options.SizeAfter(1)
		assert.ErrorIs(t, err, c.want, "%+v", c.options)
	}
}

func TestLayersGrowByTheExpansion(t *testing.T) {
	s := mustScalable(t, Options{Capacity: 10, Rate: 1e-9, Expansion: 3})
	for _, step := range []struct{ keys, layers, capacity int }{{0, 1, 10}, {10, 1, 10}, {11, 2, 40}, {40, 2, 40}, {41, 3, 130}} {
		_, err := s.AddBatch(nil, slices.Repeat(keys("k", step.keys), 2))
		require.NoError(t, err)
		assert.Equal(t, []int{step.keys, step.layers, step.capacity}, []int{s.Len(), s.Layers(), int(s.Cap())})
	}
}

func TestFull(t *testing.T) {
	for room, o := range map[int]Options{
		70: {Capacity: 70, Rate: 1e-9, NonScaling: true},
		1:  {Capacity: 1, Rate: minRate, NonScaling: true},
	} {
		s := mustScalable(t, o)
		added, err := s.AddBatch(nil, keys("k", room+5))
		require.ErrorIs(t, err, ErrFull)
		assert.Len(t, added, room)
		assert.Equal(t, room, s.Len())
		assert.EqualValues(t, s.Size(), s.SizeAfter(math.MaxInt))
		assert.False(t, s.Contains([]byte("k"+strconv.Itoa(room))))
		again, err := s.Add([]byte("k0"))
		assert.NoError(t, err, "a known key needs no room")
		assert.False(t, again)
		assert.NoError(t, s.check())
	}
}

func TestLayersDoubleOnceThereAreMany(t *testing.T) {
	s := mustScalable(t, Options{Capacity: 1, Rate: minRate, Expansion: 1})
	_, err := s.AddBatch(nil, keys("k", steadyLayers+2+4+8))
	require.NoError(t, err)
	assert.Equal(t, steadyLayers+3, s.Layers())
	assert.NoError(t, s.check())
}

func TestNoLayerPassesTheLimit(t *testing.T) {
	o := Options{Capacity: 1e6, Rate: 0.01, Expansion: maxExpansion}
	p, err := o.planLayer(1, o.Capacity)
	require.NoError(t, err)
	assert.LessOrEqual(t, p.words, maxWords)
	assert.Greater(t, p.words, maxWords/3)
}

func TestScalableModel(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 0))
		o := Options{Capacity: r.Int64N(200), Rate: layoutRates[r.IntN(len(layoutRates))], Expansion: r.IntN(4)}
		single, batched, seen, count := mustScalable(t, o), mustScalable(t, o), map[string]bool{}, 0
		first, err := o.SizeAfter(0)
		require.NoError(t, err)
		require.EqualValues(t, first, single.Size())
		for range 12 {
			batch := make([]string, r.IntN(150))
			for i := range batch {
				batch[i] = strconv.Itoa(r.IntN(1500))
			}
			found, most := batched.ContainsBatch(nil, batch), batched.SizeAfter(len(batch))
			for i, key := range batch {
				require.True(t, found[i] == single.ContainsString(key) && (found[i] || !seen[key]), "seed %d", seed)
			}
			added, err := batched.AddBatch(nil, batch)
			require.NoError(t, err)
			require.LessOrEqual(t, int64(batched.Size()), most, "seed %d", seed)
			for i, key := range batch {
				had, most := single.ContainsString(key), single.SizeAfter(1)
				isNew, err := single.AddString(key)
				require.True(t, err == nil && isNew != had && isNew == added[i], "seed %d", seed)
				if seen[key] = true; isNew {
					count++
					require.Equal(t, most, int64(single.Size()), "seed %d", seed)
				}
			}
			require.Equal(t, single, batched.Clone(), "seed %d", seed)
			require.Equal(t, count, single.Len(), "seed %d", seed)
			require.NoError(t, single.check(), "seed %d", seed)
		}
	}
}

func TestClearKeepsTheOptions(t *testing.T) {
	s := mustScalable(t, Options{Capacity: 10, Rate: 0.4})
	fresh, options := s.Clone(), s.Options()
	_, _ = s.AddBatch(nil, keys("old", 100))
	s.Clear()
	assert.Equal(t, []any{0, 0, options, false}, []any{s.Len(), s.Size(), s.Options(), s.ContainsString("old1")})
	for _, filter := range []*Scalable{s, fresh} {
		_, _ = filter.AddBatch(nil, keys("new", 100))
	}
	assert.Equal(t, fresh, s)
}

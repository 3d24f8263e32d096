package countmin

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/sealed"
	"github.com/inred-go/inred/test/heaptest"
	"github.com/inred-go/inred/test/sketchtest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestEstimatesKeepTheirBound(t *testing.T) {
	for seed, skew := range []float64{0, 1, 1.5} {
		stream, counts := sketchtest.Zipf(uint64(seed), 60_000, 20_000, skew)
		for _, p := range [][2]float64{{0.001, 0.01}, {0.01, 0.25}, {2.0 / 1024, 0.001}} {
			s := must(New(must(OptionsFor(p[0], p[1]))))
			for _, item := range stream {
				s.Add(item)
			}
			under, over := 0, 0
			for item, n := range counts {
				if got := s.Count(item); got < n {
					under++
				} else if got > n+s.Bound() {
					over++
				}
			}
			assert.LessOrEqual(t, float64(s.Bound()), p[0]*float64(len(stream)))
			assert.Zero(t, under)
			assert.LessOrEqual(t, float64(over), p[1]*float64(len(counts)), "skew %v, %v", skew, p)
		}
	}
}

// One item fills a counter in each row, and another meets it in all d rows once
// in width^d. Rows that were related would meet more often.
func TestRowsAreIndependent(t *testing.T) {
	for depth := 1; depth <= 4; depth++ {
		s, met := must(New(Options{4, depth})), 0
		s.Add("heavy")
		const tries = 1 << 17
		for i := range tries {
			met += int(s.Count(strconv.Itoa(i)))
		}
		assert.InEpsilon(t, tries>>(2*depth), met, 0.15)
	}
}

func TestEdges(t *testing.T) {
	var s Sketch
	assert.Equal(t, must(OptionsFor(0.001, 0.01)), s.Options())
	assert.Zero(t, s.Count("")+s.Total()+s.Bound()+uint64(s.Size()))
	assert.Equal(t, []uint64{1, 4, 4, 4}, []uint64{s.Add(""), s.AddBytes(nil, 3), s.AddN("", 0), s.CountBytes(nil)})
	assert.Zero(t, new(Sketch).Count(""), "zero values share nothing")
	assert.Equal(t, uint64(MaxTotal), s.AddN("", math.MaxUint64))
	require.NoError(t, s.state.check())

	clone := s.Clone()
	s.Clear()
	assert.Equal(t, []uint64{0, MaxTotal}, []uint64{s.Count(""), clone.Count("")})
	assert.Zero(t, testing.AllocsPerRun(10, func() { s.AddBytes([]byte("a"), s.CountBytes([]byte("b"))) }))

	before := heaptest.Live()
	large := must(New(Options{50_000, 3}))
	assert.InEpsilon(t, heaptest.Live()-before, large.Size(), 0.02)
}

func TestOptionsAreChecked(t *testing.T) {
	for o, want := range map[Options]error{
		{-1, 1}: ErrInvalid, {1, -1}: ErrInvalid, {1, 1}: nil,
		{math.MaxInt, math.MaxInt}: ErrTooLarge, {MaxCounters, 2}: ErrTooLarge, {1, MaxDepth + 1}: ErrTooLarge,
	} {
		_, err := New(o)
		require.ErrorIs(t, err, want, "%v", o)
		_, err = o.Size()
		require.ErrorIs(t, err, want, "%v", o)
	}
	for _, bad := range []float64{-1, 0, 1, 2, math.NaN(), math.Inf(1)} {
		_, err := OptionsFor(bad, 0.5)
		require.ErrorIs(t, err, ErrInvalid)
		_, err = OptionsFor(0.5, bad)
		require.ErrorIs(t, err, ErrInvalid)
	}
	_, err := OptionsFor(math.SmallestNonzeroFloat64, 0.5)
	require.ErrorIs(t, err, ErrTooLarge)
	for probability, depth := range map[float64]int{math.Nextafter(1, 0): 1, 0.5: 1, 0.49: 2, 0.25: 2, math.SmallestNonzeroFloat64: MaxDepth} {
		assert.Equal(t, Options{3, depth}, must(New(must(OptionsFor(0.99, probability)))).Options())
	}
}

func churn(r *rand.Rand, s *Sketch, adds int) {
	for range adds {
		s.AddN(strconv.Itoa(r.IntN(300)), r.Uint64N(5))
	}
}

func filled(seeds ...uint64) *Sketch {
	s := must(New(Options{9, 3}))
	for _, seed := range seeds {
		churn(rand.New(rand.NewPCG(seed, 2)), s, 200)
	}
	return s
}

func TestAMergeCountsBothStreams(t *testing.T) {
	s, o := filled(1), Options{9, 3}
	require.NoError(t, s.Merge(filled(2)))
	require.NoError(t, s.Merge(s))
	assert.Equal(t, filled(1, 1, 2, 2).state, s.state)
	assert.Equal(t, filled(2, 2).state, must(Sum(o, Term{filled(1), -2}, Term{s, 1}, Term{filled(3), 0})).state)
	assert.Equal(t, filled().state, must(Sum(o)).state)

	require.ErrorIs(t, s.Merge(new(Sketch)), ErrMismatch)
	for _, weight := range []int64{-3, math.MinInt64, math.MaxInt64, math.MaxInt64 / int64(filled(1).Total())} {
		_, err := Sum(o, Term{s, 1}, Term{filled(1), 0}, Term{filled(1), weight}, Term{filled(2), min(weight, 0)})
		require.ErrorIs(t, err, ErrOverflow, weight)
	}
	assert.Equal(t, filled(1, 1, 2, 2).state, s.state)
}

// The fixture also holds the hash to its results, which stored sketches depend on.
func TestForms(t *testing.T) { sketchtest.Forms(t, filled(1), "testdata/v1.bin", ErrCorrupt) }

func TestBrokenInvariantsAreRefused(t *testing.T) {
	for _, broken := range []state{
		{Options: Options{0, 1}},
		{Options: Options{2, 1}, counters: []uint64{0}},
		{Options: Options{1, 2}, total: 1, counters: []uint64{1, 0}},
		{Options: Options{2, 1}, total: 1, counters: []uint64{2, math.MaxUint64}},
		{Options: Options{1, 1}, total: 1 << 63, counters: []uint64{1 << 63}},
	} {
		data := sealed.End(sealed.AppendWords(appendHeader(nil, broken.Options, broken.total), broken.counters), 0)
		assert.ErrorContains(t, new(Sketch).UnmarshalBinary(data), "invariant")
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	sketchtest.Fuzz(f, ErrCorrupt, func(t *testing.T, s *Sketch) {
		churn(rand.New(rand.NewPCG(1, 2)), s, 5)
		require.NoError(t, s.state.check())
	}, filled(1), must(New(Options{1, 1})))
}

func TestCheckpoints(t *testing.T) {
	for _, o := range []Options{{9, 3}, {5001, 2}} {
		s := must(New(o))
		sketchtest.Checkpoints(t, s, s.Checkpoint, func(r *rand.Rand) {
			churn(r, s, r.IntN(30))
			if r.IntN(30) == 0 {
				require.NoError(t, s.Merge(s))
			}
		})
	}
}

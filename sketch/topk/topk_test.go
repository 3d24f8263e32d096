package topk

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/test/heaptest"
	"github.com/inred-go/inred/test/sketchtest"
)

func sketch(o Options) *Sketch {
	s, err := New(o)
	if err != nil {
		panic(err)
	}
	return s
}

func TestFindsTheTrueTop(t *testing.T) {
	for seed, skew := range []float64{0.8, 1, 1.3} {
		stream, counts := sketchtest.Zipf(uint64(seed), 300_000, 50_000, skew)
		for _, weight := range []uint64{1, 1500} {
			s := sketch(Options{K: 100})
			for _, item := range stream {
				s.AddN(item, weight)
			}
			found, least := 0, sketchtest.Kth(counts, 100)
			for item, n := range s.All() {
				require.LessOrEqual(t, n, counts[item]*weight)
				if counts[item] >= least {
					found++
				}
			}
			assert.GreaterOrEqual(t, found, 99, "skew %v, weight %d", skew, weight)
			assert.Equal(t, weight*uint64(len(stream)), s.Total())
		}
	}
}

func TestANewTrendGetsPastOldItems(t *testing.T) {
	s := sketch(Options{K: 3, Width: 8})
	for i := range 100 { // every bucket is far too high to decay
		s.AddN(strconv.Itoa(i), 1000)
	}
	for _, item := range []string{"a", "b", "c"} {
		s.AddN(item, 100_000)
	}
	for range 150_000 {
		s.Add("new")
	}
	assert.Equal(t, "new", s.List()[0].Name)
}

// With buckets to spare nothing is lost, so the counts are exact.
func TestAgreesWithAMap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, k := range []int{1, 2, 7, 16} {
		s, counts, top := sketch(Options{K: k, Width: 1000, Depth: 4}), map[string]uint64{}, map[string]bool{}
		for range 2000 {
			item, n := strings.Repeat("x", r.IntN(40)), r.Uint64N(4)
			counts[item] += n
			expelled, ok := s.AddN(item, n)
			if ok {
				require.True(t, top[expelled] && counts[expelled] <= counts[item])
				delete(top, expelled)
			}
			if s.Contains(item) {
				top[item] = true
			}
			require.Equal(t, counts[item], s.Count(item))
			require.Len(t, top, s.Len())
			require.NoError(t, s.state.check())
		}
		for i, item := range s.List() {
			require.True(t, top[item.Name])
			require.Equal(t, sketchtest.Kth(counts, i+1), item.Count)
		}
	}
}

func TestEdges(t *testing.T) {
	var s Sketch
	assert.Equal(t, Options{10, 256, 2, 0.9}, s.Options())
	assert.Zero(t, s.Len()+s.Size()+len(s.List())+int(s.Count("")))
	assert.False(t, s.Contains(""))

	buffer := []byte("kept")
	s.Add(view.String(buffer))
	buffer[0] = 'w'
	s.AddN("", math.MaxUint64)
	s.AddN("", math.MaxUint64)
	assert.Equal(t, []Item{{"", MaxCount}, {"kept", 1}}, s.List())
	assert.Equal(t, uint64(math.MaxUint64), s.Total())
	assert.Zero(t, new(Sketch).Len(), "zero values share nothing")

	clone := s.Clone()
	for range s.All() {
		s.Clear()
	}
	assert.Equal(t, []int{0, 2}, []int{s.Len(), clone.Len()})
	assert.Zero(t, testing.AllocsPerRun(10, func() { clone.Add("kept") }))
}

func TestOptionsAreChecked(t *testing.T) {
	for want, all := range map[error][]Options{
		ErrInvalid:  {{K: -1}, {Width: -1}, {Depth: -1}, {Decay: -1}, {Decay: 1.01}, {Decay: math.NaN()}, {Decay: math.Inf(1)}},
		ErrTooLarge: {{K: math.MaxInt}, {K: MaxK + 1}, {Depth: 65}, {Width: math.MaxInt}, {Width: MaxBuckets, Depth: 2}},
		nil:         {{1, 1, 1, 1}, {1, 1, 64, 1e-300}},
	} {
		for _, o := range all {
			s, err := New(o)
			require.ErrorIs(t, err, want, "%+v", o)
			_, err = o.Size()
			require.ErrorIs(t, err, want, "%+v", o)
			if err == nil {
				s.Add("a")
				s.AddN("b", 5)
				assert.Equal(t, []Item{{"b", 5}}, s.List())
			}
		}
	}
}

func TestSizeIsTheHeap(t *testing.T) {
	before := heaptest.Live()
	s := sketch(Options{K: 3000})
	for i := range 20_000 {
		s.Add(fmt.Sprintf("%0*d", 20+i%90, i))
	}
	assert.InEpsilon(t, heaptest.Live()-before, s.Size(), 0.02)
}

func churn(r *rand.Rand, s *Sketch, adds int) *Sketch {
	for range adds {
		s.AddN("\xff"+strconv.Itoa(r.IntN(1+r.IntN(300))), 1+uint64(r.IntN(2)*r.IntN(5)))
	}
	return s
}

func fixture() *Sketch {
	return churn(rand.New(rand.NewPCG(1, 2)), sketch(Options{5, 8, 3, 0.9}), 1000)
}

// The fixture also holds adds to their results, which a log's replay depends on.
func TestForms(t *testing.T) { sketchtest.Forms(t, fixture(), "testdata/v1.bin", ErrCorrupt) }

func TestADecodedSketchGoesOnTheSame(t *testing.T) {
	s, read := fixture(), new(Sketch)
	require.NoError(t, read.UnmarshalBinary(sketchtest.Bytes(s)))
	churn(rand.New(rand.NewPCG(3, 4)), s, 5000)
	churn(rand.New(rand.NewPCG(3, 4)), read, 5000)
	assert.Equal(t, sketchtest.Bytes(s), sketchtest.Bytes(read))
}

func TestBrokenInvariantsAreRefused(t *testing.T) {
	s := sketch(Options{2, 1, 1, 0.5})
	s.AddN("aa", 0x77)
	s.AddN("bb", 3)
	for _, c := range []struct{ old, broken, want string }{
		{"bb", "aa", "invariant 3"},
		{"\x77\x00\x00\x00\x00\x00", "\x77\x00\x00\x00\x00\x01", "invariant 2"},
		{"\x77", "\x00", "counts zero"},
		{"ITK\x01\x02", "ITK\x01\x01", "left over"},
		{"ITK\x01\x02\x00\x00\x00", "ITK\x01\x02\x00\x00\x01", "too large"},
	} {
		data := bytes.Replace(sketchtest.Bytes(s), []byte(c.old), []byte(c.broken), 1)
		assert.ErrorContains(t, new(Sketch).UnmarshalBinary(sketchtest.Reseal(data)), c.want)
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	sketchtest.Fuzz(f, ErrCorrupt, func(t *testing.T, s *Sketch) {
		require.NoError(t, churn(rand.New(rand.NewPCG(1, 2)), s, 50).state.check())
	}, fixture(), sketch(Options{1, 1, 1, 1}))
}

func TestCheckpoints(t *testing.T) {
	for _, o := range []Options{{K: 20, Width: 9}, {K: 200, Width: 5001}} {
		s := sketch(o)
		sketchtest.Checkpoints(t, s, s.Checkpoint, func(r *rand.Rand) {
			require.NoError(t, s.state.check())
			churn(r, s, r.IntN(30))
		})
	}
}

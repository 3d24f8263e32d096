package tdigest

import (
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/sealed"
	"github.com/inred-go/inred/test/heaptest"
	"github.com/inred-go/inred/test/sketchtest"
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func of(values ...float64) *Digest {
	d := new(Digest)
	for _, v := range values {
		must(d.Add(v))
	}
	return d
}

// scattered returns values that are the same on every processor.
func scattered(seed uint64, n int) []float64 {
	r, values := rand.NewPCG(seed, 0), make([]float64, n)
	for i := range values {
		values[i] = 1e6 / float64(1+r.Uint64()>>44)
	}
	return values
}

func mapped[A, R any](fn func(A) R, args ...A) (results []R) {
	for _, a := range args {
		results = append(results, fn(a))
	}
	return results
}

func TestSmallDigestsAreExact(t *testing.T) {
	for n := 1; n <= 70; n++ {
		values := scattered(uint64(n), n)
		d := of(values...)
		slices.Sort(values)
		for i, v := range values {
			rank := int64(i)
			require.Equal(t, []float64{v, v}, []float64{d.ByRank(rank), d.ByRevRank(int64(n) - 1 - rank)})
			require.Equal(t, []int64{rank, int64(n) - 1 - rank}, []int64{d.Rank(v), d.RevRank(v)})
		}
	}
}

func TestAnswersAtTheEdges(t *testing.T) {
	d := of(10, 20, 30, 40, 50, 60, 70, 80, 90, 100)
	assert.Equal(t, []float64{10, 20, 30, 100}, mapped(d.Quantile, 0, 0.1, 0.2, 1))
	assert.Equal(t, []float64{0, 0.05, 0.1, 0.65, 0.95, 1, 1}, mapped(d.CDF, 9, 10, 15, 70, 100, 101, math.Inf(1)))
	assert.Equal(t, []int64{-1, 10, -2}, mapped(d.Rank, 9, 101, math.NaN()))
	assert.Equal(t, []int64{10, -1, -2}, mapped(d.RevRank, 9, 101, math.NaN()))
	assert.Equal(t, []float64{math.Inf(1), math.Inf(-1)}, []float64{d.ByRank(10), d.ByRevRank(math.MaxInt64)})
	assert.Equal(t, []float64{40, 55, 55}, []float64{d.TrimmedMean(0.1, 0.6), d.TrimmedMean(0, 1), d.TrimmedMean(0.05, 0.95)})

	ties := of(1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5, 5)
	assert.Equal(t, []int64{0, 2, 4, 8, 12}, mapped(ties.Rank, 1, 2, 3, 4, 5))
	assert.Equal(t, []int64{14, 13, 10, 7, 2}, mapped(ties.RevRank, 1, 2, 3, 4, 5))

	var empty Digest
	for i, x := range []float64{
		empty.Min(), empty.Max(), empty.CDF(1), empty.ByRank(0), empty.TrimmedMean(0, 1),
		d.Quantile(-0.1), d.Quantile(1.1), d.Quantile(math.NaN()), d.CDF(math.NaN()), d.ByRank(-1), d.TrimmedMean(0.5, 0.5),
	} {
		assert.True(t, math.IsNaN(x), i)
	}
	assert.EqualValues(t, -2, empty.Rank(1))
}

func TestRefusals(t *testing.T) {
	for _, compression := range []int{-1, 0, MaxCompression + 1} {
		_, err := New(compression)
		assert.ErrorIs(t, err, ErrInvalid)
	}
	d := of(1, math.Copysign(0, -1))
	assert.False(t, math.Signbit(d.Min()))
	for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		assert.ErrorIs(t, d.Add(v), ErrNotFinite)
	}
	for d.Len() < MaxLen {
		require.NoError(t, d.Merge(d))
	}
	before := sketchtest.Bytes(d)
	assert.ErrorIs(t, d.Merge(of(1)), ErrOverflow)
	assert.Equal(t, before, sketchtest.Bytes(d))
	for range d.bufferLen() {
		require.NoError(t, d.Add(0.5))
	}
	assert.ErrorIs(t, d.Add(0.5), ErrOverflow)
	assert.Equal(t, []float64{0, 1}, mapped(d.Quantile, 0, 1))
	assert.NoError(t, new(Digest).UnmarshalBinary(sketchtest.Bytes(d)))
}

// requireSound holds d's answers to what must be true of any digest.
func requireSound(t *testing.T, d *Digest) {
	require.NoError(t, d.check())
	if d.Len() == 0 {
		return
	}
	values := mapped(d.Quantile, 0, 0.001, 0.1, 0.3, 0.5, 0.7, 0.9, 0.999, 1)
	shares := mapped(d.CDF, values...)
	require.True(t, slices.IsSorted(values) && finite(values[0]) && finite(values[len(values)-1]), values)
	require.True(t, slices.IsSorted(shares) && shares[0] >= 0 && shares[len(shares)-1] <= 1, shares)
	require.True(t, finite(d.TrimmedMean(0, 1)))
	var weight int64
	for c := range d.All() {
		weight += c.Weight
	}
	require.Equal(t, d.Len(), weight)
}

func FuzzDigest(f *testing.F) {
	edges := []float64{0, 1, -1, math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64, 1e300, 0.1}
	for seed := range uint64(8) {
		ops := make([]byte, 400)
		_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(ops)
		f.Add(uint8(seed), ops)
	}
	f.Fuzz(func(t *testing.T, compression uint8, ops []byte) {
		// Only asked is queried, copied and reloaded, which must change nothing.
		asked, _ := New(1 + int(compression))
		quiet, _ := New(1 + int(compression))
		kept, keptBytes := new(Digest), sketchtest.Bytes(new(Digest))
		for i, op := range ops {
			switch op & 31 {
			case 0:
				requireSound(t, asked)
			case 1:
				require.Equal(t, keptBytes, sketchtest.Bytes(kept))
				kept, keptBytes = asked.Clone(), sketchtest.Bytes(asked)
			case 2:
				require.NoError(t, asked.UnmarshalBinary(sketchtest.Bytes(asked)))
			case 3:
				require.Equal(t, quiet.Merge(kept), asked.Merge(kept))
			case 4:
				_ = kept.Add(7)
				keptBytes = sketchtest.Bytes(kept)
			default:
				v := edges[op>>5] / float64(1+i%3)
				require.Equal(t, quiet.Add(v), asked.Add(v))
			}
		}
		requireSound(t, asked)
		require.Equal(t, sketchtest.Bytes(quiet), sketchtest.Bytes(asked))
	})
}

func TestReadersShareADigest(t *testing.T) {
	d := of(scattered(1, 1000)...)
	want := d.Clone().Quantile(0.99)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			assert.Equal(t, want, d.Quantile(0.99))
			assert.NoError(t, d.Clone().Add(1))
			assert.NoError(t, new(Digest).Merge(d))
		})
	}
	readers.Wait()
}

func TestClearForgetsAnswers(t *testing.T) {
	d := of(1)
	require.EqualValues(t, 1, d.Max())
	d.Clear()
	require.NoError(t, d.Add(2))
	assert.EqualValues(t, 2, d.Max())
}

func TestSizeFollowsTheHeap(t *testing.T) {
	for _, n := range []int{3, 100, 5000} {
		values, digests, size := scattered(1, n), make([]Digest, 300), 0
		predicted, before := digests[0].SizeAfter(n), heaptest.Live()
		for i := range digests {
			for _, v := range values {
				must(digests[i].Add(v))
			}
			digests[i].Max()
			size += digests[i].Size()
		}
		assert.InEpsilon(t, heaptest.Live()-before, size, 0.25, n)
		assert.GreaterOrEqual(t, predicted, digests[0].Size())
		runtime.KeepAlive(values)
	}
}

var update = flag.Bool("update", false, "write the fixture")

// The fixture pins the format, and the arithmetic on which a log's replay depends.
func TestFixture(t *testing.T) {
	const file = "testdata/v1.digest"
	d := of(scattered(1, 20_000)...)
	require.NoError(t, d.Merge(of(scattered(2, 5000)...)))
	for _, v := range scattered(3, 650) {
		require.NoError(t, d.Add(v))
	}
	if *update {
		require.NoError(t, os.WriteFile(file, sketchtest.Bytes(d), 0o644))
	}
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, data, sketchtest.Bytes(d))
	var read Digest
	require.NoError(t, read.UnmarshalBinary(data))
	assert.Equal(t, d.Info(), read.Info())
	assert.Equal(t, d.Quantile(0.99), read.Quantile(0.99))
}

func TestDamageIsRefused(t *testing.T) {
	d := of(1, 2)
	data := sketchtest.Bytes(d)
	sketchtest.RefusesDamage(t, d, data, ErrCorrupt)
	for text, why := range map[string]string{
		`{}`:                 "no compression",
		`[]`:                 "cannot unmarshal",
		`{"compression":-1}`: "invariant 1",
		`{"compression":1,"buffer":[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]}`:              "invariant 2",
		`{"compression":1,"centroids":[{"mean":2,"weight":1},{"mean":1,"weight":1}]}`: "invariant 3",
		`{"compression":1,"centroids":[{"mean":2}]}`:                                  "invariant 4",
		`{"compression":1,"centroids":[{"mean":2,"weight":2}]}`:                       "invariant 5",
	} {
		err := json.Unmarshal([]byte(text), d)
		assert.ErrorIs(t, err, ErrCorrupt)
		assert.ErrorContains(t, err, why)
	}
	assert.NoError(t, d.UnmarshalJSON([]byte("null")))
	assert.Equal(t, data, sketchtest.Bytes(d))
}

// FuzzUnmarshal takes its input as JSON, and as bytes to which it gives a right checksum.
func FuzzUnmarshal(f *testing.F) {
	small, _ := New(2)
	must(small.Merge(of(scattered(1, 50)...)))
	must(small.Add(3))
	for _, d := range []*Digest{of(), of(1, 2), small} {
		data := sketchtest.Bytes(d)
		text, _ := d.MarshalJSON()
		f.Add(data[:len(data)-8])
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var d, again Digest
		if d.UnmarshalBinary(sealed.End(slices.Clip(data), 0)) != nil && d.UnmarshalJSON(data) != nil {
			return
		}
		text, err := json.Marshal(&d)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &again))
		require.Equal(t, sketchtest.Bytes(&d), sketchtest.Bytes(&again))
		requireSound(t, &d)
		for i := range 40 {
			_ = d.Add(float64(i))
		}
		_ = d.Merge(&again)
		requireSound(t, &d)
	})
}

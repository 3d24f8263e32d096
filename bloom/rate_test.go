package bloom

import (
	"flag"
	"fmt"
	"math/bits"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var long = flag.Bool("long", false, "measure false positives on large filters, down to 1e-6")

var rates = []float64{0.5, 0.35, 0.25, 0.14, 0.1, 0.025, 0.02, 0.01, 1e-3, 1.3e-4, 1e-4, 1e-5, 1e-6}

// measure asks for enough strangers to expect hits false positives at rate.
func measure(contains func([]byte) bool, rate, hits float64) float64 {
	key, wrong, n := []byte("stranger:00000000"), 0, int(max(hits/rate, 20_000))
	for i := range n {
		if le.PutUint64(key[9:], uint64(i)); contains(key) {
			wrong++
		}
	}
	return float64(wrong) / float64(n)
}

// exactRate is the chance that a random hash finds all its bits set in f.
func exactRate(f *Filter) float64 {
	sum := 0.0
	for start := 0; start < len(f.words); start += int(f.width) {
		chance := 1.0
		for _, w := range f.words[start:][:f.width] {
			chance *= float64(bits.OnesCount64(w)) / 64
		}
		sum += chance
	}
	rate := 1.0
	for range f.rounds {
		rate *= sum * float64(f.width) / float64(len(f.words))
	}
	return rate
}

func TestFalsePositives(t *testing.T) {
	n, hits, lowest := 10_000, 300.0, 1e-3
	if *long {
		n, hits, lowest = 1_000_000, 200.0, 0
	}
	all := keys("user:", n)
	for _, rate := range rates {
		t.Run(fmt.Sprint(rate), func(t *testing.T) {
			hits := hits
			if *long && rate >= 1e-3 {
				hits = 30_000
			}
			f, grown := mustNew(t, n, rate), mustScalable(t, Options{Capacity: int64(n / 100), Rate: rate})
			f.AddBatch(nil, all)
			_, err := grown.AddBatch(nil, all)
			require.NoError(t, err)
			require.NotContains(t, f.ContainsBatch(grown.ContainsBatch(nil, all), all), false)
			sum := 0.0
			for _, l := range grown.layers {
				sum += exactRate(&l.Filter)
			}
			assert.LessOrEqual(t, exactRate(f), rate)
			assert.LessOrEqual(t, sum, rate)
			if rate < lowest {
				return
			}
			fixed, scaled := measure(f.Contains, rate, hits), measure(grown.Contains, rate, hits)
			t.Logf("fixed %.3g at %.2f bits a key, grown 100-fold %.3g", fixed, float64(f.Bits())/float64(n), scaled)
			assert.LessOrEqual(t, fixed, rate)
			assert.LessOrEqual(t, scaled, rate)
			assert.InEpsilon(t, exactRate(f), fixed, 0.3, "bits are not independent")
		})
	}
}

func TestSmallFiltersKeepTheRate(t *testing.T) {
	for _, rate := range rates {
		for capacity := 1; capacity < 3000; capacity += 1 + capacity/3 {
			all := keys(strconv.Itoa(capacity)+":", 2*capacity+20)
			f := mustNew(t, capacity, rate)
			f.AddBatch(nil, all[:capacity])
			assert.LessOrEqual(t, exactRate(f), rate, "capacity %d", capacity)

			s := mustScalable(t, Options{Capacity: int64(capacity), Rate: rate, NonScaling: true})
			_, err := s.AddBatch(nil, all)
			require.ErrorIs(t, err, ErrFull)
			assert.LessOrEqual(t, exactRate(&s.layers[0].Filter), rate, "capacity %d, not scaling", capacity)
		}
	}
}

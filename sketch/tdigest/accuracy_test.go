package tdigest

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var long = flag.Bool("long", false, "measure the error on longer streams")

// streams give value i of n.
var streams = map[string]func(r *rand.Rand, i, n int) float64{
	"uniform":    func(r *rand.Rand, _, _ int) float64 { return r.Float64() },
	"normal":     func(r *rand.Rand, _, _ int) float64 { return r.NormFloat64() },
	"lognormal":  func(r *rand.Rand, _, _ int) float64 { return math.Exp(2 * r.NormFloat64()) },
	"pareto":     func(r *rand.Rand, _, _ int) float64 { return 1 / (1 - r.Float64()) },
	"whole":      func(r *rand.Rand, _, _ int) float64 { return math.Floor(20 * r.ExpFloat64()) },
	"rising":     func(_ *rand.Rand, i, _ int) float64 { return float64(i) },
	"falling":    func(_ *rand.Rand, i, _ int) float64 { return -float64(i) },
	"drifting":   func(r *rand.Rand, i, n int) float64 { return r.ExpFloat64() * (1 + 9*float64(i)/float64(n)) },
	"recovering": func(r *rand.Rand, i, n int) float64 { return r.ExpFloat64() * (10 - 9*float64(i)/float64(n)) },
	"waves":      func(r *rand.Rand, i, _ int) float64 { return r.ExpFloat64() + 3*math.Sin(float64(i)/3000) },
	"two modes":  func(r *rand.Rand, _, _ int) float64 { return r.ExpFloat64() + 100*float64(oneIf(r.IntN(20) == 0)) },
}

// rankError returns how far from q the ranks of x are, as a share of all values.
func rankError(sorted []float64, q, x float64) float64 {
	n := float64(len(sorted))
	from := sort.SearchFloat64s(sorted, x)
	to := sort.SearchFloat64s(sorted, math.Nextafter(x, math.Inf(1)))
	return max(float64(from)/n-q, q-float64(to)/n, 0)
}

// mergings build one digest from some values.
var mergings = map[string]func(values []float64) *Digest{
	"direct": func(values []float64) *Digest { return of(values...) },
	"at once": func(values []float64) *Digest {
		d := new(Digest)
		must(d.Merge(parts(values)...))
		return d
	},
	"in turn": func(values []float64) *Digest {
		d := new(Digest)
		for _, part := range parts(values) {
			must(d.Merge(part))
		}
		return d
	},
	"in pairs": func(values []float64) *Digest {
		queue := parts(values)
		for ; len(queue) > 1; queue = append(queue[2:], queue[0]) {
			must(queue[0].Merge(queue[1]))
		}
		return queue[0]
	},
}

func parts(values []float64) (digests []*Digest) {
	for part := range slices.Chunk(values, len(values)/128) {
		digests = append(digests, of(part...))
	}
	return digests
}

func TestRankError(t *testing.T) {
	sizes := []int{3000, 50_000}
	if *long {
		sizes = append(sizes, 300_000, 2_000_000)
	}
	limits := map[float64]float64{0.001: 0.001, 0.01: 0.001, 0.5: 0.01, 0.99: 0.001, 0.999: 0.001}
	worst := map[float64]float64{}
	for name, stream := range streams {
		for _, n := range sizes {
			r, values := rand.New(rand.NewPCG(uint64(n), 1)), make([]float64, n)
			for i := range values {
				values[i] = stream(r, i, n)
			}
			sorted := slices.Sorted(slices.Values(values))
			for how, build := range mergings {
				d := build(values)
				require.NoError(t, d.check())
				require.Equal(t, []float64{sorted[0], sorted[n-1], float64(n)}, []float64{d.Min(), d.Max(), float64(d.Len())})
				assert.LessOrEqual(t, len(d.centroids), d.manyCentroids(), "%s, %d values, %s", name, n, how)
				for q, limit := range limits {
					e := rankError(sorted, q, d.Quantile(q))
					assert.Less(t, e, limit, "%s, %d values, %s, quantile %v", name, n, how, q)
					worst[q] = max(worst[q], e)
				}
			}
		}
	}
	t.Log("worst error by quantile:", worst)
}

// Centroids must not creep as a stream goes on. One this long is drawn twice, not kept.
func TestRankErrorOfEndlessStreams(t *testing.T) {
	if !*long {
		t.Skip("takes -long")
	}
	const n = 30_000_000
	for _, name := range []string{"lognormal", "pareto", "two modes"} {
		d, r := new(Digest), rand.New(rand.NewPCG(1, 1))
		for i := range n {
			must(d.Add(streams[name](r, i, n)))
		}
		quantiles, below := []float64{0.5, 0.99, 0.999}, [3]float64{}
		answers, r := mapped(d.Quantile, quantiles...), rand.New(rand.NewPCG(1, 1))
		for i := range n {
			v := streams[name](r, i, n)
			for j, x := range answers {
				below[j] += float64(oneIf(v < x)) / n
			}
		}
		t.Log(name, below)
		assert.InDeltaSlice(t, quantiles[1:], below[1:], 0.001, name)
	}
}

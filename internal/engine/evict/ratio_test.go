package evict

import (
	"flag"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/engine/evict/evicttest"
	"github.com/inred-go/inred/internal/format/trace"
)

var long = flag.Bool("long", false, "replay the large traces too")

// TestTraces replays the half of the traces that constants may be chosen on.
// The others are for BenchmarkHitRatio in bench/cache alone.
func TestTraces(t *testing.T) {
	// The better of otter 2.4 and LRU, with room for 1, 5, 25 and 50% of the keys.
	traces := []struct {
		name  string
		large bool
		rival [4]float64
	}{
		{"arc_oltp", true, [4]float64{44.6, 60.1, 73.3, 78.1}},
		{"cache2k_web12", false, [4]float64{42.2, 63.4, 77.7, 83.0}},
		{"lirs_loop", true, [4]float64{0, 0, 23.9, 49.6}},
		{"lirs_ps", false, [4]float64{13.1, 37.8, 62.6, 61.4}},
	}
	dir := filepath.Join("..", "..", "..", "..", "shared", "data", "traces")
	if found, _ := filepath.Glob(filepath.Join(dir, "*.gz")); len(found) == 0 {
		t.Skip("no traces in", dir)
	}
	var ours, theirs, runs float64
	for _, tc := range traces {
		if tc.large && !*long {
			continue
		}
		tr, err := trace.Open(filepath.Join(dir, tc.name+".txt.gz"))
		require.NoError(t, err)
		for i, percent := range []int{1, 5, 25, 50} {
			got := newCache(Default, len(tr.Keys)*percent/100).ratio(len(tr.Requests), func(i int) int { return int(tr.Requests[i]) })
			t.Logf("%-14s %2d%%: %.1f, rival %.1f", tc.name, percent, got, tc.rival[i])
			assert.Greater(t, got, tc.rival[i]-1.5, "%s at %d%%", tc.name, percent)
			ours, theirs, runs = ours+got, theirs+tc.rival[i], runs+1
		}
	}
	t.Logf("mean %.2f, rival %.2f", ours/runs, theirs/runs)
	assert.Greater(t, ours/runs, theirs/runs+1)
}

// Each workload has a known best, and the phases run on one cache, so that
// each starts with the worst state that another can leave.
func TestDefaultAdapts(t *testing.T) {
	for _, n := range []int{50, 400} {
		r := rand.New(rand.NewPCG(3, 4))
		// The policy draws at random, and one cache of 50 keys in 30 is slow to learn a loop.
		caches := []*cache{newCache(Default, n), newCache(Default, n), newCache(Default, n), newCache(Default, n), newCache(Default, n)}
		for phase, tc := range []struct {
			name  string
			key   func(i int) int
			least float64
		}{
			// One request in eight is for a new key, so LRU scores about 85.
			{"drifting", func(i int) int { return i/8 - int(r.ExpFloat64()*float64(n)/4) }, 80},
			{"loop of twice the bound, best 50", func(i int) int { return i % (2 * n) }, 40},
			{"hot set in a scan, best 50", func(i int) int { return i%2*(n+i) + (1-i%2)*r.IntN(n*3/4) }, 47},
			{"loop of four times the bound, best 25", func(i int) int { return i % (4 * n) }, 18},
			{"drifting again", func(i int) int { return i/8 - int(r.ExpFloat64()*float64(n)/4) }, 80},
			{"loop a third over the bound, best 75", func(i int) int { return i % (n * 4 / 3) }, 55},
			{"all fit", func(int) int { return r.IntN(n * 9 / 10) }, 99},
		} {
			const turns = 60
			var got []float64
			for _, c := range caches {
				c.ratio(turns*n, func(i int) int { return phase<<24 + tc.key(i) })
				got = append(got, c.ratio(turns*n, func(i int) int { return phase<<24 + tc.key(turns*n+i) }))
			}
			slices.Sort(got)
			assert.Greater(t, got[len(got)/2], tc.least, "%d keys, %s", n, tc.name)
		}
	}
}

func TestSmallHotKeysOutlastAScanOfLargeValues(t *testing.T) {
	for _, gap := range []int{10, 100} {
		assert.Greater(t, run(evicttest.LargeScan(20_000, gap, 1000)), 99.0, "gap %d", gap)
	}
}

func TestLargeValuesInUseDisplaceSmallIdleOnes(t *testing.T) {
	const room, size, values = 1 << 20, 50_000, 15
	c := newCache(Default, math.MaxInt)
	c.room = room
	c.ratio(20_000, func(i int) int { return values + i })
	r, hits := rand.New(rand.NewPCG(5, 6)), 0
	for i := range 4000 {
		if key := r.IntN(values); !c.get(key) {
			c.set(key, size)
		} else if i >= 3000 {
			hits++
		}
	}
	assert.Greater(t, hits, 950)
	assert.NoError(t, c.check())
}

func TestLargeValuesThatAreDeletedLeaveLittleBehind(t *testing.T) {
	c := newCache(Default, math.MaxInt)
	c.room = math.MaxInt
	for key := range 1000 {
		c.set(key, evicttest.SmallValue)
	}
	for key := 1000; key < 5000; key++ {
		c.remove(c.addSized(key, 10_000))
	}
	assert.InDelta(t, 2500, c.Policy.Size(), 2000)
	assert.NoError(t, c.check())
}

func TestKeysThatAreReadOnceLaterAreKept(t *testing.T) {
	for _, gap := range []int{10, 50} {
		assert.Greater(t, run(evicttest.ReadOnce(5600, gap, 1000)), 93.0, "gap %d", gap)
	}
}

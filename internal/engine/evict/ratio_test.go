package evict

import (
	"flag"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/format/trace"
)

var long = flag.Bool("long", false, "replay the large traces too")

func TestTraces(t *testing.T) {
	// The hit ratios of otter 2.4 with room for 5% and 25% of the keys.
	traces := []struct {
		name  string
		large bool
		otter [2]float64
	}{
		{"cache2k_web07", false, [2]float64{52.0, 62.6}},
		{"cache2k_web12", false, [2]float64{63.3, 76.9}},
		{"arc_oltp", true, [2]float64{58.5, 67.5}},
		{"scarab_recs", true, [2]float64{54.5, 67.1}},
		{"lirs_multi1", false, [2]float64{45.1, 59.8}},
		{"lirs_gli", false, [2]float64{6.3, 31.5}},
		{"lirs_loop", true, [2]float64{1.1, 23.3}},
		{"lirs_ps", false, [2]float64{38.8, 62.8}},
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
		for i, percent := range []int{5, 25} {
			got := newCache(Default, len(tr.Keys)*percent/100).ratio(len(tr.Requests), func(i int) int { return int(tr.Requests[i]) })
			t.Logf("%-14s %2d%%: %.1f, otter %.1f", tc.name, percent, got, tc.otter[i])
			assert.Greater(t, got, tc.otter[i]-3, "%s at %d%%", tc.name, percent)
			ours, theirs, runs = ours+got, theirs+tc.otter[i], runs+1
		}
	}
	t.Logf("mean %.2f, otter %.2f", ours/runs, theirs/runs)
	assert.Greater(t, ours/runs, theirs/runs+1)
}

// Each workload has a known best, and the phases run on one cache, so that
// each starts with the worst state that another can leave.
func TestDefaultAdapts(t *testing.T) {
	for _, n := range []int{50, 400} {
		r := rand.New(rand.NewPCG(3, 4))
		c := newCache(Default, n)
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
			{"all fit", func(int) int { return r.IntN(n * 9 / 10) }, 99},
		} {
			const turns = 60
			c.ratio(turns*n, func(i int) int { return phase<<24 + tc.key(i) })
			got := c.ratio(turns*n, func(i int) int { return phase<<24 + tc.key(turns*n+i) })
			assert.Greater(t, got, tc.least, "%d keys, %s", n, tc.name)
		}
	}
}

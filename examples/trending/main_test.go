package main

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/examples/internal/demo/demotest"
)

func TestAgreesWithExactCounts(t *testing.T) {
	s := demotest.Store(t)
	require.NoError(t, run(s))
	counts, latencies := map[string]int64{}, []time.Duration{}
	require.NoError(t, traffic(1, func(item string, took time.Duration) error {
		counts[item]++
		latencies = append(latencies, took)
		return nil
	}))
	slices.Sort(latencies)

	first, second := minute{counts: "counts:0"}, minute{"top:1", "counts:1", "latency:1"}
	trends := demotest.Must(second.trending(s, first, 3))
	for i, item := range []string{"dragon egg", "item-0", "item-1"} {
		assert.Equal(t, item, trends[i].item)
		assert.InEpsilon(t, counts[item], trends[i].now, 0.01)
	}
	assert.LessOrEqual(t, trends[0].before, int64(20))
	assert.InEpsilon(t, latencies[len(latencies)*99/100], demotest.Must(second.p99(s)), 0.02)
	assert.Positive(t, demotest.Must(s.TTL(second.top)))
}

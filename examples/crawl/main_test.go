package main

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/examples/internal/demo/demotest"
)

func TestRun(t *testing.T) {
	s := demotest.Store(t)
	require.NoError(t, run(s))
	filter := demotest.Must(s.BFInfo(seen))
	assert.Less(t, filter.Bytes, 5*filter.Items)
}

func TestFetchesNothingTwiceAndMissesLittle(t *testing.T) {
	s := demotest.Store(t)
	fetches, linked := map[string]int{}, map[string]bool{"start": true}
	require.NoError(t, crawl(s, "start", func(url string) []string {
		fetches[url]++
		links := site(15_000).links(url)
		for _, link := range links {
			linked[link] = true
		}
		return links
	}))
	assert.Equal(t, 1, slices.Max(slices.Collect(maps.Values(fetches))))
	assert.InEpsilon(t, len(linked), len(fetches), missRate)
	assert.Greater(t, demotest.Must(s.BFInfo(seen)).Layers, 1, "the filter should have had to grow")
}

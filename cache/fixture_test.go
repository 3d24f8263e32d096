package cache_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

// The file holds one value that was saved at the start of 2027 with a sliding
// TTL of an hour. Every later version must open it.
func TestSavedValueOpens(t *testing.T) {
	now := time.Date(2027, 1, 1, 0, 50, 0, 0, time.UTC)
	store := newStore(t, inred.Options{Now: func() time.Time { return now }})
	_, err := store.LoadFile(t.Context(), "testdata/value.rdb", inred.LoadOptions{})
	require.NoError(t, err)
	c := newCache(t, store, cache.Options[[]string]{Namespace: "names", TTL: 24 * time.Hour, Sliding: true, Codec: cache.JSON[[]string]{}})

	names, err := c.Get(t.Context(), "k")
	require.NoError(t, err)
	assert.Equal(t, []string{"ada", "alan"}, names)
	ttl, err := store.TTL("names:k")
	require.NoError(t, err)
	assert.InDelta(t, 57, ttl.Minutes(), 3, "its own TTL, less jitter")
}

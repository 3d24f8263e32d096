package nearcache_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/nearcache"
)

func TestKeysOfOtherTypes(t *testing.T) {
	type key struct {
		Tenant string
		ID     int64
	}
	server, ctx := startNode(t), t.Context()
	var caches [2]*nearcache.Keyed[key, int64]
	for i := range caches {
		client, err := nearcache.Connect(newStore(t), server.options())
		require.NoError(t, err)
		t.Cleanup(client.Close)
		caches[i], err = nearcache.NewKeyed(client, nearcache.KeyedOptions[key, int64]{
			Namespace: "n", LocalTTL: time.Hour, ServerWait: patience,
			Load: func(_ context.Context, k key) (int64, time.Duration, error) { return k.ID, 0, nil },
		})
		require.NoError(t, err)
	}
	a, b := key{"a:b", -1}, key{"", 7}
	for range 2 { // the second time leaves copies
		got, err := caches[0].GetMany(ctx, []key{a, b})
		require.NoError(t, err)
		assert.Equal(t, map[key]int64{a: -1, b: 7}, got)
	}
	require.NoError(t, caches[1].Set(ctx, a, 100))
	eventually(t, "the other process's write", func() bool {
		got, err := caches[0].Get(ctx, a)
		return err == nil && got == 100
	})
}

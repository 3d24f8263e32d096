package cache_test

import (
	"context"
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

func byParity(key string, n int) []string { return []string{key, []string{"even", "odd"}[n%2]} }

func TestDeleteTag(t *testing.T) {
	store := newStore(t, inred.Options{})
	require.ErrorIs(t, newCache(t, store, cache.Options[int]{}).DeleteTag("odd"), inred.ErrInvalid)
	c := newCache(t, store, cache.Options[int]{Tags: byParity})
	require.NoError(t, c.SetMany(map[string]int{"a": 1, "b": 2, "c": 3, "d": 4, "e": 6}))
	require.NoError(t, c.SetMany(map[string]int{"c": 4, "d": 5}))
	for _, tag := range []string{"odd", "e", "unknown", ""} {
		require.NoError(t, c.DeleteTag(tag))
	}
	assert.Equal(t, map[string]int{"b": 2, "c": 4}, maps.Collect(c.All()))
}

func TestDeleteTagReachesOnlyItsOwnLoads(t *testing.T) {
	for tag, loads := range map[string]int{"odd": 2, "even": 1} {
		t.Run(tag, func(t *testing.T) {
			eitherContext(t, func(t *testing.T, ctx context.Context) {
				c, _ := (&source{delay: time.Second}).open(t, cache.Options[int]{Tags: byParity})
				go gets(t, c, "k", 1)
				synctest.Wait()
				require.NoError(t, c.DeleteTag(tag))
				got, err := c.Get(ctx, "k")
				require.NoError(t, err)
				assert.Equal(t, loads, got)
				gets(t, c, "k", loads)
			})
		})
	}
}

func TestDeletionsOutlastARollback(t *testing.T) {
	for _, remove := range []func(*cache.Cache[int]) error{(*cache.Cache[int]).Clear, func(c *cache.Cache[int]) error { return c.DeleteTag("odd") }} {
		synctest.Test(t, func(t *testing.T) {
			store := newStore(t, inred.Options{})
			c := newCache(t, store, cache.Options[int]{Tags: byParity})
			require.NoError(t, c.Set("k", 1))
			go store.Atomic([]string{c.Key("k")}, func(tx *inred.Tx) error { //nolint:errcheck // it is errSource
				_, _ = tx.Del(c.Key("k"))
				time.Sleep(time.Second)
				return errSource
			})
			synctest.Wait()
			require.NoError(t, remove(c))
			time.Sleep(time.Minute)
			fails(t, c, "k", cache.ErrNotFound)
		})
	}
}

package cache_test

import (
	"bytes"
	"context"
	"maps"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
	"github.com/inred-go/inred/internal/bridge"
)

type removal struct {
	key   string
	value int
	cause inred.Cause
}

type removals struct {
	sync.Mutex
	heard []removal
}

func (r *removals) note(key string, value int, cause inred.Cause) {
	r.Lock()
	defer r.Unlock()
	r.heard = append(r.heard, removal{key, value, cause})
}

func (r *removals) take() (heard []removal) {
	r.Lock()
	defer r.Unlock()
	heard, r.heard = r.heard, nil
	return heard
}

func consistent(t *testing.T, store *inred.Store) {
	t.Helper()
	require.NoError(t, bridge.Scope(store).Keyspace().Check())
}

func TestOnRemoveHearsEachCause(t *testing.T) {
	type intCache = cache.Cache[int]
	for name, test := range map[string]struct {
		cause inred.Cause // or none
		do    func(*intCache, *inred.Store)
	}{
		"Set":          {inred.Replaced, func(c *intCache, _ *inred.Store) { _ = c.Set("k", 2) }},
		"Compute":      {inred.Replaced, func(c *intCache, _ *inred.Store) { _, _ = c.Compute("k", increment) }},
		"a string":     {inred.Replaced, func(_ *intCache, s *inred.Store) { _ = s.Set("c:k", "text") }},
		"Delete":       {inred.Deleted, func(c *intCache, _ *inred.Store) { _ = c.Delete("k") }},
		"GetAndDelete": {inred.Deleted, func(c *intCache, _ *inred.Store) { _, _ = c.GetAndDelete("k") }},
		"Clear":        {inred.Deleted, func(c *intCache, _ *inred.Store) { _ = c.Clear() }},
		"FlushAll":     {inred.Deleted, func(_ *intCache, s *inred.Store) { _ = s.FlushAll() }},
		"Close":        {inred.Deleted, func(c *intCache, _ *inred.Store) { _ = c.Close() }},
		"Store.Close":  {inred.Deleted, func(_ *intCache, s *inred.Store) { _ = s.Close() }},
		"Rename":       {inred.Renamed, func(_ *intCache, s *inred.Store) { _ = s.Rename("c:k", "away") }},
		"time":         {inred.Expired, func(*intCache, *inred.Store) { time.Sleep(time.Hour) }},
		"other keys":   {inred.Evicted, func(_ *intCache, s *inred.Store) { _ = s.Set("other", "text") }},
		"Expire":       {0, func(c *intCache, _ *inred.Store) { _ = c.Expire("k", time.Hour) }},
		"a rollback": {0, func(_ *intCache, s *inred.Store) {
			_ = s.AtomicAll(func(tx *inred.Tx) error { _ = tx.FlushAll(); return errSource })
		}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var r removals
				store := newStore(t, inred.Options{MaxKeys: 1})
				c := newCache(t, store, cache.Options[int]{Namespace: "c", TTL: time.Minute, OnRemove: r.note})
				require.NoError(t, c.Set("k", 1))
				test.do(c, store)
				synctest.Wait()
				if test.cause == 0 {
					assert.Empty(t, r.take())
					assert.Equal(t, 1, c.Len())
				} else {
					assert.Equal(t, []removal{{"k", 1, test.cause}}, r.take())
				}
				assert.Len(t, maps.Collect(c.All()), c.Len())
				assert.Equal(t, test.cause == inred.Evicted, c.Stats().Evictions == 1)
			})
		})
	}
}

func TestOnRemoveHearsOfDiscardedLoads(t *testing.T) {
	eitherContext(t, func(t *testing.T, ctx context.Context) {
		var r removals
		var c *cache.Cache[int]
		store := newStore(t, inred.Options{OnRemove: func(r inred.Removal) { t.Errorf("the store never had %q", r.Key) }})
		c = newCache(t, store, cache.Options[int]{
			MaxMemory: 1000, Size: func(n int) int { return n }, OnRemove: r.note,
			LoadMany: func(context.Context, []string) (map[string]cache.Loaded[int], error) {
				return map[string]cache.Loaded[int]{"overtaken": {Value: 1}, "large": {Value: 2000}, "unasked": {Value: 3}, "lent": {Value: 4, TTL: -1}}, c.Delete("overtaken")
			},
		})
		got, err := c.GetMany(ctx, []string{"overtaken", "large", "lent"})
		require.NoError(t, err)
		assert.Len(t, got, 3)
		synctest.Wait()
		assert.ElementsMatch(t, []removal{{"overtaken", 1, inred.Deleted}, {"large", 2000, inred.Evicted}, {"unasked", 3, inred.Deleted}}, r.take())
	})
}

// Every value is a new number, and each must come back once.
func TestEveryValueLeavesOnce(t *testing.T) {
	const workers, steps, keys = 4, 4000, 100
	var next atomic.Int64
	var balance [workers*steps + 1]atomic.Int32
	store := newStore(t, inred.Options{MaxKeys: 50})
	var c *cache.Keyed[int, int]
	made := func(key int) int { return int(next.Add(1))*keys + key }
	c = newKeyed(t, store, cache.KeyedOptions[int, int]{
		MaxKeys: 40, TTL: 5 * ms,
		Tags: func(key, _ int) []string { return []string{strconv.Itoa(key % 7), "all", "all"} },
		Load: func(_ context.Context, key int) (int, time.Duration, error) {
			value := made(key)
			balance[value/keys].Add(1)
			return value, 0, nil
		},
		OnRemove: func(key, value int, _ inred.Cause) {
			assert.Equal(t, key, value%keys)
			balance[value/keys].Add(-1)
			c.Peek(key)
		},
	})
	given := func(value int, err error) {
		if assert.NoError(t, err) {
			balance[value/keys].Add(1)
		}
	}
	together(workers, func(worker int) {
		r := rand.New(rand.NewPCG(3, uint64(worker)))
		for range steps {
			switch key, op := r.IntN(keys), r.IntN(400); {
			case op == 0:
				assert.NoError(t, c.Clear())
			case op == 1:
				assert.NoError(t, store.FlushAll())
			case op < 8:
				assert.NoError(t, c.DeleteTag(strconv.Itoa(op)))
			case op < 30:
				_ = store.Atomic([]string{c.Key(key)}, func(tx *inred.Tx) error {
					_, _ = tx.Del(c.Key(key))
					return []error{nil, errSource}[op%2]
				})
			case op < 60:
				assert.NoError(t, store.Set([]string{c.Key(key + keys), strconv.Itoa(key)}[op%2], "text"))
			case op < 90:
				_ = c.Expire(key, time.Hour)
			case op < 160:
				value := made(key)
				given(value, c.Set(key, value))
			case op < 230:
				given(c.Compute(key, func(int, bool) (int, cache.Action) { return made(key), cache.Store }))
			default:
				_, err := c.Get([]context.Context{context.Background(), t.Context()}[op%2], key)
				assert.NoError(t, err)
			}
		}
	})
	consistent(t, store)
	require.NoError(t, c.Close())
	consistent(t, store)
	require.Eventually(t, func() bool {
		for i := range balance {
			if balance[i].Load() != 0 {
				return false
			}
		}
		return true
	}, 10*time.Second, ms)
}

func TestOwnBound(t *testing.T) {
	for _, limit := range []int{1, 10, 300} {
		store, closed := newStore(t, inred.Options{}), 0
		require.NoError(t, store.Set("other", "text"))
		c := newKeyed(t, store, cache.KeyedOptions[int, int]{MaxKeys: limit, OnRemove: func(int, int, inred.Cause) { closed++ }})
		for i := range 10 * limit {
			require.NoError(t, c.Set(i, i))
			_, ok := c.Peek(i)
			require.True(t, ok)
			require.Equal(t, min(i+1, limit), c.Len())
		}
		assert.Equal(t, []int64{int64(9 * limit), int64(9 * limit), int64(limit + 1)}, []int64{int64(closed), c.Stats().Evictions, store.Stats().Keys})
		consistent(t, store)
	}

	store := newStore(t, inred.Options{Pinned: []string{"pinned:"}})
	_, err := cache.New(store, cache.Options[int]{Namespace: "pinned", MaxKeys: 1})
	require.ErrorIs(t, err, inred.ErrInvalid)
	c := newKeyed(t, store, cache.KeyedOptions[int, *[]byte]{MaxMemory: 100_000})
	for i := range 1000 {
		require.NoError(t, c.Set(i, new(make([]byte, 1000))))
		require.LessOrEqual(t, c.Bytes(), int64(100_000))
	}
	assert.InDelta(t, 85, c.Len(), 5)
	require.ErrorIs(t, c.Set(0, new(make([]byte, 100_000))), inred.ErrOutOfMemory)
	require.NoError(t, c.Clear())
	assert.Zero(t, c.Bytes())
}

func TestOwnBoundKeepsWhatIsUsedAndLimitsAbsences(t *testing.T) {
	store := newStore(t, inred.Options{})
	c := newKeyed(t, store, cache.KeyedOptions[int, int]{MaxKeys: 200, Load: func(_ context.Context, key int) (int, time.Duration, error) {
		if key < 0 {
			return 0, 0, cache.ErrNotFound
		}
		return key, 0, nil
	}})
	for i := range 20_000 {
		for _, key := range []int{i % 150, -1 - i} {
			_, _ = c.Get(context.Background(), key)
		}
	}
	assert.Greater(t, c.Stats().HitRatio(), 0.45, "of at most a half, where LRU gets none")
	assert.EqualValues(t, 200, store.Stats().Keys)
	assert.InDelta(t, 145, c.Len(), 5)
}

func TestCloseFreesTheNamespace(t *testing.T) {
	eitherContext(t, func(t *testing.T, ctx context.Context) {
		var r removals
		store := newStore(t, inred.Options{})
		old := newCache(t, store, cache.Options[int]{Namespace: "c", OnRemove: r.note, Load: func(context.Context, string) (int, time.Duration, error) {
			time.Sleep(time.Second)
			return 5, 0, nil
		}})
		require.NoError(t, old.Set("k", 1))
		go func() { _, _ = old.Get(ctx, "slow") }()
		synctest.Wait()
		require.NoError(t, old.Close())
		c := newCache(t, store, cache.Options[int]{Namespace: "c"})
		assert.Zero(t, store.Stats().Keys)
		require.NoError(t, c.SetMany(map[string]int{"k": 2, "slow": 3}))
		time.Sleep(time.Minute)

		fails(t, old, "k", inred.ErrClosed)
		_, err := old.Compute("k", increment)
		for _, err := range []error{err, old.Set("k", 9), old.Delete("k"), old.DeletePrefix(""), old.Clear(), old.Expire("k", ms)} {
			require.ErrorIs(t, err, inred.ErrClosed)
		}
		require.NoError(t, old.Close())
		assert.Empty(t, maps.Collect(old.All()))
		assert.Equal(t, map[string]int{"k": 2, "slow": 3}, maps.Collect(c.All()))
		assert.Equal(t, []removal{{"k", 1, inred.Deleted}, {"slow", 5, inred.Deleted}}, r.take())
	})
}

func TestCloseLosesNothingThatIsLogged(t *testing.T) {
	restarting(t, func(t *testing.T, p *process) {
		var r removals
		c := p.coded(cache.Options[int]{OnRemove: r.note})
		require.NoError(t, c.Set("k", 1))
		require.NoError(t, c.Close())
		assert.Equal(t, []removal{{"k", 1, inred.Deleted}}, r.take())
		for range 2 {
			c = p.coded(cache.Options[int]{})
			assert.Equal(t, 1, c.Len())
			gets(t, c, "k", 1)
			require.NoError(t, c.Close())
			consistent(t, p.Store.Store)
			p.restart()
		}
	})
}

func TestValuesFromAFileBelongToTheCache(t *testing.T) {
	var r removals
	opts := cache.Options[int]{Namespace: "c", Codec: cache.JSON[int]{}, Tags: byParity}
	saved, file := newStore(t, inred.Options{}), new(bytes.Buffer)
	require.NoError(t, newCache(t, saved, opts).SetMany(map[string]int{"a": 1, "b": 2, "c": 4}))
	_, err := saved.Save(file)
	require.NoError(t, err)

	opts.OnRemove = r.note
	store := newStore(t, inred.Options{})
	c := newCache(t, store, opts)
	_, err = store.Load(file)
	require.NoError(t, err)
	assert.Equal(t, 3, c.Len())
	require.NoError(t, c.Delete("c"))
	require.NoError(t, c.DeleteTag("odd"))
	assert.Equal(t, []removal{{"c", 4, inred.Deleted}, {"a", 1, inred.Deleted}}, r.take())
	assert.Equal(t, map[string]int{"b": 2}, maps.Collect(c.All()))
	consistent(t, store)
}

func TestStandalone(t *testing.T) {
	var r removals
	c, err := cache.Standalone(cache.Options[int]{MaxKeys: 10, OnRemove: r.note})
	require.NoError(t, err)
	for i := range 100 {
		require.NoError(t, c.Set(strconv.Itoa(i), i))
	}
	assert.Len(t, r.take(), 90)
	require.NoError(t, c.Close())
	assert.Len(t, r.take(), 10)
	fails(t, c, "99", inred.ErrClosed)
	_, err = cache.Standalone(cache.Options[int]{MaxKeys: -1})
	require.ErrorIs(t, err, inred.ErrInvalid)
}

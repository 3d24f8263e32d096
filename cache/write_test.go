package cache_test

import (
	"context"
	"maps"
	"math"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

func increment(old int, _ bool) (int, cache.Action) { return old + 1, cache.Store }

func TestComputeLosesNoIncrement(t *testing.T) {
	c := newKeyed(t, newStore(t, inred.Options{}), cache.KeyedOptions[int, int]{TTL: time.Hour})
	var calls atomic.Int64
	together(8, func(int) {
		for i := range 5000 {
			_, err := c.Compute(i%2, func(old int, found bool) (int, cache.Action) {
				calls.Add(1)
				return increment(old, found)
			})
			assert.NoError(t, err)
		}
	})
	assert.Equal(t, map[int]int{0: 20_000, 1: 20_000}, maps.Collect(c.All()))
	assert.EqualValues(t, 40_000, calls.Load())
}

func TestComputeActions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, store := new(source).open(t, cache.Options[int]{TTL: time.Minute, StaleFor: time.Hour, Jitter: -1})
		step := func(action cache.Action, wantOld, want int) {
			t.Helper()
			got, err := c.Compute("k", func(old int, found bool) (int, cache.Action) {
				assert.Equal(t, []any{wantOld, wantOld != 0}, []any{old, found})
				return old + 10, action
			})
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
		step(cache.Keep, 0, 0)
		step(cache.Store, 0, 10)
		time.Sleep(40 * time.Second)
		step(cache.Store, 10, 20)
		time.Sleep(40 * time.Second)
		step(cache.Keep, 20, 20)
		time.Sleep(40 * time.Second) // stale
		step(cache.Store, 0, 10)
		assert.Panics(t, func() { _, _ = c.Compute("k", func(int, bool) (int, cache.Action) { panic("boom") }) })
		_, err := c.Compute("k", func(int, bool) (int, cache.Action) { return 0, 9 })
		require.ErrorIs(t, err, inred.ErrInvalid)
		step(cache.Remove, 10, 0)
		assert.Zero(t, c.Len())

		require.NoError(t, store.Set(c.Key("k"), "text"))
		_, err = c.Compute("k", increment)
		require.ErrorIs(t, err, inred.ErrWrongType)
	})
}

func TestComputeHoldsOnlyItsKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newStore(t, inred.Options{})
		c := newKeyed(t, store, cache.KeyedOptions[int, int]{})
		require.NoError(t, c.Set(0, 1))
		_, err := c.Compute(0, func(old int, _ bool) (int, cache.Action) {
			for key := 1; key < 500; key++ {
				assert.NoError(t, c.Set(key, key))
			}
			got, err := c.Get(t.Context(), 0)
			assert.True(t, err == nil && got == old)
			assert.ErrorIs(t, c.Set(0, 7), inred.ErrDeadlock)
			assert.ErrorIs(t, c.Clear(), inred.ErrDeadlock)
			assert.ErrorIs(t, store.Close(), inred.ErrDeadlock)
			go func() { assert.NoError(t, c.Set(0, 100)) }()
			time.Sleep(time.Hour)
			return 2, cache.Store
		})
		require.NoError(t, err)
		synctest.Wait()
		got, _ := c.Peek(0)
		assert.Equal(t, 100, got, "the Set came after")
	})
}

func TestComputesThatWaitForEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newKeyed(t, newStore(t, inred.Options{}), cache.KeyedOptions[int, int]{})
		var refused atomic.Int32
		together(2, func(i int) {
			_, _ = c.Compute(i, func(int, bool) (int, cache.Action) {
				time.Sleep(time.Second)
				if _, err := c.Compute(1-i, increment); err != nil {
					assert.ErrorIs(t, err, inred.ErrDeadlock)
					refused.Add(1)
				}
				return 0, cache.Keep
			})
		})
		assert.EqualValues(t, 1, refused.Load())
	})
}

func TestOneCallerWins(t *testing.T) {
	c := newKeyed(t, newStore(t, inred.Options{}), cache.KeyedOptions[int, int]{})
	for round := range 300 {
		var stored, taken, winner atomic.Int32
		var seen [4]int
		together(len(seen), func(i int) {
			actual, ok, err := c.SetIfAbsent(round, i)
			if seen[i] = actual; assert.NoError(t, err) && ok {
				stored.Add(1)
				winner.Store(int32(i))
			}
		})
		w := int(winner.Load())
		together(4, func(int) {
			if got, err := c.GetAndDelete(round); err != nil {
				assert.ErrorIs(t, err, cache.ErrNotFound)
			} else if assert.Equal(t, w, got) {
				taken.Add(1)
			}
		})
		require.Equal(t, []any{int32(1), int32(1), [4]int{w, w, w, w}}, []any{stored.Load(), taken.Load(), seen})
	}
}

func TestSetManyStoresNoneIfOneIsBad(t *testing.T) {
	c := newCache(t, newStore(t, inred.Options{}), cache.Options[int]{Size: func(n int) int { return n }})
	require.ErrorIs(t, c.SetMany(map[string]int{"a": 1, "b": 2, "c": math.MaxInt32}), inred.ErrTooLarge)
	assert.Zero(t, c.Len())
}

func TestGetWith(t *testing.T) {
	eitherContext(t, func(t *testing.T, ctx context.Context) {
		own := &source{delay: time.Second, ttl: time.Minute}
		c := newCache(t, newStore(t, inred.Options{}), cache.Options[int]{})
		together(5, func(int) {
			got, err := c.GetWith(ctx, "k", own.load)
			assert.True(t, err == nil && got == 1)
		})
		gets(t, c, "k", 1)
		time.Sleep(2 * time.Minute)
		fails(t, c, "k", cache.ErrNotFound)
		assert.Equal(t, cache.Stats{Hits: 1, Misses: 6, Loads: 1, LoadTime: time.Second}, c.Stats())
	})
}

func TestGetIfPresentIsAUseAndPeekIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := new(source)
		c, _ := s.open(t, cache.Options[int]{TTL: time.Minute, Sliding: true, StaleFor: time.Hour, Jitter: -1})
		require.NoError(t, c.SetMany(map[string]int{"used": 1, "peeked": 2}))
		for i := range 3 {
			time.Sleep(40 * time.Second)
			_, used := c.GetIfPresent("used")
			_, peeked := c.Peek("peeked")
			assert.Equal(t, []bool{true, i == 0}, []bool{used, peeked})
		}
		for _, key := range []string{"peeked", "missing"} {
			_, ok := c.GetIfPresent(key)
			assert.False(t, ok)
		}
		assert.Equal(t, cache.Stats{Hits: 3, Misses: 2}, c.Stats())
	})
}

func TestRefresh(t *testing.T) {
	eitherContext(t, func(t *testing.T, ctx context.Context) {
		s := &source{delay: time.Second}
		c, _ := s.open(t, cache.Options[int]{})
		go gets(t, c, "k", 1)
		time.Sleep(ms)
		got, err := c.Refresh(ctx, "k")
		require.True(t, err == nil && got == 2, "it joins no earlier load")
		time.AfterFunc(ms, func() { gets(t, c, "k", 2) })
		s.fail(errSource)
		_, err = c.Refresh(ctx, "k")
		require.ErrorIs(t, err, errSource)
		gets(t, c, "k", 2)
		s.fail(cache.ErrNotFound)
		_, err = c.Refresh(ctx, "k")
		require.ErrorIs(t, err, cache.ErrNotFound)
		assert.Zero(t, c.Len())
	})
}

func TestTTLOfOneKey(t *testing.T) {
	restarting(t, func(t *testing.T, p *process) {
		opts := cache.Options[int]{TTL: time.Hour, Sliding: true, StaleFor: time.Hour, Load: new(source).load}
		c := p.coded(opts)
		has := func(want time.Duration) {
			t.Helper()
			got, err := c.TTL("k")
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
		require.ErrorIs(t, c.Expire("k", time.Minute), cache.ErrNotFound)
		require.NoError(t, c.Set("k", 7))
		has(time.Hour)
		require.ErrorIs(t, c.Expire("k", 0), inred.ErrInvalidTTL)
		require.NoError(t, c.Expire("k", cache.Forever))
		has(cache.Forever)
		require.NoError(t, c.Expire("k", time.Minute))
		p.restart()
		c = p.coded(opts)
		p.pass(time.Second)
		has(59 * time.Second)
		gets(t, c, "k", 7)
		has(time.Minute)
		p.pass(2 * time.Minute)
		_, err := c.TTL("k")
		require.ErrorIs(t, err, cache.ErrNotFound)
		require.ErrorIs(t, c.Expire("k", time.Minute), cache.ErrNotFound)
	})
}

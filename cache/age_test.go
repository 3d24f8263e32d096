package cache_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/cache"
)

const ms = time.Millisecond

func TestLoaderChoosesTheTTL(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for given, want := range map[time.Duration]time.Duration{
			0: time.Minute, time.Hour: time.Hour, 1: ms, cache.Forever: inred.NoTTL, -1: 0,
		} {
			c, store := (&source{ttl: given}).open(t, cache.Options[int]{TTL: time.Minute, Jitter: -1})
			gets(t, c, "k", 1)
			got, _ := store.TTL(c.Key("k"))
			require.Equal(t, want, got)
			if want > 0 {
				time.Sleep(want)
				gets(t, c, "k", 1)
				time.Sleep(ms)
			}
			if want != inred.NoTTL {
				gets(t, c, "k", 2)
			}
		}
	})
}

func TestJitterSpreadsExpiryAndOnlyShortens(t *testing.T) {
	const keys, slices, ttl, window = 100_000, 20, 100 * time.Second, 20 * time.Second
	now := time.Now()
	store := newStore(t, inred.Options{Now: func() time.Time { return now }})
	c := newCache(t, store, cache.Options[int]{TTL: ttl, Jitter: 0.2})
	var counts [slices]int
	for i := range keys {
		key := strconv.Itoa(i)
		err := c.Set(key, i)
		left, _ := store.TTL(c.Key(key))
		if err != nil || left > ttl || left <= ttl-window {
			t.Fatal(left, err)
		}
		counts[(ttl-left)*slices/window]++
	}
	for _, n := range counts {
		assert.InEpsilon(t, keys/slices, n, 0.1) // seven standard deviations
	}
}

func TestSliding(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := (&source{ttl: time.Minute}).open(t, cache.Options[int]{TTL: time.Hour, Sliding: true, Jitter: -1})
		for range 10 {
			time.Sleep(time.Minute)
			gets(t, c, "k", 1)
		}
		time.Sleep(time.Minute)
		_, ok := c.Peek("k")
		assert.True(t, ok)
		time.Sleep(ms)
		gets(t, c, "k", 2)
	})
}

func TestRefreshAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &source{delay: 2 * time.Second}
		c, _ := s.open(t, cache.Options[int]{TTL: time.Minute, RefreshAhead: 10 * time.Second, Jitter: -1})
		gets(t, c, "k", 1)
		time.Sleep(50 * time.Second)
		gets(t, c, "k", 1)
		assert.Zero(t, c.Stats().Refreshes)
		for range 4 {
			time.Sleep(500 * ms)
			gets(t, c, "k", 1)
		}
		time.Sleep(time.Second)
		gets(t, c, "k", 2)
		assert.Equal(t, cache.Stats{Hits: 6, Misses: 1, Loads: 2, LoadTime: 4 * time.Second, Refreshes: 1}, c.Stats())

		time.Sleep(52 * time.Second)
		gets(t, c, "k", 2)
		require.NoError(t, c.Set("k", 100))
		time.Sleep(52 * time.Second)
		s.fail(cache.ErrNotFound)
		gets(t, c, "k", 100)
		time.Sleep(3 * time.Second)
		fails(t, c, "k", cache.ErrNotFound)
	})
}

func TestRefreshDoesNotStorm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := new(source)
		c, _ := s.open(t, cache.Options[int]{TTL: 10 * time.Second, RefreshAhead: time.Hour, Jitter: -1})
		gets(t, c, "k", 1)
		s.fail(errSource)
		for range 999 {
			time.Sleep(10 * ms)
			gets(t, c, "k", 1)
		}
		assert.EqualValues(t, 5, c.Stats().Refreshes, "one a second, in the second half")
	})
}

func TestStaleOnlyWhileTheSourceFailsAndWithinTheWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := new(source)
		c, _ := s.open(t, cache.Options[int]{TTL: time.Minute, StaleFor: 9500 * ms, Jitter: -1})
		gets(t, c, "k", 1)
		time.Sleep(time.Minute + time.Second)
		gets(t, c, "k", 2)

		s.fail(errSource)
		time.Sleep(time.Minute)
		for range 95 {
			time.Sleep(100 * ms)
			gets(t, c, "k", 2)
		}
		_, ok := c.Peek("k")
		assert.False(t, ok)
		assert.Equal(t, [2]int64{95, 10}, [2]int64{c.Stats().Stale, c.Stats().LoadErrors})
		time.Sleep(ms)
		fails(t, c, "k", errSource)
	})
}

func TestRefreshUnderWayIsNoReasonToServeStale(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := (&source{delay: time.Second}).open(t, cache.Options[int]{RefreshAhead: time.Hour, StaleFor: time.Hour, Jitter: -1})
		require.NoError(t, c.SetEx("k", 7, 100*ms))
		time.Sleep(90 * ms)
		gets(t, c, "k", 7)
		time.Sleep(20 * ms)
		gets(t, c, "k", 1)
	})
}

func TestStaleAndASlowSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &source{delay: 5 * time.Second}
		s.fail(errSource)
		c, _ := s.open(t, cache.Options[int]{TTL: time.Second, StaleFor: 10 * time.Second})
		age := func(key string, by time.Duration) {
			require.NoError(t, c.Set(key, 7))
			time.Sleep(by)
		}
		age("impatient", 2*time.Second)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		got, err := c.Get(ctx, "impatient")
		require.NoError(t, err)
		assert.Equal(t, 7, got)

		age("outlived", 8*time.Second)
		fails(t, c, "outlived", errSource)

		age("deleted", 2*time.Second)
		time.AfterFunc(time.Second, func() { assert.NoError(t, c.Delete("deleted")) })
		fails(t, c, "deleted", errSource)

		age("gone", 2*time.Second)
		s.fail(cache.ErrNotFound)
		fails(t, c, "gone", cache.ErrNotFound)
	})
}

func TestNotFoundIsRememberedBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for ttl, want := range map[time.Duration]int64{0: 2, 2 * time.Second: 4, -1: 10} {
			s := new(source)
			s.fail(cache.ErrNotFound)
			c, _ := s.open(t, cache.Options[int]{NotFoundTTL: ttl, Jitter: -1})
			for range 10 {
				fails(t, c, "k", cache.ErrNotFound)
				time.Sleep(time.Second)
			}
			assert.Equal(t, want, s.calls.Load())
			s.fail(nil)
			require.NoError(t, c.Delete("k"))
			gets(t, c, "k", int(want)+1)
		}
	})
}

func TestFilterShieldsTheSource(t *testing.T) {
	const existing, requests, rate = 10_000, 1_000_000, 0.01
	filter, err := bloom.New(existing, rate)
	require.NoError(t, err)
	for i := range existing {
		filter.AddString(strconv.Itoa(-1 - i))
	}
	s := new(source)
	s.fail(cache.ErrNotFound)
	c, _ := s.open(t, cache.Options[int]{Filter: filter, NotFoundTTL: -1})
	for i := range requests {
		if _, err := c.Get(context.Background(), strconv.Itoa(i)); err == nil {
			t.Fatal("found", i)
		}
	}
	loads := s.calls.Load()
	t.Log(loads, "loads")
	assert.LessOrEqual(t, float64(loads), requests*rate)
	assert.EqualValues(t, requests, loads+c.Stats().Filtered)

	s.fail(nil)
	gets(t, c, "-1", int(loads)+1)
	require.NoError(t, c.Delete("inserted"))
	gets(t, c, "inserted", int(loads)+2)
}

func TestExplicitTTLIsExact(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, store := (&source{ttl: time.Hour}).open(t, cache.Options[int]{TTL: time.Hour})
		require.NoError(t, c.SetEx("set", 1, time.Hour))
		gets(t, c, "loaded", 1)
		for _, key := range []string{"set", "loaded"} {
			left, err := store.TTL(c.Key(key))
			require.NoError(t, err)
			assert.Equal(t, time.Hour, left)
		}
	})
}

func TestWhichErrorsMeanNotFound(t *testing.T) {
	unrelated := fmt.Errorf("reading the settings: %w", inred.ErrNotFound)
	for _, given := range []error{cache.ErrNotFound, fmt.Errorf("user: %w", cache.ErrNotFound), inred.ErrNotFound, unrelated} {
		s := new(source)
		s.fail(given)
		one, store := s.open(t, cache.Options[int]{})
		many := newCache(t, store, cache.Options[int]{LoadMany: func(context.Context, []string) (map[string]cache.Loaded[int], error) { return nil, given }})
		for _, c := range []*cache.Cache[int]{one, many} {
			_, err := c.Get(t.Context(), "k")
			_, errMany := c.GetMany(t.Context(), []string{"k"})
			if errors.Is(given, unrelated) {
				require.NotErrorIs(t, err, cache.ErrNotFound)
				require.ErrorIs(t, errMany, unrelated)
				assert.EqualValues(t, 2, c.Stats().LoadErrors)
				continue
			}
			require.ErrorIs(t, err, cache.ErrNotFound)
			require.ErrorIs(t, err, inred.ErrNotFound)
			require.NoError(t, errMany)
			assert.EqualValues(t, 1, c.Stats().Loads)
		}
	}
}

func TestAStaleValueAnswersForAnyFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := new(source)
		c, _ := s.open(t, cache.Options[int]{TTL: time.Second, StaleFor: time.Hour})
		gets(t, c, "a", 1)
		gets(t, c, "b", 2)
		time.Sleep(time.Minute)
		s.fail(fmt.Errorf("a query's own context: %w", context.Canceled))
		gets(t, c, "a", 1)

		time.Sleep(time.Minute)
		s.delay = time.Minute
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		got, err := c.GetMany(ctx, []string{"a", "b"})
		assert.NoError(t, err)
		assert.Equal(t, map[string]int{"a": 1, "b": 2}, got, "the first load took all the time")
	})
}

func TestAHitThatIsDueDoesNotWaitForCompute(t *testing.T) {
	for name, opts := range map[string]cache.Options[int]{
		"Sliding":      {TTL: time.Minute, Jitter: -1, Sliding: true},
		"RefreshAhead": {TTL: time.Minute, Jitter: -1, RefreshAhead: 20 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, _ := new(source).open(t, opts)
				gets(t, c, "k", 1)
				time.Sleep(50 * time.Second)
				done := make(chan error)
				go func() {
					_, err := c.Compute("k", func(old int, _ bool) (int, cache.Action) {
						time.Sleep(2 * time.Second)
						return old, cache.Keep
					})
					done <- err
				}()
				synctest.Wait()
				start := time.Now()
				gets(t, c, "k", 1)
				assert.Zero(t, time.Since(start))
				require.NoError(t, <-done)
				time.Sleep(30 * time.Second)
				_, ok := c.Peek("k")
				assert.True(t, ok, "the hit has still had its effect")
			})
		})
	}
}

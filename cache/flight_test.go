package cache_test

import (
	"context"
	"runtime"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

// eitherContext runs a test with loads on the caller's goroutine, and on their own.
func eitherContext(t *testing.T, test func(*testing.T, context.Context)) {
	t.Run("inline", func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, context.Background()) }) })
	t.Run("detached", func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, t.Context()) }) })
}

func TestTenThousandGetsLoadOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := (&source{delay: time.Second}).open(t, cache.Options[int]{})
		together(10_000, func(int) { gets(t, c, "k", 1) })
		assert.Equal(t, cache.Stats{Misses: 10_000, Loads: 1, LoadTime: time.Second}, c.Stats())
	})
}

func TestInstantLoaderRunsOnceARound(t *testing.T) {
	c, _ := new(source).open(t, cache.Options[int]{})
	contexts := []context.Context{context.Background(), t.Context()}
	for round := 1; round <= 3000 && !t.Failed(); round++ {
		together(8, func(worker int) {
			got, err := c.Get(contexts[(round+worker)%2], "k")
			assert.True(t, err == nil && got == round)
		})
		require.NoError(t, c.Delete("k"))
	}
}

func TestWriteOvertakesALoad(t *testing.T) {
	type intCache = cache.Cache[int]
	for name, write := range map[string]func(*intCache, *inred.Store) error{
		"Delete":       func(c *intCache, _ *inred.Store) error { return c.Delete("k") },
		"DeleteMany":   func(c *intCache, _ *inred.Store) error { return c.Delete("j", "k") },
		"DeletePrefix": func(c *intCache, _ *inred.Store) error { return c.DeletePrefix("k") },
		"Clear":        func(c *intCache, _ *inred.Store) error { return c.Clear() },
		"Set":          func(c *intCache, _ *inred.Store) error { return c.Set("k", 2) },
		"SetMany":      func(c *intCache, _ *inred.Store) error { return c.SetMany(map[string]int{"k": 2}) },
		"SetIfAbsent":  func(c *intCache, _ *inred.Store) error { _, _, err := c.SetIfAbsent("k", 2); return err },
		"GetAndDelete": func(c *intCache, _ *inred.Store) error { _, _ = c.GetAndDelete("k"); return nil },
		"FlushAll":     func(_ *intCache, s *inred.Store) error { return s.FlushAll() },
		"Del":          func(c *intCache, s *inred.Store) error { _, err := s.Del(c.Key("k")); return err },
		"SetEx":        func(c *intCache, s *inred.Store) error { return s.SetEx(c.Key("k"), "brief", ms) },
	} {
		t.Run(name, func(t *testing.T) {
			for _, pause := range []time.Duration{2 * ms, 2 * time.Second} { // during the old load, and after it
				synctest.Test(t, func(t *testing.T) {
					c, store := (&source{delay: time.Second}).open(t, cache.Options[int]{})
					go gets(t, c, "k", 1)
					synctest.Wait()
					require.NoError(t, write(c, store))
					time.Sleep(pause)
					gets(t, c, "k", 2)
					time.Sleep(time.Second)
					gets(t, c, "k", 2)
					assert.EqualValues(t, 1, c.Stats().Discarded)
				})
			}
		})
	}
}

func TestLoadOutlivesItsFirstCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type key struct{}
		var kept context.Context
		s, start := &source{delay: time.Second}, time.Now()
		c := newCache(t, newStore(t, inred.Options{}), cache.Options[int]{Load: func(ctx context.Context, k string) (int, time.Duration, error) {
			assert.Equal(t, "trace", ctx.Value(key{}))
			kept = ctx
			return s.load(ctx, k)
		}})
		ctx, cancel := context.WithTimeout(context.WithValue(t.Context(), key{}, "trace"), ms)
		defer cancel()
		_, err := c.Get(ctx, "k")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, ms, time.Since(start))
		_, err = c.Get(ctx, "too late to start")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		gets(t, c, "k", 1)
		assert.EqualValues(t, 1, s.calls.Load())
		require.ErrorIs(t, kept.Err(), context.Canceled)
	})
}

func TestFailureFreesEveryone(t *testing.T) {
	for name, fail := range map[string]func(){"error": func() {}, "panic": func() { panic("boom") }, "exit": runtime.Goexit} {
		t.Run(name, func(t *testing.T) {
			eitherContext(t, func(t *testing.T, ctx context.Context) {
				var calls, freed atomic.Int64
				c := newCache(t, newStore(t, inred.Options{}), cache.Options[int]{MaxLoads: 1, Load: func(context.Context, string) (int, time.Duration, error) {
					if time.Sleep(time.Second); calls.Add(1) > 1 {
						return 7, 0, nil
					}
					fail()
					return 0, 0, errSource
				}})
				together(10, func(int) {
					_, err := c.Get(ctx, "k")
					var panicked *cache.PanicError
					if freed.Add(1); name == "error" {
						assert.ErrorIs(t, err, errSource)
					} else if assert.ErrorAs(t, err, &panicked) {
						assert.Contains(t, string(panicked.Stack), "flight_test.go")
					}
				})
				assert.GreaterOrEqual(t, freed.Load(), int64(9)) // Goexit may take the loader's own
				gets(t, c, "k", 7)
			})
		})
	}
}

func TestHungLoadEndsWithTheTimeoutOrTheStore(t *testing.T) {
	eitherContext(t, func(t *testing.T, ctx context.Context) {
		c, store := (&source{delay: time.Hour}).open(t, cache.Options[int]{})
		start := time.Now()
		_, err := c.Get(ctx, "k")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		time.AfterFunc(time.Second, func() { assert.NoError(t, store.Close()) })
		together(3, func(int) {
			_, err := c.Get(ctx, "k")
			assert.ErrorIs(t, err, inred.ErrClosed)
		})
		assert.Equal(t, time.Minute+time.Second, time.Since(start))
		fails(t, c, "k", inred.ErrClosed)
		require.ErrorIs(t, c.Set("k", 1), inred.ErrClosed)
		require.ErrorIs(t, c.Clear(), inred.ErrClosed)
	})
}

func TestBoundHoldsWhenGetReturns(t *testing.T) {
	store := newStore(t, inred.Options{MaxKeys: 10})
	c := newCache(t, store, cache.Options[int]{Load: new(source).load})
	for i := 1; i <= 2000; i++ {
		gets(t, c, strconv.Itoa(i), i)
		require.LessOrEqual(t, store.Stats().Keys, int64(10))
	}
}

func TestMaxLoads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := &source{delay: time.Second}, time.Now()
		c, _ := s.open(t, cache.Options[int]{MaxLoads: 4})
		together(20, func(i int) {
			_, err := c.Get(t.Context(), strconv.Itoa(i))
			assert.NoError(t, err)
		})
		assert.Equal(t, 5*time.Second, time.Since(start))

		ctx, cancel := context.WithTimeout(t.Context(), ms)
		defer cancel()
		together(20, func(i int) { _, _ = c.Get(ctx, strconv.Itoa(100+i)) })
		time.Sleep(time.Hour)
		assert.EqualValues(t, 24, s.calls.Load(), "loads that nobody waits for do not start")
	})
}

func TestLoadersThatGetOtherKeysKeepWithinMaxLoads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const limit = 2
		var c *cache.Cache[int]
		var running atomic.Int32
		query := func() {
			assert.LessOrEqual(t, int(running.Add(1)), limit)
			time.Sleep(ms)
			running.Add(-1)
		}
		depth := func(ctx context.Context, path string) (int, time.Duration, error) {
			query()
			defer query()
			if path == "" {
				return 0, 0, nil
			}
			together(2, func(i int) { _, _ = c.Get(ctx, path[:(len(path)-1)*i]) })
			n, err := c.Get(ctx, path[:len(path)-1])
			return n + 1, 0, err
		}
		c = newCache(t, newStore(t, inred.Options{}), cache.Options[int]{Load: depth, MaxLoads: limit})
		start := time.Now()
		together(30, func(i int) {
			path := strconv.Itoa(i * i)
			gets(t, c, path, len(path))
		})
		assert.Less(t, time.Since(start), time.Second)
	})
}

func TestGetMany(t *testing.T) {
	eitherContext(t, func(t *testing.T, ctx context.Context) {
		var asked [][]string
		store := newStore(t, inred.Options{})
		c := newCache(t, store, cache.Options[int]{Jitter: -1, LoadMany: func(_ context.Context, keys []string) (map[string]cache.Loaded[int], error) {
			asked = append(asked, keys)
			time.Sleep(time.Second)
			found := map[string]cache.Loaded[int]{"unasked": {}}
			for _, key := range keys {
				if n, err := strconv.Atoi(key); err == nil {
					found[key] = cache.Loaded[int]{Value: n, TTL: time.Duration(n) * time.Hour}
				} else if key == "broken" {
					return nil, errSource
				}
			}
			return found, nil
		}})
		require.NoError(t, c.Set("1", 100))
		go gets(t, c, "2", 2)
		synctest.Wait()
		time.AfterFunc(ms, func() { assert.NoError(t, c.Set("4", 400)) })
		got, err := c.GetMany(ctx, []string{"1", "2", "3", "3", "absent", "4"})
		require.NoError(t, err)
		assert.Equal(t, map[string]int{"1": 100, "2": 2, "3": 3, "4": 4}, got)
		ttl, _ := store.TTL(c.Key("3"))
		assert.Equal(t, 3*time.Hour, ttl)

		got, err = c.GetMany(ctx, []string{"4", "absent", "5", "broken"})
		require.ErrorIs(t, err, errSource)
		assert.Equal(t, map[string]int{"4": 400}, got)
		assert.Equal(t, [][]string{{"2"}, {"3", "absent", "4"}, {"5", "broken"}}, asked)
		assert.EqualValues(t, 5, store.Stats().Keys)

		single, _ := new(source).open(t, cache.Options[int]{})
		got, err = single.GetMany(ctx, []string{"a", "b", "a"})
		require.NoError(t, err)
		assert.Equal(t, map[string]int{"a": 1, "b": 2}, got)
	})
}

func TestCallersCodeMayUseTheCache(t *testing.T) {
	eitherContext(t, func(t *testing.T, ctx context.Context) {
		var c *cache.Cache[int]
		var now atomic.Int64
		now.Store(1e12)
		store := newStore(t, inred.Options{
			Now: func() time.Time { return time.UnixMilli(now.Load()) },
			OnRemove: func(r inred.Removal) { // for keys that the call which delivers this is loading
				gets(t, c, "a", 1)
				if r.Cause == inred.Replaced {
					gets(t, c, "b", 1)
				}
			},
		})
		c = newCache(t, store, cache.Options[int]{
			TTL: time.Second, StaleFor: time.Minute,
			Size: func(int) int { return int(store.Stats().Keys) },
			LoadMany: func(_ context.Context, keys []string) (map[string]cache.Loaded[int], error) {
				_, _ = c.Peek(keys[0])
				return map[string]cache.Loaded[int]{"a": {Value: 1}, "b": {Value: 1}}, nil
			},
		})
		for _, pause := range []int64{0, 2000, 100_000} { // absent, stale, expired
			now.Add(pause)
			got, err := c.GetMany(ctx, []string{"a", "b"})
			require.NoError(t, err)
			assert.Len(t, got, 2)
			synctest.Wait()
		}
	})
}

func TestListenerPanicStrandsNoLoad(t *testing.T) {
	eitherContext(t, func(t *testing.T, ctx context.Context) {
		var once atomic.Bool
		store := newStore(t, inred.Options{MaxKeys: 1, OnRemove: func(inred.Removal) {
			if !once.Swap(true) {
				panic("boom")
			}
		}})
		c := newCache(t, store, cache.Options[int]{LoadMany: func(context.Context, []string) (map[string]cache.Loaded[int], error) {
			time.Sleep(time.Second)
			return map[string]cache.Loaded[int]{"a": {}, "b": {}, "c": {Value: 3}}, nil
		}})
		go func() {
			defer func() { _ = recover() }()
			_, _ = c.GetMany(ctx, []string{"a", "b", "c"})
		}()
		synctest.Wait()
		gets(t, c, "c", 3)
	})
}

func TestLoaderThatIgnoresItsContext(t *testing.T) {
	eitherContext(t, func(t *testing.T, ctx context.Context) {
		var calls atomic.Int64
		release, start := make(chan struct{}), time.Now()
		store := newStore(t, inred.Options{})
		c := newCache(t, store, cache.Options[int]{MaxLoads: 1, TTL: time.Hour, RefreshAhead: time.Hour, Load: func(context.Context, string) (int, time.Duration, error) {
			n := int(calls.Add(1))
			if n%2 == 1 {
				<-release
			}
			return n, 0, nil
		}})
		go func() { _, _ = c.Get(ctx, "k") }()
		time.Sleep(time.Second)
		_, err := c.Get(ctx, "k")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, time.Minute, time.Since(start))
		gets(t, c, "k", 2)
		release <- struct{}{}
		time.Sleep(40 * time.Minute)
		gets(t, c, "k", 2) // not the late result; and this refresh hangs
		time.Sleep(2 * time.Minute)
		gets(t, c, "k", 2)
		synctest.Wait()
		gets(t, c, "k", 4)

		time.AfterFunc(time.Second, func() { assert.NoError(t, store.Close()) })
		fails(t, c, "other", inred.ErrClosed)
		close(release)
	})
}

func TestALoaderLendsItsPlaceToALoadOnItsOwnGoroutine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c *cache.Cache[int]
		c = newCache(t, newStore(t, inred.Options{}), cache.Options[int]{MaxLoads: 1, Load: func(ctx context.Context, key string) (int, time.Duration, error) {
			if key == "" {
				return 0, 0, nil
			}
			n, err := c.Get(context.WithoutCancel(ctx), key[1:])
			return n + 1, 0, err
		}})
		start := time.Now()
		gets(t, c, "abc", 3)
		assert.Zero(t, time.Since(start))
	})
}

func TestGetGivesUpWhileComputeHasItsKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := new(source).open(t, cache.Options[int]{})
		done := make(chan error)
		go func() {
			_, err := c.Compute("k", func(int, bool) (int, cache.Action) {
				time.Sleep(time.Minute)
				return 7, cache.Store
			})
			done <- err
		}()
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := c.Get(ctx, "k")
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		ctx, cancel = context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = c.Refresh(ctx, "k")
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		gets(t, c, "k", 7)
		require.NoError(t, <-done)
	})
}

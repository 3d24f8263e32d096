package store_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/test/heaptest"
)

func forPolicies(t *testing.T, policies []inred.Policy, test func(*testing.T, inred.Policy)) {
	for _, policy := range policies {
		t.Run(policy.String(), func(t *testing.T) { test(t, policy) })
	}
}

func TestTheBoundHoldsOnAFrozenClock(t *testing.T) {
	forPolicies(t, evictingPolicies, func(t *testing.T, policy inred.Policy) {
		for _, bound := range []int{1, 2, 50, 100} {
			s := newStore(t, inred.Options{MaxKeys: bound, Policy: policy, Now: new(manualClock).now})
			keys := series("key", bound+work(1000))
			for i, key := range keys {
				require.NoError(t, s.SetEx(key, key, time.Hour))
				require.Equal(t, key, must(s.Get(key)), "a write never evicts its own key")
				require.Equal(t, min(i+1, bound), must(s.DBSize()))
			}
			require.EqualValues(t, len(keys)-bound, s.Stats().Evicted)
			require.Equal(t, 1, must(s.Del(keys[len(keys)-1])))
			require.ErrorIs(t, errorOf(s.Get(keys[len(keys)-1])), inred.ErrNotFound)
		}
	})
}

func TestKeysThatMayNotBeEvictedFillTheBound(t *testing.T) {
	for name, opts := range map[string]inred.Options{
		"no eviction": {Policy: inred.NoEviction},
		"no TTL":      {Policy: inred.VolatileTTL},
		"pinned":      {Pinned: []string{"other", "key"}},
	} {
		t.Run(name, func(t *testing.T) {
			opts.MaxKeys = 10
			s := newStore(t, opts)
			setAll(t, s, series("key", 9), 0)
			require.ErrorIs(t, s.MSet("key0", "new", "key9", "v", "key10", "v"), inred.ErrOutOfMemory)
			require.Equal(t, "key0", must(s.Get("key0")))
			require.NoError(t, s.MSet("key0", "new", "key9", "v"))
			require.ErrorIs(t, s.SetEx("more", "v", time.Hour), inred.ErrOutOfMemory)
			require.ErrorIs(t, errorOf(s.LPush("more", "v")), inred.ErrOutOfMemory)
			require.ErrorIs(t, errorOf(s.Copy("key0", "more", false)), inred.ErrOutOfMemory)
			require.NoError(t, s.Set("key1", "a longer value"))
			require.NoError(t, s.Rename("key1", "key10"))
			must(s.Del("key2"))
			require.NoError(t, s.Set("more", "v"))
			require.Zero(t, s.Stats().Evicted)
		})
	}
}

func TestPinnedKeysOutliveAnyChurn(t *testing.T) {
	forPolicies(t, evictingPolicies, func(t *testing.T, policy inred.Policy) {
		clock := new(manualClock)
		s := newStore(t, inred.Options{MaxKeys: 500, Policy: policy, Pinned: []string{"pin:"}, Now: clock.now})
		pinned := series("pin:", 497)
		setAll(t, s, pinned[1:], time.Minute)
		require.NoError(t, s.SetEx("loose", "v", time.Minute))
		require.NoError(t, s.Rename("loose", pinned[0]))
		setAll(t, s, series("key", work(200)+3), time.Hour)
		require.Equal(t, 500, must(s.DBSize()))
		require.NoError(t, s.SetMaxKeys(1))
		require.ElementsMatch(t, pinned, must(s.Keys("*")))
		clock.advance(time.Hour)
		require.Zero(t, must(s.DBSize()), "they still expire")
	})
}

func TestRacingWritersFillTheBoundExactly(t *testing.T) {
	const writers, bound = 4, 64
	s := newStore(t, inred.Options{MaxKeys: bound, Policy: inred.NoEviction})
	for round := range work(2000) {
		var stored atomic.Int64
		together(writers, func(w int) {
			for _, key := range series(fmt.Sprint(w, ":"), bound/writers+round%2) {
				if s.Set(key, "v") == nil {
					stored.Add(1)
				}
			}
		})
		require.EqualValues(t, bound, stored.Load(), "round %d", round)
		require.NoError(t, s.FlushAll())
	}
}

func TestTheBoundAndThePolicyChangeWhileRunning(t *testing.T) {
	s := newStore(t, inred.Options{})
	keys := series("key", 2000)
	for _, policy := range evictingPolicies {
		require.NoError(t, errors.Join(s.SetMaxKeys(0), s.SetMaxMemory(0)))
		setAll(t, s, keys, time.Hour)
		require.Equal(t, len(keys), must(s.DBSize()))
		require.NoError(t, errors.Join(s.SetPolicy(policy), s.SetMaxKeys(1000)))
		require.Equal(t, 1000, must(s.DBSize()))
		require.NoError(t, s.SetMaxMemory(20_000))
		require.InDelta(t, 17_000, s.Stats().Bytes, 3000, policy)
		require.NoError(t, s.SetMaxMemory(1))
		require.Zero(t, s.Stats().Bytes)
		require.ErrorIs(t, s.Set("k", "v"), inred.ErrOutOfMemory)
	}
	require.ErrorIs(t, s.SetMaxKeys(-1), inred.ErrInvalid)
	require.ErrorIs(t, s.SetMaxMemory(-1), inred.ErrInvalid)
	require.ErrorIs(t, s.SetPolicy(200), inred.ErrInvalid)
	require.ErrorIs(t, s.Set("k", "v"), inred.ErrOutOfMemory)
}

func TestEveryHitIsTheNewestVersionOfItsKey(t *testing.T) {
	forPolicies(t, allPolicies, func(t *testing.T, policy inred.Policy) {
		s := newStore(t, inred.Options{MaxKeys: 100, Policy: policy})
		stop := meanwhile(func(round int) {
			assert.NoError(t, errors.Join(s.SetMaxKeys(100+round%2*20), s.SetMaxMemory(int64(round%3*8000))))
			time.Sleep(time.Millisecond)
		})
		together(4, func(w int) {
			r, keys, newest := seeded(w), series(fmt.Sprint(w, ":"), 60), map[string]string{}
			for version := range work(4000) {
				switch key := pick(r, keys...); r.IntN(5) {
				case 0, 1:
					value := numbered(key+"=", version)
					if s.SetEx(key, value, pick(r, time.Millisecond, time.Hour)) == nil {
						newest[key] = value
					}
				case 2:
					must(s.Del(key))
					delete(newest, key)
				default:
					if got, err := s.Get(key); err == nil && !assert.Equal(t, newest[key], got) {
						return
					}
				}
			}
		})
		stop()
		require.LessOrEqual(t, must(s.DBSize()), 120)
	})
}

// churn overwrites, grows in place or deletes, and returns about the bytes written.
func churn(s *inred.Store, step int, key, value string) (written int, err error) {
	switch step % 10 {
	case 0:
		err = errorOf(s.Append("raw:"+key[:3], value))
	case 1:
		err = errorOf(s.HSetEx("hash:"+key[:3], 0, inred.Expiry{TTL: time.Hour}, key, value))
	case 2:
		err = errorOf(s.RPush("list:"+key[:3], value))
	case 3:
		err = errorOf(s.ZAdd("zset:"+key[:3], inred.Z{Member: key + value}))
	case 4:
		err = errorOf(s.SAdd("set:"+key[:3], key+value))
	case 5:
		err = errorOf(s.XAdd("stream:"+key[:3], key, value))
	case 6:
		return 0, errorOf(s.Del(key))
	default:
		err = s.SetBytes(key, []byte(value), time.Duration(step%2)*time.Hour)
	}
	return len(key) + len(value), err
}

func TestTheLiveHeapStaysAtTheBound(t *testing.T) {
	const bound = 2 << 20
	forPolicies(t, []inred.Policy{inred.Adaptive, inred.AllKeysLRU}, func(t *testing.T, policy inred.Policy) {
		s, r := newStore(t, inred.Options{MaxMemory: bound, Policy: policy}), seeded(1)
		filler := strings.Repeat("v", 3000)
		start := heaptest.Live()
		for step, total := 0, 0; total < work(20)*bound; step++ {
			total += must(churn(s, step, numbered("", 10_000+r.IntN(90_000)), filler[:r.IntN(pick(r, 50, 300, 3000))]))
			if step%64 == 0 {
				require.LessOrEqual(t, s.Stats().Bytes, int64(bound))
			}
		}
		require.InEpsilon(t, bound, heaptest.Live()-start, 0.05)
		must(s.DelPrefix(""))
		require.Zero(t, s.Stats().Bytes)
		require.Less(t, heaptest.Live()-start, int64(bound/20))
	})
}

func TestTableGrowthEvictsFewKeys(t *testing.T) {
	s := newStore(t, inred.Options{MaxMemory: 1 << 20, Policy: inred.AllKeysRandom})
	// Ever smaller values let ever more keys in, so the tables grow at the bound.
	var evicted int64
	for i := range 40_000 {
		must(0, s.Set(numbered("", 100_000+i), strings.Repeat("v", max(64-i/400, 0))))
		if i%32 == 0 {
			now := s.Stats().Evicted
			require.Less(t, now-evicted, int64(200), "of %d keys", s.Stats().Keys)
			evicted = now
		}
	}
	require.Positive(t, evicted)
}

func TestAValueIsStoredWholeOrRefused(t *testing.T) {
	const bound = 64 << 10
	writes := map[string]func(s *inred.Store, value string) (got string, err error){
		"Set": func(s *inred.Store, v string) (string, error) {
			if err := s.Set("k", v); err != nil {
				return "", err
			}
			return s.Get("k")
		},
		"SetRange": func(s *inred.Store, v string) (string, error) {
			if _, err := s.SetRange("k", 0, v); err != nil {
				return "", err
			}
			return s.GetRange("k", 0, -1)
		},
		"RPush": func(s *inred.Store, v string) (string, error) {
			if _, err := s.RPush("k", v); err != nil {
				return "", err
			}
			return s.LIndex("k", 0)
		},
		"ZAdd": func(s *inred.Store, v string) (string, error) {
			if _, err := s.ZAdd("k", inred.Z{Member: v}); err != nil {
				return "", err
			}
			return must(s.ZRange("k", 0, 0))[0], nil
		},
		"HSet": func(s *inred.Store, v string) (string, error) {
			if _, err := s.HSet("k", "f", v); err != nil {
				return "", err
			}
			return s.HGet("k", "f")
		},
	}
	s := newStore(t, inred.Options{MaxMemory: bound})
	for name, write := range writes {
		for _, edge := range []int{1, 44, 64, 255, 1024, 2047, 8192, 32 << 10, 56 << 10, bound - 1000, bound - 200, bound, 2 * bound} {
			for size := edge - 1; size <= edge+1; size++ {
				require.NoError(t, s.FlushAll())
				setAll(t, s, series("other", 20), 0)
				value := strings.Repeat("v", size)
				if got, err := write(s, value); err == nil {
					require.True(t, got == value, "%s of %d bytes", name, size)
					assert.LessOrEqual(t, s.Stats().Bytes, int64(bound), "%s of %d bytes", name, size)
				} else {
					require.ErrorIs(t, err, inred.ErrOutOfMemory)
					require.Greater(t, size, bound/2, name)
					require.Equal(t, 20, must(s.DBSize()), "%s of %d bytes", name, size)
				}
			}
		}
	}
}

func TestAFarBitIsRefusedBeforeAnythingIsAllocated(t *testing.T) {
	s := newStore(t, inred.Options{MaxMemory: 1 << 20})
	setAll(t, s, series("key", 10), 0)
	for _, key := range []string{"key0", "absent"} {
		before := heaptest.Allocated()
		require.ErrorIs(t, errorOf(s.SetBit(key, 1<<31, true)), inred.ErrOutOfMemory)
		require.Less(t, heaptest.Allocated()-before, int64(1<<20))
	}
	require.Equal(t, 10, must(s.DBSize()))
	require.Equal(t, "embstr", must(s.ObjectEncoding("key0")))
}

func setMaxMemory(tx *inred.Tx, bytes int64) error {
	return bridge.Scope(tx).Configure(func(s *keyspace.Settings) error { s.MaxMemory = bytes; return nil })
}

// Each of these calls has two steps, of which only the second needs much room.
func TestACallOfSeveralStepsIsRefusedWhole(t *testing.T) {
	longName := strings.Repeat("n", 3000)
	calls := map[string]func(c *inred.Tx) error{
		"MSet":           func(c *inred.Tx) error { return c.MSet("small", "w", "big", strings.Repeat("w", 3000)) },
		"SMove":          func(c *inred.Tx) error { return errorOf(c.SMove("set", "bigset", "m")) },
		"SMove to a new": func(c *inred.Tx) error { return errorOf(c.SMove("set", longName, "m")) },
		"LMove":          func(c *inred.Tx) error { return errorOf(c.LMove("list", longName, inred.Left, inred.Left)) },
	}
	for name, call := range calls {
		s := newStore(t, inred.Options{Pinned: []string{"big"}})
		require.NoError(t, s.MSet("small", "v", "big", strings.Repeat("v", 4000)))
		must(s.SAdd("set", "m"))
		must(s.SAdd("bigset", series("member", 100)...))
		must(s.RPush("list", "v"))
		before := contents(s)
		require.ErrorIs(t, s.AtomicAll(func(tx *inred.Tx) error {
			must(0, setMaxMemory(tx, 900))
			defer func() { must(0, setMaxMemory(tx, 0)) }()
			return call(tx)
		}), inred.ErrOutOfMemory, name)
		assert.Equal(t, before, contents(s), name)
	}
}

func TestServingAWaiterDoesNotEvictTheWritersKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for range 20 {
			s := newStore(t, inred.Options{MaxKeys: 3, Policy: inred.AllKeysRandom})
			setAll(t, s, series("key", 3), 0)
			moved := waiting(func() string { return answer(s.BLMove(t.Context(), "from", "to", inred.Left, inred.Left)) })
			must(s.RPush("from", "a", "b"))
			require.Equal(t, answer("a", nil), <-moved)
			require.Equal(t, 2, must(s.Exists("from", "to")))
		}
	})
}

func TestUsageIsKeptOnlyByPoliciesThatNeedIt(t *testing.T) {
	clock := new(manualClock)
	s := newStore(t, inred.Options{Now: clock.now})
	require.NoError(t, s.Set("k", "v"))
	require.ErrorIs(t, errorOf(s.ObjectFreq("k")), inred.ErrNotTracked)
	require.ErrorIs(t, errorOf(s.ObjectIdleTime("k")), inred.ErrNotTracked)

	require.NoError(t, s.SetMaxKeys(100))
	require.ErrorIs(t, errorOf(s.ObjectFreq("k")), inred.ErrNotTracked, "the adaptive policy skips most hits of a hot key")

	require.NoError(t, s.SetPolicy(inred.AllKeysLRU))
	clock.advance(time.Minute)
	must(s.Exists("k"))
	require.Equal(t, time.Minute, must(s.ObjectIdleTime("k")))
	must(s.Touch("k"))
	require.Zero(t, must(s.ObjectIdleTime("k")))

	require.NoError(t, s.SetPolicy(inred.AllKeysLFU))
	before := must(s.ObjectFreq("k"))
	must(s.Get("k"))
	require.Equal(t, before+1, must(s.ObjectFreq("k")))
}

func TestKeysInUseOutlastAScan(t *testing.T) {
	forPolicies(t, []inred.Policy{inred.Adaptive, inred.AllKeysLRU, inred.AllKeysLFU}, func(t *testing.T, policy inred.Policy) {
		clock := new(manualClock)
		s := newStore(t, inred.Options{MaxKeys: 200, Policy: policy, Now: clock.now, CountHits: true})
		for i := range 5000 {
			clock.advance(5 * time.Millisecond)
			if hot := numbered("hot", i%20); errorOf(s.Get(hot)) != nil {
				must(0, s.Set(hot, "v"))
			}
			must(0, s.Set(numbered("once", i), "v"))
		}
		require.Greater(t, s.Stats().HitRatio(), 0.95)
	})
}

// BenchmarkSetBesidePinnedKeys evicts where samples find almost nothing that they may.
func BenchmarkSetBesidePinnedKeys(b *testing.B) {
	const pinned = 500_000
	s := newStore(b, inred.Options{Pinned: []string{"pin"}})
	setAll(b, s, series("pin", pinned), 0)
	keys := series("key", 1<<16)
	for _, room := range []int{1, 100, 10_000} {
		b.Run(numbered("room=", room), func(b *testing.B) {
			require.NoError(b, s.SetMaxKeys(pinned+room))
			for i := 0; b.Loop(); i++ {
				must(0, s.Set(keys[i%len(keys)], "v"))
			}
		})
	}
}

// A Set that nobody hears of evicts before the totals know of it.
func TestTheTotalsSurviveChangesBesideEvictingWriters(t *testing.T) {
	const bound = 200
	s := newStore(t, inred.Options{MaxKeys: bound, MaxMemory: 1 << 20})
	stop := meanwhile(func(round int) {
		switch round % 4 {
		case 0:
			assert.NoError(t, s.SetPolicy(pick(seeded(round), inred.Adaptive, inred.AllKeysLRU, inred.AllKeysRandom)))
		case 1:
			must(s.Events(inred.EventArgs{})).Close()
		case 2:
			must(s.Save(io.Discard))
		case 3:
			must(s.Watch(series("key", 8)...)).Close()
		}
		assert.NoError(t, invariantsOf(s))
	})
	together(4, func(w int) {
		r := seeded(w)
		for range work(20_000) {
			value := make([]byte, r.IntN(100))
			assert.NoError(t, s.SetBytes(numbered("key", r.IntN(5*bound)), value, pick(r, 0, time.Hour)))
		}
	})
	stop()
	require.InDelta(t, bound-2, must(s.DBSize()), 2, "each writer may evict for the same key")
}

func TestAMoveThatCannotFitChangesNothing(t *testing.T) {
	s := newStore(t, inred.Options{MaxMemory: 64 << 10, Policy: inred.NoEviction})
	element, name := strings.Repeat("e", 20<<10), strings.Repeat("n", 30<<10)
	must(s.RPush("list", element))
	must(s.SAdd("set", element))
	before := contents(s)
	assert.ErrorIs(t, s.Rename("list", name), inred.ErrOutOfMemory)
	assert.ErrorIs(t, errorOf(s.Copy("list", name, false)), inred.ErrOutOfMemory)
	assert.ErrorIs(t, errorOf(s.LMove("list", name, inred.Left, inred.Left)), inred.ErrOutOfMemory)
	assert.ErrorIs(t, errorOf(s.SMove("set", name, element)), inred.ErrOutOfMemory)
	assert.False(t, must(s.SMove("set", name, "stranger")))
	assert.Equal(t, before, contents(s))
}

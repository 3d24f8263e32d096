package store_test

import (
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

// Each call is the first to meet the dead keys, so it cannot lean on another's work.
func TestNoCommandSeesADeadKey(t *testing.T) {
	for seed, name := range commandNames() {
		clock := new(manualClock)
		dead := newStore(t, inred.Options{MaxMemory: 1 << 20, Now: clock.now})
		empty := newStore(t, inred.Options{MaxMemory: 1 << 20, Now: clock.now})
		r1, r2 := seeded(seed), seeded(seed)
		for range work(8) {
			addSamples(dead)
			for _, key := range sampleKeys {
				must(dead.Expire(key, time.Second))
			}
			require.NoError(t, empty.FlushAll())
			clock.advance(time.Second + time.Millisecond)
			call, want, _ := callAtRandom(r1, empty, name)
			_, got, _ := callAtRandom(r2, dead, name)
			if name == "Scan" { // its cursor may depend on the dead
				require.Contains(t, got(), "Scan [] ", call())
			} else {
				require.Equal(t, want(), got(), call())
			}
		}
	}
}

func TestAKeyLivesThroughItsLastMillisecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{})
		require.NoError(t, s.SetEx("k", "v", time.Second))
		require.NoError(t, s.SetEx("brief", "v", time.Nanosecond))
		require.Equal(t, time.Millisecond, must(s.TTL("brief")))
		time.Sleep(time.Second)
		require.Equal(t, "v", must(s.Get("k")))
		require.Zero(t, must(s.TTL("k")))
		time.Sleep(time.Millisecond)
		require.ErrorIs(t, errorOf(s.Get("k")), inred.ErrNotFound)
	})
}

func TestKeysThatNobodyReadsAreCollected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		expired := 0
		s := newStore(t, inred.Options{OnRemove: func(r inred.Removal) {
			if r.Cause == inred.Expired {
				expired++
			}
		}})
		n := work(20_000)
		// The timer must move forward, and keep going after each sweep.
		for _, ttl := range []time.Duration{time.Hour, time.Second, time.Minute} {
			setAll(t, s, series(ttl.String(), n), ttl)
		}
		start := time.Now()
		for i, ttl := range []time.Duration{time.Second, time.Minute, time.Hour} {
			time.Sleep(time.Until(start.Add(ttl)))
			require.EqualValues(t, (3-i)*n, s.Stats().Keys)
			time.Sleep(time.Second)
			synctest.Wait()
			require.Equal(t, (i+1)*n, expired)
			require.NoError(t, invariantsOf(s))
		}
		require.Equal(t, inred.Stats{Expired: int64(3 * n)}, s.Stats())
	})
}

func TestCollectionFollowsAChangedDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{})
		setAll(t, s, []string{"sooner", "later", "kept", "overwritten", "moved"}, time.Minute)
		must(s.Expire("sooner", time.Second))
		must(s.GetEx("later", inred.Expiry{TTL: time.Hour}))
		must(s.Persist("kept"))
		must(0, s.Set("overwritten", "v"))
		must(s.Copy("moved", "copied", false))
		must(0, s.Rename("moved", "renamed"))
		for _, step := range []struct {
			sleep time.Duration
			left  int64
		}{{2 * time.Second, 5}, {time.Minute, 3}, {time.Hour, 2}} {
			time.Sleep(step.sleep)
			require.Equal(t, step.left, s.Stats().Keys)
		}
	})
}

func TestCollectionFollowsACallersClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := new(manualClock)
		s := newStore(t, inred.Options{Now: clock.now})
		require.NoError(t, s.SetEx("k", "v", time.Hour))
		time.Sleep(time.Second)
		require.EqualValues(t, 1, s.Stats().Keys)
		clock.advance(2 * time.Hour)
		time.Sleep(time.Second)
		require.Zero(t, s.Stats().Keys)
	})
}

func TestFieldsExpire(t *testing.T) {
	for _, n := range []int{3, 1000} {
		synctest.Test(t, func(t *testing.T) {
			s, fields := newStore(t, inred.Options{}), series("field", n)
			for _, field := range fields {
				must(s.HSet("source", field, "v"))
			}
			must(s.HExpire("source", time.Minute, 0, fields...))
			must(s.HExpire("source", time.Hour, inred.GT, fields[0]))
			must(s.Copy("source", "unread", false))
			must(0, s.Rename("source", "read"))
			full := s.Stats().Bytes

			time.Sleep(time.Minute)
			require.Equal(t, n, must(s.HLen("read")))
			time.Sleep(time.Millisecond)
			require.Equal(t, fields[:1], must(s.HKeys("read")))
			time.Sleep(time.Second)
			require.Less(t, s.Stats().Bytes, full)

			must(s.HPersist("read", fields[0]))
			time.Sleep(time.Hour)
			require.EqualValues(t, 1, s.Stats().Keys)
			require.Equal(t, []inred.Maybe[time.Duration]{{Value: inred.NoTTL, Found: true}}, must(s.HTTL("read", fields[0])))
		})
	}
}

func TestAHashWhoseFieldsAreAllDeadIsGone(t *testing.T) {
	for name, sees := range map[string]func(s *inred.Store) bool{
		"Exists":    func(s *inred.Store) bool { return must(s.Exists("h")) > 0 },
		"DBSize":    func(s *inred.Store) bool { return must(s.DBSize()) > 0 },
		"Keys":      func(s *inred.Store) bool { return len(must(s.Keys("*"))) > 0 },
		"RandomKey": func(s *inred.Store) bool { return errorOf(s.RandomKey()) == nil },
		"SetNX":     func(s *inred.Store) bool { return !must(s.SetNX("h", "v", 0)) },
		"Scan": func(s *inred.Store) bool {
			keys, _, err := s.Scan(0, inred.ScanArgs{})
			return len(must(keys, err)) > 0
		},
	} {
		clock := new(manualClock)
		s := newStore(t, inred.Options{Now: clock.now})
		must(s.HSetEx("h", 0, inred.Expiry{TTL: time.Second}, series("f", 2000)...))
		require.True(t, sees(s), name)
		clock.advance(time.Second + time.Millisecond)
		require.False(t, sees(s), name)
	}
}

func TestACallOnSeveralKeysSeesOneInstant(t *testing.T) {
	clock := new(manualClock)
	s := newStore(t, inred.Options{Now: func() time.Time { clock.advance(time.Millisecond); return clock.now() }})
	keys := series("key", 100)
	for ttl := range time.Duration(5) {
		require.NoError(t, s.AtomicAll(func(tx *inred.Tx) error {
			for _, key := range keys {
				must(0, tx.SetEx(key, "v", (ttl+1)*time.Millisecond))
			}
			require.Equal(t, len(keys), must(tx.DBSize()))
			return nil
		}))
		for range 4 {
			values := must(s.MGet(keys...))
			require.NotContains(t, values, inred.Maybe[string]{Found: !values[0].Found, Value: "v"[len(values[0].Value):]})
			require.Zero(t, must(s.Exists(keys...))%len(keys))
		}
	}
}

// A read of many keys takes them in groups. Here one from the first group dies,
// and then one from the last is born, so no instant has both.
func TestMGetDoesNotJoinTwoInstants(t *testing.T) {
	for round := range 20 {
		var s *inred.Store
		var afterReading func()
		clock, last := new(manualClock), numbered("last", round)
		s = newStore(t, inred.Options{Now: func() time.Time {
			now := clock.now()
			if act := afterReading; act != nil {
				afterReading = nil
				act()
			}
			return now
		}})
		require.NoError(t, s.SetEx("first", "v", time.Second))
		afterReading = func() {
			clock.advance(time.Minute)
			must(0, s.Set(last, "v"))
		}
		values := must(s.MGet(append(slices.Repeat([]string{"first"}, 200), last)...))
		require.Nil(t, afterReading)
		require.False(t, values[0].Found && values[200].Found)
	}
}

func TestDistantDeadlinesDoNotWrap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{})
		require.NoError(t, s.SetEx("ttl", "v", math.MaxInt64))
		for _, at := range []time.Time{time.UnixMilli(math.MaxInt64), time.UnixMilli(math.MaxInt64 - 1), time.Unix(1<<62, 0)} {
			must(s.SetArgs(at.String(), "v", inred.SetArgs{Expiry: inred.Expiry{At: at}}))
		}
		time.Sleep(100 * 365 * 24 * time.Hour)
		require.Len(t, must(s.Keys("*")), 4)
		for _, key := range must(s.Keys("*")) {
			require.Positive(t, must(s.TTL(key)))
		}
		require.True(t, must(s.Expire("ttl", math.MinInt64)))
		require.Zero(t, must(s.Exists("ttl")))
		require.ErrorIs(t, s.SetEx("ttl", "v", 0), inred.ErrInvalidTTL)
	})
}

func TestCopyingNoDeadlineKeepsTheKey(t *testing.T) {
	s := newStore(t, inred.Options{})
	require.NoError(t, s.MSet("from", "1", "to", "2"))
	none := must(s.ExpireTime("from"))
	require.ErrorIs(t, errorOf(s.ExpireAt("to", none)), inred.ErrInvalidTTL)
	require.Equal(t, "2", must(s.Get("to")))

	require.True(t, must(s.ExpireAt("to", time.UnixMilli(none.UnixMilli()))))
	require.Zero(t, must(s.Exists("to")))
}

func TestExpiryIsExactUnderSynctest(t *testing.T) {
	outside := newStore(t, inred.Options{}) // closing it must not touch a bubble's timer
	synctest.Test(t, func(t *testing.T) {
		for _, s := range []*inred.Store{newStore(t, inred.Options{}), outside} {
			must(0, s.SetEx("k", "v", time.Hour))
			require.Equal(t, "v", must(s.Get("k")))
			time.Sleep(time.Hour)
			require.Equal(t, "v", must(s.Get("k")))
			time.Sleep(time.Millisecond)
			require.ErrorIs(t, errorOf(s.Get("k")), inred.ErrNotFound)
		}
	})
}

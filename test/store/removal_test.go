package store_test

import (
	"io"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
)

func TestTheListenerHearsEachCause(t *testing.T) {
	var heard []inred.Removal
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{MaxKeys: 1, OnRemove: func(r inred.Removal) { heard = append(heard, r) }})
		must(0, s.Set("a", "1"))
		must(0, s.Set("a", "2"))
		must(s.Incr("a"))
		must(s.Del("a"))
		must(s.SetRange("b", 0, "raw"))
		must(s.LPush("c", "v"))
		must(s.LPop("c"))
		must(0, s.SetEx("d", "brief", time.Second))
		time.Sleep(time.Minute)
		synctest.Wait()
		must(0, s.Set("e", "last"))
		must(0, s.FlushAll())
	})
	require.Equal(t, []inred.Removal{
		{Key: "a", Cause: inred.Replaced, Type: inred.TypeString, Value: "1"},
		{Key: "a", Cause: inred.Deleted, Type: inred.TypeString, Value: "3"},
		{Key: "b", Cause: inred.Evicted, Type: inred.TypeString, Value: "raw"},
		{Key: "c", Cause: inred.Deleted, Type: inred.TypeList},
		{Key: "d", Cause: inred.Expired, Type: inred.TypeString, Value: "brief"},
		{Key: "e", Cause: inred.Deleted, Type: inred.TypeString, Value: "last"},
	}, heard)
}

func TestEachValueLeavesOnceAndInOrder(t *testing.T) {
	var heard, written atomic.Int64
	var inside atomic.Bool
	last := map[string]int{}
	s := newStore(t, inred.Options{MaxKeys: 20, OnRemove: func(r inred.Removal) {
		assert.False(t, inside.Swap(true), "one call at a time")
		version := must(strconv.Atoi(r.Value))
		assert.Greater(t, version, last[r.Key])
		last[r.Key] = version
		inside.Store(false)
		heard.Add(1)
	}})
	together(4, func(w int) {
		r, keys := seeded(w), series(numbered("writer", w), 10)
		for version := range work(5000) {
			must(0, s.SetEx(pick(r, keys...), strconv.Itoa(version+1), pick(r, time.Millisecond, time.Hour)))
			if written.Add(1); version%500 == 0 {
				must(0, s.FlushAll())
			}
		}
	})
	require.NoError(t, s.FlushAll())
	require.Eventually(t, func() bool { return heard.Load() == written.Load() }, 10*time.Second, time.Millisecond)
}

func TestTheListenerMayUseTheStore(t *testing.T) {
	var s *inred.Store
	var heard []string
	s = newStore(t, inred.Options{OnRemove: func(r inred.Removal) {
		switch n := len(heard); n {
		case 3:
			must(0, s.Close())
		default:
			must(0, s.AtomicAll(func(tx *inred.Tx) error { return errorOf(tx.Del(numbered("key", n+1))) }))
		}
		heard = append(heard, r.Key)
	}})
	setAll(t, s, series("key", 10), 0)
	must(s.Del("key0"))
	require.Equal(t, series("key", 4), heard)
}

func TestAListenersPanicLosesNoOtherRemoval(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(io.Discard, nil)))
	keys := series("key", 300)
	for name, remove := range map[string]func(*testing.T, *inred.Store){
		"Del":      func(t *testing.T, s *inred.Store) { require.Panics(t, func() { _, _ = s.Del(keys...) }) },
		"FlushAll": func(t *testing.T, s *inred.Store) { require.Panics(t, func() { _ = s.FlushAll() }) },
		"expiry":   func(*testing.T, *inred.Store) { time.Sleep(time.Hour) },
	} {
		synctest.Test(t, func(t *testing.T) {
			var heard []string
			s := newStore(t, inred.Options{OnRemove: func(r inred.Removal) {
				heard = append(heard, r.Key)
				panic("in the listener")
			}})
			setAll(t, s, keys, time.Minute)
			remove(t, s)
			synctest.Wait()
			require.Equal(t, sorted(keys), sorted(heard), name)
			require.NoError(t, s.Set("k", "v"))
		})
	}
}

func TestASlowListenerSlowsWritersAndMissesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const writers, each = 4, 20_000
		var written, heard, behind atomic.Int64
		s := newStore(t, inred.Options{OnRemove: func(inred.Removal) {
			time.Sleep(100 * time.Microsecond)
			behind.Store(max(behind.Load(), written.Load()-heard.Add(1)))
		}})
		must(0, s.Set("k", "v"))
		events := must(s.Events(inred.EventArgs{Match: "rare"}))
		together(writers, func(int) {
			for range each {
				must(0, s.Set("k", "v"))
				written.Add(1)
			}
		})
		must(0, s.Set("rare", "v"))
		require.Equal(t, inred.Event{Key: "rare", Kind: inred.EventSet}, <-events.C())
		time.Sleep(time.Minute)
		require.EqualValues(t, writers*each, heard.Load())
		require.Less(t, behind.Load(), int64(each))
	})
}

func TestAWriterMayHoldALockThatTheListenerNeeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const removals = 10_000
		release, heard := make(chan struct{}), 0
		s := newStore(t, inred.Options{OnRemove: func(inred.Removal) {
			<-release
			heard++
		}})
		must(0, s.Set("k", "v"))
		waiting(func() error { return s.Set("k", "v") })
		for range removals - 1 {
			must(0, s.Set("k", "v"))
		}
		close(release)
		synctest.Wait()
		require.Equal(t, removals, heard)
	})
}

// A listener for events takes every write down the general path.
func TestTheShortCutsOfSetAndIncrAnswerAsTheGeneralPath(t *testing.T) {
	run := func(general bool) (transcript []any) {
		r, clock := seeded(1), new(manualClock)
		s := newStore(t, inred.Options{
			MaxMemory: 1 << 20, Pinned: []string{"key1"}, Now: clock.now,
			OnRemove: func(removal inred.Removal) { transcript = append(transcript, removal) },
		})
		bridge.Scope(s).Keyspace().PauseSweeps(true)
		if general {
			must(s.Events(inred.EventArgs{Match: "nothing"}))
		}
		for range work(20_000) {
			key, value := numbered("key", r.IntN(30)), pick(r, "7", "9223372036854775807", "", strings.Repeat("v", r.IntN(2000)))
			n, err := pick(r,
				func() (int64, error) { return 0, s.Set(key, value) },
				func() (int64, error) { return 0, s.SetEx(key, value, time.Second) },
				func() (int64, error) { return s.Incr(key) },
				func() (int64, error) { return s.IncrBy(key, 1<<62) },
				func() (int64, error) { return 0, errorOf(s.SAdd(key, value)) },
				func() (int64, error) { return 0, errorOf(s.Del(key)) },
			)()
			transcript = append(transcript, n, err)
			clock.advance(10 * time.Millisecond)
		}
		transcript = append(transcript, s.Stats())
		done := slices.Clone(transcript)
		return append(done, contents(s)) // the walk meets dead keys in any order
	}
	require.Equal(t, run(true), run(false))
}

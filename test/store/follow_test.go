package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
)

// lead writes to a store that follows, as its primary would.
func lead(s *inred.Store, keys []string, steps func(*inred.Tx)) {
	tx := new(inred.Tx)
	*bridge.Scope(tx) = must(bridge.Scope(s).Keyspace().Lead(keys))
	steps(tx)
	must(0, bridge.Scope(tx).End(nil))
}

func newFollower(t *testing.T, clock *manualClock) *inred.Store {
	s := newStore(t, inred.Options{Now: clock.now, MaxMemory: 8 << 20})
	require.NoError(t, bridge.Scope(s).Keyspace().Follow())
	return s
}

func TestAFollowerHidesADeadKeyUntilThePrimaryDecides(t *testing.T) {
	clock := new(manualClock)
	s := newFollower(t, clock)
	lead(s, nil, func(tx *inred.Tx) {
		for _, key := range series("timed", 20_000) {
			must(0, tx.SetEx(key, "v", time.Second))
		}
		must(0, tx.Set("lasting", "v"))
	})
	clock.advance(2 * time.Second)
	require.ErrorIs(t, errorOf(s.Get("timed1")), inred.ErrNotFound)
	require.Equal(t, []string{"lasting"}, must(s.Keys("*")))
	require.Equal(t, 1, must(s.DBSize()))
	require.Equal(t, "lasting", must(s.RandomKey()))

	lead(s, []string{"timed1"}, func(tx *inred.Tx) { require.True(t, must(tx.Persist("timed1"))) })
	require.Equal(t, "v", must(s.Get("timed1")))
	require.EqualValues(t, 20_001, s.Stats().Keys)
}

func TestAFollowerSetsDeadFieldsAside(t *testing.T) {
	for _, n := range []int{3, 700} {
		clock, fields := new(manualClock), series("field", n)
		s := newFollower(t, clock)
		lead(s, nil, func(tx *inred.Tx) {
			for i, field := range fields {
				must(tx.HSet("hash", field, field))
				must(tx.HExpire("hash", time.Duration(1+2*min(i, 2))*time.Second, 0, field))
			}
		})
		for _, left := range []int{n - 1, n - 2, 0} {
			clock.advance(2 * time.Second)
			require.Equal(t, left, must(s.HLen("hash")))
			require.Equal(t, min(left, 1), must(s.DBSize()))
			require.ErrorIs(t, errorOf(s.HGet("hash", fields[0])), inred.ErrNotFound)
			require.NoError(t, invariantsOf(s))
		}
		lead(s, []string{"hash"}, func(tx *inred.Tx) {
			require.Equal(t, n, must(tx.HLen("hash")))
			must(tx.HPersist("hash", fields[0]))
		})
		require.Equal(t, []string{fields[0]}, must(s.HKeys("hash")))
		lead(s, []string{"hash"}, func(tx *inred.Tx) { must(tx.HPersist("hash", fields[1])) })
		require.ElementsMatch(t, fields[:2], must(s.HKeys("hash")))
	}
}

func TestNoCommandChangesAFollower(t *testing.T) {
	s, r := newStore(t, inred.Options{Now: new(manualClock).now}), seeded(1)
	addSamples(s)
	require.NoError(t, bridge.Scope(s).Keyspace().Follow())
	want := contents(s)
	for _, name := range commandNames() {
		for range work(8) {
			_, _, _ = callAtRandom(r, s, name)
			require.NoError(t, s.AtomicAll(func(tx *inred.Tx) error {
				_, _, _ = callAtRandom(r, tx, name)
				return nil
			}))
		}
		require.Equal(t, want, contents(s), name)
	}
	require.ErrorIs(t, s.Set("key", "v"), inred.ErrReadOnly)
}

func TestReadsFailWhileAFollowerIsStale(t *testing.T) {
	s, stale := newFollower(t, new(manualClock)), errors.New("stale")
	ks := bridge.Scope(s).Keyspace()
	ks.FailReads(stale)
	lead(s, nil, func(tx *inred.Tx) {
		must(0, tx.FlushAll())
		must(0, tx.Set("key", "v"))
	})
	for _, err := range []error{errorOf(s.Get("key")), errorOf(s.Get("absent")), errorOf(s.MGet("key")), errorOf(s.TTL("key")), errorOf(s.DBSize()), errorOf(s.Keys("*"))} {
		require.ErrorIs(t, err, stale)
	}
	ks.FailReads(nil)
	require.Equal(t, "v", must(s.Get("key")))
}

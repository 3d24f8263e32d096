package store_test

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

func TestAnIndexKnowsEveryKeyAndCountsAgainstTheBound(t *testing.T) {
	const perKey = 1000
	clock, r, step := new(manualClock), seeded(1), 0
	s := newStore(t, inred.Options{Now: clock.now, MaxMemory: 1 << 20, MaxKeys: 14})
	addSamples(s)
	var mu sync.Mutex
	known := map[string]bool{}
	index := &keyspace.Index{
		Prefixes: []string{""},
		Reset:    func(bool) { clear(known) },
		Update: func(keys []keyspace.IndexedKey) int {
			mu.Lock()
			defer mu.Unlock()
			before := len(known)
			for _, key := range keys {
				delete(known, key.Name)
				if key.Entry != nil {
					known[strings.Clone(key.Name)] = true
				}
			}
			return perKey * (len(known) - before)
		},
	}
	scope := bridge.Scope(s)
	require.NoError(t, scope.AddIndex(index))
	for cursor := must(scope.Feed(index, 0)); cursor != 0; {
		cursor = must(scope.Feed(index, cursor))
	}
	for _, name := range commandNames() {
		runScript(s, r, clock, []string{name}, &step)
		_ = s.AtomicAll(func(tx *inred.Tx) error {
			_, _, _ = callAtRandom(r, tx, name)
			return errAbandon
		})
		want := must(s.Keys("*"))
		mu.Lock()
		got := slices.Collect(maps.Keys(known))
		mu.Unlock()
		require.ElementsMatch(t, want, got, name)
		require.NoError(t, invariantsOf(s), name)
	}
	with := s.Stats()
	require.NoError(t, scope.RemoveIndex(index))
	require.Equal(t, with.Bytes-perKey*with.Keys, s.Stats().Bytes)
}

func TestASamplerHearsEachUseOnce(t *testing.T) {
	s := newStore(t, inred.Options{})
	must(s.RPush("list", "a"))
	must(s.Incr("counter"))
	var heard []string
	bridge.Scope(s).Keyspace().Sample(func(name string, write bool) {
		heard = append(heard, map[bool]string{true: "write ", false: "read "}[write]+name)
	})
	must(0, s.Set("text", "v"))
	must(s.Get("text"))
	_, _ = s.Get("absent")
	must(s.Incr("counter"))
	must(s.LLen("list"))
	must(s.RPush("list", "b"))
	must(s.MGet("text"))
	require.Equal(t, []string{"write text", "read text", "read absent", "write counter", "read list", "write list", "read text"}, heard)
}

func TestSlowCallsAreReported(t *testing.T) {
	const least = 20 * time.Millisecond
	s := newStore(t, inred.Options{})
	must(s.RPush("list", "a"))
	var keys []string
	scope := bridge.Scope(s)
	scope.Keyspace().TimeCalls(least, func(call keyspace.SlowCall) {
		require.GreaterOrEqual(t, call.Took, least)
		keys = append(keys, call.Key)
	})
	nap := func() error { time.Sleep(2 * least); return nil }
	require.NoError(t, s.Atomic([]string{"held"}, func(*inred.Tx) error { return nap() }))
	must(scope.View("list", func(*keyspace.Entry) (int, error) { return 0, nap() }))
	require.Subset(t, keys, []string{"held", "list"})
}

func TestASlowReadIsReportedOnceItHasEnded(t *testing.T) {
	s := newStore(t, inred.Options{})
	must(s.RPush("list", "a"))
	scope, reading, reports := bridge.Scope(s), false, 0
	scope.Keyspace().TimeCalls(0, func(keyspace.SlowCall) {
		require.False(t, reading, "a writer of the key would wait for this goroutine")
		reports++
	})
	reading = true
	must(scope.View("list", func(*keyspace.Entry) (int, error) {
		reading = false
		return 0, nil
	}))
	require.Equal(t, 1, reports)
}

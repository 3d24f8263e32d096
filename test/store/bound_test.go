package store_test

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/cache"
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/stream"
)

func TestCopiesGoBeforeOriginals(t *testing.T) {
	for name, opts := range map[string]inred.Options{"bytes": {MaxMemory: 1 << 20}, "keys": {MaxKeys: 2000}} {
		t.Run(name, func(t *testing.T) {
			opts.Thresholds.HashValue = 100
			s := newStore(t, opts)
			addSamples(s)
			must(s.Del("string", "counter"))
			originals := must(s.Keys("*"))
			churn := func(prefix string) {
				for _, key := range series(prefix, 40_000) {
					must(0, s.Set(key, strings.Repeat("v", 100)))
					must(s.Get(key))
				}
			}
			churn("copy")
			require.Equal(t, len(originals), must(s.Exists(originals...)))

			// A cache of hashes works all the same, and strings can take up to half of it back.
			hashes := series("hash", 40_000)
			for _, key := range hashes {
				must(s.HSet(key, "field", strings.Repeat("v", 80))) // as large as a string
			}
			full := must(s.Exists(hashes...))
			require.Greater(t, full, must(s.DBSize())*2/5)
			churn("later")
			require.InDelta(t, 0.65, float64(must(s.Exists(hashes...)))/float64(must(s.DBSize())), 0.2)
		})
	}
}

func TestAWriteThatWouldNeedTheOriginalsIsRefused(t *testing.T) {
	s := newStore(t, inred.Options{MaxMemory: 1 << 20})
	must(s.RPush("original", strings.Repeat("v", 400<<10)))
	require.ErrorIs(t, s.Set("copy", strings.Repeat("v", 700<<10)), inred.ErrOutOfMemory)
	must(s.RPush("original", strings.Repeat("v", 400<<10)))
}

func TestWhateverGrowsIsAdmittedFirst(t *testing.T) {
	const bound = 1 << 20
	fields, hour := series(strings.Repeat("f", 300), 2000), inred.Expiry{TTL: time.Hour}
	var pairs []string
	for _, field := range fields {
		pairs = append(pairs, field, "v")
	}
	hash := func(s *inred.Store) { must(s.HSet("k", pairs...)) }
	strs := func(s *inred.Store) {
		for i := 0; s.Set(numbered("key:", 1000+i), "exactly 16 bytes") == nil; i++ {
		}
	}
	eachKey := func(s *inred.Store, fn func(key string) error) (err error) {
		for _, key := range must(s.Keys("*")) {
			err = cmp.Or(fn(key), err)
		}
		return err
	}
	queue := func(s *inred.Store) {
		for _, key := range []string{"k", "k2"} {
			must(0, s.XGroupCreateMkStream(key, "g", stream.Position{}))
			for range 20_000 {
				must(s.XAdd(key, "f", "v"))
			}
		}
	}
	read := func(s *inred.Store, keys ...string) error {
		return errorOf(s.XReadGroup(inred.XReadGroupArgs{Group: "g", Consumer: "c", Keys: keys}))
	}
	for name, c := range map[string]struct {
		fill func(*inred.Store)
		grow func(*inred.Store) error
	}{
		"HExpire": {hash, func(s *inred.Store) error { return errorOf(s.HExpire("k", time.Hour, 0, fields...)) }},
		"HGetEx":  {hash, func(s *inred.Store) error { return errorOf(s.HGetEx("k", hour, fields...)) }},
		"HSetEx":  {func(*inred.Store) {}, func(s *inred.Store) error { return errorOf(s.HSetEx("k", 0, hour, pairs...)) }},
		"Expire": {strs, func(s *inred.Store) error {
			return eachKey(s, func(key string) error { return errorOf(s.Expire(key, time.Hour)) })
		}},
		"GetEx": {strs, func(s *inred.Store) error {
			return eachKey(s, func(key string) error { return errorOf(s.GetEx(key, hour)) })
		}},
		"XReadGroup":        {queue, func(s *inred.Store) error { return read(s, "k") }},
		"XReadGroup of two": {queue, func(s *inred.Store) error { return read(s, "k", "k2") }},
		"XClaim": {queue, func(s *inred.Store) error {
			var ids []stream.ID
			for _, e := range must(s.XRange("k", stream.ID{}, stream.MaxID(), 0)) {
				ids = append(ids, e.ID)
			}
			return errorOf(s.XClaim("k", "g", "c", stream.ClaimOptions{Force: true}, ids...))
		}},
	} {
		s := newStore(t, inred.Options{MaxMemory: bound, Policy: inred.NoEviction})
		if invariants.Enabled && strings.HasPrefix(name, "X") {
			continue // a checked build reads the whole stream after each entry
		}
		c.fill(s)
		require.ErrorIs(t, c.grow(s), inred.ErrOutOfMemory, name)
		require.LessOrEqual(t, s.Stats().Bytes, int64(bound+1024), name) // a table may always grow by so much
	}
}

func TestNoWriteIsRefusedWhileDeadKeysHoldTheRoom(t *testing.T) {
	text := strings.Repeat("v", 60)
	for name, write := range map[string]func(s *inred.Store, key string) error{
		"Set":   func(s *inred.Store, key string) error { return s.Set(key, text) },
		"MSet":  func(s *inred.Store, key string) error { return s.MSet(key, text, key+"2", text) },
		"HSet":  func(s *inred.Store, key string) error { return errorOf(s.HSet(key, "f", text)) },
		"Copy":  func(s *inred.Store, key string) error { return errorOf(s.Copy("lasting", key, true)) },
		"Union": func(s *inred.Store, key string) error { return errorOf(s.SUnionStore(key, "lasting")) },
		"Atomic": func(s *inred.Store, key string) error {
			return s.Atomic([]string{key}, func(tx *inred.Tx) error { return tx.Set(key, text) })
		},
	} {
		clock := new(manualClock)
		s := newStore(t, inred.Options{MaxMemory: 1 << 20, Policy: inred.NoEviction, Now: clock.now})
		bridge.Scope(s).Keyspace().PauseSweeps(true)
		must(s.SAdd("lasting", text))
		for i := 0; s.SetEx(numbered("dead", i), text, time.Second) == nil; i++ {
		}
		clock.advance(time.Minute)
		for _, key := range series("live", 2000) {
			require.NoError(t, write(s, key), name)
		}
	}
}

func TestACacheGivesWayInALoggedStore(t *testing.T) {
	dir, opts := t.TempDir(), aof.Options{Sync: aof.SyncNever, Store: inred.Options{MaxMemory: 512 << 10}}
	for life := range 2 { // in the second, the store is full of values from the log
		s := must(aof.Open(dir, opts))
		pages := must(cache.New(s.Store, cache.Options[string]{
			Namespace: "page", Codec: cache.JSON[string]{},
			Load: func(context.Context, string) (string, time.Duration, error) { return strings.Repeat("v", 500), 0, nil },
		}))
		data := series(numbered("data", life), 500)
		setAll(t, s.Store, data, 0)
		for _, key := range series(numbered("cold", life), 3000) {
			must(pages.Get(context.Background(), key))
		}
		loads := pages.Stats().Loads
		for range 100 {
			must(pages.Get(context.Background(), numbered("hot", life)))
		}
		require.Equal(t, loads+1, pages.Stats().Loads)
		require.Equal(t, len(data), must(s.Exists(data...)))
		require.NoError(t, invariantsOf(s.Store))
		require.NoError(t, s.Close())
	}
}

// A yield waits for every spinning goroutine to use up its slice of 10 ms, so
// work that yielded after each of its thousands of steps would take minutes.
func TestStepwiseWorkGoesOnBesideSpinningGoroutines(t *testing.T) {
	s := newStore(t, inred.Options{})
	setAll(t, s, series("key", work(100_000)), 0)
	setAll(t, s, series("dying", work(100_000)), 300*time.Millisecond)
	var stopped atomic.Bool
	defer stopped.Store(true)
	for range 2 * runtime.GOMAXPROCS(0) {
		go func() {
			for !stopped.Load() {
			}
		}()
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for s.Stats().Keys > int64(work(100_000)) {
		require.NoError(t, ctx.Err(), "the sweep")
		time.Sleep(10 * time.Millisecond)
	}
	require.NoError(t, errorOf(s.SaveContext(ctx, io.Discard, inred.SaveOptions{})))
}

func TestAWriterEvictsOnlyItsOwnShareWhileTheBoundIsLowered(t *testing.T) {
	var s *inred.Store
	var evictedByWriter int64 = -1
	s = newStore(t, inred.Options{OnRemove: func(inred.Removal) {
		if evictedByWriter < 0 { // in the middle of SetMaxMemory
			before := s.Stats().Evicted
			evictedByWriter = 0
			must(0, s.Set("small", "v"))
			evictedByWriter = s.Stats().Evicted - before
		}
	}})
	setAll(t, s, series("key", 40_000), 0)
	require.NoError(t, s.SetMaxMemory(s.Stats().Bytes/2))
	require.InDelta(t, 10, evictedByWriter, 10)
	require.LessOrEqual(t, s.Stats().Bytes, s.MaxMemory())
}

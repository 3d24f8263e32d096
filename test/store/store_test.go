package store_test

import (
	"bytes"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/stream"
	"github.com/inred-go/inred/test/heaptest"
)

func TestNonsenseOptionsAreRefused(t *testing.T) {
	for _, opts := range []inred.Options{
		{MaxMemory: -1}, {MaxKeys: math.MinInt}, {Policy: 200},
		{Thresholds: inred.Thresholds{ListNodeBytes: 5000}},
		{Thresholds: inred.Thresholds{ListNodeBytes: 4096, ListNodeEntries: 1}},
	} {
		require.ErrorIs(t, errorOf(inred.New(opts)), inred.ErrInvalid)
	}
	addSamples(newStore(t, inred.Options{MaxMemory: math.MaxInt64, MaxKeys: math.MaxInt, Thresholds: thresholdsAt(math.MinInt)}))
}

func TestStatsCountReads(t *testing.T) {
	s := newStore(t, inred.Options{CountHits: true})
	require.NoError(t, s.Set("k", "v"))
	must(s.HSet("h", "f", "v"))
	together(4, func(int) {
		must(s.Get("k"))
		must(s.HGet("h", "f"))
		must(s.MGet("k", "absent"))
		must(s.MGet("k", "h")) // starts without locks, and again with them
		assert.Error(t, errorOf(s.Get("absent")))
		must(s.TTL("k")) // as in Redis, asking about a key is a read too
		must(s.Type("h"))
		must(s.Exists("absent"))
	})
	stats := s.Stats()
	require.Equal(t, inred.Stats{Hits: 28, Misses: 12, Keys: 2, Bytes: stats.Bytes}, stats)
	require.InDelta(t, must(s.MemoryUsage("k"))+must(s.MemoryUsage("h")), stats.Bytes, 2)
}

// A bubble fails if a goroutine outlives it.
func TestCloseLeavesNothingRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{MaxKeys: 10, OnRemove: func(inred.Removal) {}})
		setAll(t, s, series("brief", 20), time.Second)
		time.Sleep(time.Minute)
		setAll(t, s, series("key", 20), time.Hour)
		watch := must(s.Watch("key"))
		require.NoError(t, s.Close())
		require.NoError(t, s.Close())
		require.Zero(t, s.Stats())
		require.ErrorIs(t, watch.Atomic(nil, doNothing), inred.ErrClosed)
		require.ErrorIs(t, s.SetMaxKeys(1), inred.ErrClosed)
	})
}

func TestCloseUnderTraffic(t *testing.T) {
	for round := range work(100) {
		s := newStore(t, inred.Options{MaxKeys: 20, Pinned: []string{"kept"}, OnRemove: func(inred.Removal) {}})
		require.NoError(t, s.Set("kept", "v"))
		calls := []func(i int) error{
			func(int) error { return errorOf(s.Get("kept")) },
			func(int) error {
				values, err := s.MGet("kept")
				assert.True(t, err != nil || values[0].Found)
				return err
			},
			func(i int) error { return s.SetEx(numbered("key", i), "v", time.Millisecond) },
			func(int) error { return errorOf(s.RPush("queue", "v")) },
			func(int) error { return errorOf(s.BLMove(t.Context(), "queue", "done", inred.Left, inred.Left)) },
			func(int) error { return errorOf(s.Events(inred.EventArgs{Backlog: 1})) },
			func(i int) error {
				if i > round%20 {
					assert.NoError(t, s.Close())
				}
				return errorOf(s.DBSize())
			},
		}
		together(len(calls), func(c int) {
			var err error
			for i := 0; err == nil; i++ {
				err = calls[c](i)
				runtime.Gosched()
			}
			assert.ErrorIs(t, err, inred.ErrClosed)
		})
	}
}

func TestADroppedStoreIsCollected(t *testing.T) {
	before := runtime.NumGoroutine()
	s := must(inred.New(inred.Options{MaxKeys: 10, OnRemove: func(inred.Removal) {}}))
	setAll(t, s, series("key", 100), time.Hour)
	must(s.Events(inred.EventArgs{}))
	must(s.Watch("key"))
	require.LessOrEqual(t, runtime.NumGoroutine(), before)
	data := weak.Make(bridge.Scope(s).Keyspace())
	heaptest.Live()
	require.Nil(t, data.Value())
}

func TestEndedCallsKeepNothing(t *testing.T) {
	s := newStore(t, inred.Options{MaxMemory: 1 << 30, OnRemove: func(inred.Removal) {}})
	start := heaptest.Live()
	for _, key := range series("key", 5000) {
		must(s.Watch(key)).Close()
		watch := must(s.Watch(key))
		must(s.LPush(key, "v"))
		_, value, err := s.BLPop(t.Context(), key)
		require.Equal(t, "v", must(value, err))
		require.ErrorIs(t, watch.Atomic(nil, doNothing), inred.ErrChanged)
		must(s.SubscribeArgs(inred.SubscribeArgs{Channels: []string{key}, Backlog: 1})).Close()
	}
	big := strings.Repeat("v", 1<<20)
	must(0, s.MSet("a", big, big, "v"))
	kept := must(s.Keys("a"))
	must(s.Del("a", big))
	require.Less(t, heaptest.Live()-start, int64(200<<10))
	runtime.KeepAlive(kept)
}

func TestWhatWasReturnedNeverChanges(t *testing.T) {
	for _, thresholds := range []inred.Thresholds{{}, neverCompact} {
		s, buffer := newStore(t, inred.Options{Thresholds: thresholds}), []byte("aaaa")
		must(0, s.SetBytes("bytes", buffer, 0))
		clear(buffer)
		require.Equal(t, "aaaa", must(s.Get("bytes")))

		fill := func(text string) {
			must(s.SetRange("raw", 0, text))
			must(s.HSet("hash", text, text, "f", text))
			must(s.LPush("list", text))
			must(s.SAdd("set", text, "zzzz"))
			must(s.GeoAdd("zset", inred.Place{Member: text}, inred.Place{Member: "zzzz"}))
			must(s.XAdd("log", text, text))
		}
		fill("aaaa")
		results := []any{
			must(s.Get("raw")), must(s.MGet("raw")), must(s.GetRange("raw", 0, 2)), must(s.GetEx("raw", inred.Expiry{})), must(s.Bitmap("raw")),
			must(s.HGet("hash", "f")), must(s.HPairs("hash")), must(s.HMGet("hash", "f")), must(s.HRandField("hash", 5)),
			must(s.LIndex("list", 0)), must(s.LRange("list", 0, -1)), must(s.Sort("list", inred.SortArgs{Alpha: true})),
			must(s.SMembers("set")), must(s.SUnion("set")), must(s.SInter("set")), must(s.SRandMemberN("set", -5)),
			must(s.ZRange("zset", 0, -1)), must(s.ZUnion(inred.ZCombine{Keys: []string{"zset", "set"}})), must(s.ZRandMember("zset", 5)),
			must(s.GeoSearch("zset", inred.GeoQuery{Radius: 10})), must(s.XRange("log", stream.ID{}, stream.MaxID(), 0)),
			must(s.HGetDel("hash", "aaaa")), must(s.ZPopMin("zset", 1)), must(s.LMove("list", "list", inred.Left, inred.Right)),
		}
		want := answer(results...)
		must(s.SRem("set", "aaaa"))
		must(0, s.LSet("list", 0, "bbbb"))
		fill("bbbb")
		require.Equal(t, want, answer(results...))
	}
}

func TestEverythingAtOnce(t *testing.T) {
	s, names := newStore(t, inred.Options{MaxMemory: 6 << 10, OnRemove: func(inred.Removal) {}}), commandNames()
	defer meanwhile(func(round int) {
		assert.NoError(t, errors.Join(s.SetPolicy(allPolicies[round%len(allPolicies)]), invariantsOf(s)))
		for key, err := range s.ScanAll(inred.ScanArgs{}) {
			_, err := s.Expire(must(key, err), time.Millisecond)
			assert.True(t, err == nil || errors.Is(err, inred.ErrOutOfMemory), "a first TTL takes room: %v", err)
		}
		time.Sleep(time.Millisecond)
	})()
	together(4, func(w int) {
		for r, i := seeded(w), 0; i < work(20_000); i++ {
			_, _, _ = callAtRandom(r, s, pick(r, names...))
		}
	})
}

func TestAScanReturnsEachLastingKeyOnce(t *testing.T) {
	s, lasting, others := newStore(t, inred.Options{}), series("lasting", 1000), series("other", work(20_000))
	setAll(t, s, lasting, 0)
	var seen []string
	for key, err := range s.ScanAll(inred.ScanArgs{Match: "l*", Type: inred.TypeString, Count: 5}) {
		// The tables grow and shrink several times over between steps.
		if seen = append(seen, must(key, err)); len(seen)%200 == 1 {
			setAll(t, s, others, 0)
		} else if len(seen)%200 == 101 {
			require.Equal(t, len(others), must(s.DelPrefix("other")))
		}
	}
	require.Equal(t, sorted(lasting), sorted(seen))

	require.Panics(t, func() {
		for _, err := range s.ScanAll(inred.ScanArgs{}) {
			require.NoError(t, err)
			panic("in the loop")
		}
	})
	require.NoError(t, s.FlushAll())
}

func TestPagesNeitherRepeatNorSkipWhileScoresMove(t *testing.T) {
	s, r, steady := newStore(t, inred.Options{}), seeded(1), series("steady", 300)
	for i, member := range steady {
		must(s.ZAdd("board", inred.Z{Member: member, Score: float64(i % 7)}))
	}
	var seen []string
	for first, next := inred.ByScore(0, 7).Reverse().Limit(0, 10), (*inred.Z)(nil); ; {
		page := first
		if next != nil {
			page = first.After(*next)
		}
		elements := must(s.ZRangeByWithScores("board", page))
		if len(elements) == 0 {
			break
		}
		for _, z := range elements {
			seen, next = append(seen, z.Member), &z
			must(s.ZAdd("board", inred.Z{Member: numbered("moving", r.IntN(50)), Score: float64(r.IntN(7))}))
		}
	}
	require.Equal(t, sorted(steady), sorted(slices.DeleteFunc(seen, func(m string) bool { return m[0] == 'm' })))
}

func TestAllocations(t *testing.T) {
	if invariants.Enabled {
		t.Skip("the checks allocate")
	}
	for _, opts := range []inred.Options{{}, {MaxMemory: 1 << 30, CountHits: true}} {
		s := newStore(t, opts)
		must(0, errors.Join(s.Set("short", "v"), s.SetEx("long", strings.Repeat("v", 4096), time.Hour), errorOf(s.Incr("counter"))))
		must(s.SetRange("raw", 0, "v"))
		for _, member := range series("member", 1000) {
			must(s.HSet("hash", member, "value"))
			must(s.SAdd("set", member))
			must(s.ZAdd("zset", inred.Z{Member: member}))
		}
		buffer, value := make([]byte, 0, 4096), bytes.Repeat([]byte("v"), 32)
		for name, c := range map[string]struct {
			most float64
			call func()
		}{
			"Get":    {0, func() { must(s.Get("short")); must(s.Get("long")) }},
			"a miss": {0, func() { _, _ = s.Get("absent"); _, _ = s.HGet("absent", "f"); _, _ = s.HGet("hash", "absent") }},
			"AppendGet": {0, func() {
				must(s.AppendGet(buffer, "long"))
				must(s.AppendGet(buffer, "counter"))
				must(s.AppendGet(buffer, "raw"))
			}},
			"Exists":    {0, func() { must(s.Exists("short")); must(s.Exists("hash")); must(s.Exists("short", "absent")) }},
			"IncrBy":    {0, func() { must(s.IncrBy("counter", 1000)) }},
			"GetEx":     {0, func() { must(s.GetEx("long", inred.Expiry{TTL: time.Hour})) }},
			"HGet":      {0, func() { must(s.HGet("hash", "member7")) }},
			"SIsMember": {0, func() { must(s.SIsMember("set", "member7")) }},
			"ZScore":    {0, func() { must(s.ZScore("zset", "member7")) }},
			"ZRank":     {0, func() { must(s.ZRank("zset", "member7")) }},
			"Set":       {1, func() { must(0, s.Set("short", "value")) }},
			"SetEx":     {1, func() { must(0, s.SetEx("timed", "value", time.Hour)) }},
			"SetBytes":  {1, func() { must(0, s.SetBytes("short", value, 0)) }},
		} {
			assert.LessOrEqual(t, testing.AllocsPerRun(100, c.call), c.most, name)
		}
	}
}

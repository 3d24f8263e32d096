package keyspace

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// frozenSpace returns a keyspace whose clock stands at the 1,000th millisecond.
func frozenSpace(t *testing.T, settings Settings) *Scope {
	ks := New(settings, nil, func() time.Time { return time.UnixMilli(1000) })
	t.Cleanup(func() { require.NoError(t, ks.Close()) })
	scope := ks.Scope()
	return &scope
}

func withKey(t *testing.T, s *Scope, name string, fn func(*Key)) {
	k, err := s.Open(name, Write)
	require.NoError(t, err)
	fn(k)
	require.NoError(t, k.Close(nil))
}

func setText(t *testing.T, s *Scope, name string, deadline int64) {
	withKey(t, s, name, func(k *Key) {
		require.NoError(t, k.Put(k.NewText("v"), deadline))
		k.Changed("set")
	})
}

func TestCheckFindsEachBrokenInvariant(t *testing.T) {
	for want, damages := range map[string][]func(*Keyspace, *shard){
		"invariant 1": {
			func(ks *Keyspace, sh *shard) { sh.table.Insert(ks.hash("k"), newString("k", "twin", 0)) },
			func(ks *Keyspace, _ *shard) {
				ks.shardOf(^ks.hash("stray")).table.Insert(ks.hash("stray"), newString("stray", "v", 0))
			},
		},
		"invariant 2": {
			func(_ *Keyspace, sh *shard) { sh.tallies[classString+1].bytes.Add(1) },
			func(_ *Keyspace, sh *shard) { sh.overhead.Add(1) },
			func(_ *Keyspace, sh *shard) { sh.perishing++ },
		},
		"invariant 3": {
			func(ks *Keyspace, _ *shard) { ks.totals.used.bytes.Add(1) },
			func(ks *Keyspace, _ *shard) { ks.totals.protected.keys.Add(1) },
			func(ks *Keyspace, _ *shard) { ks.totals.originals.bytes.Add(1) },
			func(ks *Keyspace, _ *shard) { ks.totals.reserved.keys.Add(1) },
		},
		"invariant 4": {
			func(_ *Keyspace, sh *shard) { sh.groups.due[0]++ },
			func(_ *Keyspace, sh *shard) { sh.groups.soonest++ },
		},
	} {
		for _, damage := range damages {
			s := frozenSpace(t, Settings{MaxMemory: 1 << 20})
			setText(t, s, "k", 2000)
			require.NoError(t, s.ks.Check())
			damage(s.ks, s.ks.shardOf(s.ks.hash("k")))
			require.ErrorContains(t, s.ks.Check(), want)
		}
	}
}

func TestKeysWithOneHashStayApart(t *testing.T) {
	const hash, n = 0x1234_5678_9abc_def0, 1000
	s := frozenSpace(t, Settings{})
	sh := s.ks.shardOf(hash)
	sh.table.Init(func(*Entry) uint64 { return hash })
	each := func(fn func(i int, k *Key)) {
		for i := range n {
			k, err := s.open(hash, strconv.Itoa(i), Write)
			require.NoError(t, err)
			fn(i, k)
			require.NoError(t, k.Close(nil))
		}
	}
	each(func(_ int, k *Key) { require.NoError(t, k.Put(k.NewText("of "+k.Name()), 0)) })
	var want, scanned []string
	each(func(i int, k *Key) {
		if i%10 == 0 {
			want = append(want, "of "+k.Name())
		} else {
			require.True(t, k.Delete())
		}
	})
	each(func(i int, k *Key) {
		if require.Equal(t, i%10 == 0, k.Entry() != nil); i%10 == 0 {
			value, _ := k.Entry().Text()
			require.Equal(t, want[i/10], value)
		}
	})
	_, err := s.Scan(0, 2*n, func(e *Entry) { scanned = append(scanned, "of "+e.Name()) })
	require.NoError(t, err)
	require.ElementsMatch(t, want, scanned)
}

func TestEntriesHoldTheirTextInTheHeapThatTheyClaim(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	entries := make([]*Entry, 4000) // enough to drown what the runtime allocates meanwhile
	for _, keyLen := range []int{0, 16, 17, 33, 49, maxBoxKey, maxBoxKey + 1, maxLength, maxLength + 1} {
		key := strings.Repeat("k", keyLen)
		for value, build := range map[string]func(value string) *Entry{
			"":                              func(v string) *Entry { return newString(key, v, 0) },
			strings.Repeat("v", maxShort):   func(v string) *Entry { return newString(key, v, timed) },
			strings.Repeat("v", maxShort+1): func(v string) *Entry { return newString(key, v, 0) },
			"-7":                            func(string) *Entry { return newCounter(key, -7, timed) },
		} {
			clear(entries)
			before := heap()
			for i := range entries {
				entries[i] = build(value)
			}
			used, e := heap()-before, entries[0]
			require.InDelta(t, e.Size(), used/len(entries), float64(8+e.Size()/100), "key %d, value %d", keyLen, len(value))
			got, _ := e.Text()
			require.Equal(t, []any{key, value, int64(0), "string"}, []any{e.Name(), got, e.Deadline(), e.Kind().Name})
		}
	}
}

func TestSweepsLeaveExactlyTheLiving(t *testing.T) {
	r, now := rand.New(rand.NewPCG(1, 2)), int64(1000)
	ks := New(Settings{}, nil, func() time.Time { return time.UnixMilli(now) })
	ks.sweeper.stop()
	scope := ks.Scope()
	// Enough keys for several groups a shard, which split and then merge again.
	deadlines := make([]int64, 30_000)
	for i := range deadlines {
		deadlines[i] = now + 1 + r.Int64N(100)
		setText(t, &scope, strconv.Itoa(i), deadlines[i])
	}
	require.Greater(t, len(ks.shards[0].groups.due), 2)
	for len(deadlines) > 0 {
		now += 1 + r.Int64N(20)
		deadlines = slices.DeleteFunc(deadlines, func(d int64) bool { return d < now })
		require.Equal(t, slices.Min(append(deadlines, never)), ks.sweep(func(bool) bool { return true }))
		require.Equal(t, len(deadlines), ks.len())
		require.NoError(t, ks.Check())
	}
	require.Len(t, ks.shards[0].groups.due, 1)
}

func TestOnlyCommandsVoidALoad(t *testing.T) {
	for name, c := range map[string]struct {
		voids bool
		act   func(s *Scope) error
	}{
		"a write":           {true, func(s *Scope) error { setText(t, s, "absent", 0); return nil }},
		"a vain delete":     {true, func(s *Scope) error { withKey(t, s, "absent", func(k *Key) { k.Delete() }); return nil }},
		"a flush":           {true, (*Scope).Flush},
		"its prefix":        {true, func(s *Scope) error { _, err := s.DeletePrefix("abs"); return err }},
		"another prefix":    {false, func(s *Scope) error { _, err := s.DeletePrefix("other"); return err }},
		"eviction of stale": {false, func(s *Scope) error { setText(t, s, "other", 0); return nil }},
	} {
		s, load := frozenSpace(t, Settings{MaxKeys: 1}), &Watch{Load: true}
		setText(t, s, "stale", 0)
		names := []string{"absent", "stale"}
		require.NoError(t, errors.Join(s.Watch(load, names), c.act(s)))
		require.Equal(t, c.voids, s.Unwatch(load, names), name)
		for i := range s.ks.shards {
			require.Zero(t, s.ks.shards[i].waitlists.Len(), name)
		}
	}
}

func TestTheClockFollowsTheWallClock(t *testing.T) {
	var c clock
	c.init(nil)
	for end := time.Now().Add(3 * resync); time.Now().Before(end); {
		before, now, after := time.Now().UnixMilli(), c.now(), time.Now().UnixMilli()
		if now < before-1 || now > after+1 {
			require.Failf(t, "the clock is off", "%d is not from %d to %d", now, before, after)
		}
	}
}

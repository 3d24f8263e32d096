package soak

import (
	"flag"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
)

var (
	long = flag.Duration("long", 0, "soak for this long, under a larger bound")
	rate = flag.Int("rate", 0, "take at most this many steps a second, to leave the machine to others")
	seed = flag.Uint64("seed", 1, "of the writers' choices")
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func invariantsOf(s *inred.Store) error { return bridge.Scope(s).Keyspace().Check() }

// await polls, on this goroutine, and reports whether done came true in time.
func await(done func() bool) bool {
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			return false
		}
	}
	return true
}

// A longest keeps the greatest of the durations that goroutines give it.
type longest struct{ ns atomic.Int64 }

func (l *longest) note(d time.Duration) {
	for old := l.ns.Load(); int64(d) > old && !l.ns.CompareAndSwap(old, int64(d)); {
		old = l.ns.Load()
	}
}

func (l *longest) get() time.Duration { return time.Duration(l.ns.Load()) }

// contents describes every key of a store at rest: its type, deadline and value.
func contents(s *inred.Store) map[string]string {
	all := map[string]string{}
	for _, key := range must(s.Keys("*")) {
		kind := must(s.Type(key))
		all[key] = fmt.Sprint(kind, " ", must(s.ExpireTime(key)).UnixMilli(), " ", valueAt(s, key, kind))
	}
	return all
}

func valueAt(s *inred.Store, key string, kind inred.Type) string {
	switch kind {
	case inred.TypeString:
		value := must(s.Get(key))
		if len(value) >= 16 && value[:4] == "HYLL" {
			return value[:8] + value[16:] // counting caches its answer between them
		}
		return value
	case inred.TypeList:
		return fmt.Sprint(must(s.LRange(key, 0, -1)))
	case inred.TypeSet:
		return fmt.Sprint(slices.Sorted(slices.Values(must(s.SMembers(key)))))
	case inred.TypeSortedSet:
		return fmt.Sprint(must(s.ZRangeWithScores(key, 0, -1)))
	case inred.TypeHash:
		fields := slices.Sorted(slices.Values(must(s.HKeys(key))))
		return fmt.Sprint(fields, must(s.HMGet(key, fields...)), must(s.HExpireTime(key, fields...)))
	case inred.TypeStream:
		info := must(s.XInfoStreamFull(key, 0))
		text := fmt.Sprint(info.Entries)
		for _, g := range info.Groups {
			text += fmt.Sprint(g.Name, must(s.XPending(key, g.Name)))
		}
		return text
	}
	return string(must(s.Dump(key)))
}

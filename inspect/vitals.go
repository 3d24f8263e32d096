package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/evict"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/observe"
)

// Vitals are the counters and the state of a store and of its parts.
type Vitals struct {
	inred.Stats
	// CountsHits is false if Hits and Misses are not kept: see inred.Options.CountHits.
	CountsHits bool
	// Expiring counts the keys that have a TTL.
	Expiring int64
	// Refused counts the writes that failed with inred.ErrOutOfMemory.
	Refused int64

	// MaxMemory and MaxKeys are zero if there is no such bound.
	MaxMemory, MaxKeys int64
	// Policy names the eviction policy.
	Policy string
	// SiblingBytes are what a server's other databases take of MaxMemory.
	SiblingBytes int64

	// Caches are those that are open, by name.
	Caches []Cache
	Saves  Saves
	// Log is nil unless package aof opened the store.
	Log *Log
	// Replica is nil unless package replica keeps the store.
	Replica *Replica
}

// Cache describes one cache of package cache.
type Cache struct {
	// Name is the Namespace. A cache that has none is called ":1", ":2" and so on.
	Name string
	// Keys and Bytes include expired values that are not removed yet.
	Keys, Bytes int64
	// MaxKeys and MaxMemory are the cache's own bounds, or zero.
	MaxKeys, MaxMemory int64
	cache.Stats
}

// Saves describes the saves that Go calls, SAVE and BGSAVE have asked for.
type Saves struct {
	Running           int
	Succeeded, Failed int64
	// Last is when the latest good save ended, or zero. Took, Keys and Bytes describe it.
	Last        time.Time
	Took        time.Duration
	Keys, Bytes int64
	// Err is why the latest save failed, or empty.
	Err string
}

// Log describes the log of package aof.
type Log struct {
	// Sync is "always", "everysec" or "no".
	Sync string
	// SnapshotBytes is the size of the log's snapshot, and CommandBytes that of the
	// commands after it.
	SnapshotBytes, CommandBytes int64
	// UnsyncedBytes would outlive the process, but not yet a failure of the machine.
	UnsyncedBytes int64
	Rewrites      int64
	Rewriting     bool
	// Err is why the log takes no more writes, or empty.
	Err string
}

// Replica describes the link of package replica.
type Replica struct {
	// State is "connecting", "copying", "streaming" or "stopped".
	State   string
	Primary string
	// Lag is as in replica.Status. LagBytes are writes that the primary is known
	// to have made, and the store does not show yet.
	Lag      time.Duration
	LagBytes int64
	// Stale says that reads fail.
	Stale bool
	// Copies counts full copies, and Resumes the links that went on without one.
	Copies, Resumes int64
	// Skipped counts the primary's keys that a Store cannot hold.
	Skipped int
	// Err is what is wrong with the link, or empty.
	Err string
}

// Read returns a store's vitals. It takes no lock that a writer waits for, so
// they are not all of one instant.
func Read(store *inred.Store) Vitals { return vitalsOf(keyspaceOf(store)) }

func keyspaceOf(store *inred.Store) *keyspace.Keyspace { return bridge.Scope(store).Keyspace() }

func vitalsOf(ks *keyspace.Keyspace) Vitals {
	n, settings, board := ks.Counters(), ks.Settings(), observe.Of(ks)
	v := Vitals{
		Hits: n.Hits, Misses: n.Misses, Expired: n.Expired, Evicted: n.Evicted, Keys: n.Keys, Bytes: n.Bytes,
		CountsHits: settings.CountHits, Expiring: n.Expiring, Refused: n.Refused,
		MaxMemory: settings.MaxMemory, MaxKeys: settings.MaxKeys, Policy: cmp.Or(settings.Policy, evict.Adaptive).String(),
		Caches: cachesOf(ks), Saves: Saves(board.Saves()),
	}
	if set, ok := ks.Databases.Load().(*databases.Set); ok {
		for db, store := range set.All() {
			sibling := keyspaceOf(store)
			if db == 0 { // whose log covers them all
				board = observe.Of(sibling)
			}
			if sibling != ks {
				v.SiblingBytes += sibling.Counters().Bytes
			}
		}
	}
	if log := board.Log.Load(); log != nil {
		v.Log = new(Log((*log)()))
	}
	if replica := board.Replica.Load(); replica != nil {
		v.Replica = new(Replica((*replica)()))
	}
	return v
}

func cachesOf(ks *keyspace.Keyspace) (caches []Cache) {
	for ns := range ks.Namespaces() {
		opts := ns.Options()
		if owner, ok := opts.Owner.(interface{ Stats() cache.Stats }); ok {
			c := Cache{Name: strings.TrimSuffix(ns.Prefix(), ":"), MaxKeys: opts.MaxKeys, MaxMemory: opts.MaxMemory, Stats: owner.Stats()}
			c.Keys, c.Bytes = ns.Used()
			caches = append(caches, c)
		}
	}
	slices.SortFunc(caches, func(a, b Cache) int { return strings.Compare(a.Name, b.Name) })
	return caches
}

// A Tracer is told that a cache is about to call a loader for some keys. It
// returns the loader's context, and a function that gets the outcome. A key that
// does not exist is no error.
type Tracer func(ctx context.Context, cache string, keys int) (_ context.Context, end func(error))

// TraceLoads makes trace the one Tracer of all the store's caches, present and
// future, until stop is called.
func TraceLoads(store *inred.Store, trace Tracer) (stop func()) {
	board, own := observe.Of(keyspaceOf(store)), new(observe.Tracer(trace))
	if trace == nil {
		own = nil
	}
	board.Tracer.Store(own)
	return func() { board.Tracer.CompareAndSwap(own, nil) }
}

package cache

import (
	"sync/atomic"
	"time"

	"github.com/inred-go/inred/internal/engine/keyspace"
)

// Stats are one cache's counters. They count keys, except where they say calls.
type Stats struct {
	// Hits were answered from the cache, with a value or with ErrNotFound.
	Hits int64
	// Misses were not answered from the cache.
	Misses int64
	// Filtered were turned away by the Filter, and are neither hits nor misses.
	Filtered int64
	// Loads counts calls of the loaders, and LoadErrors those that failed with
	// anything but ErrNotFound.
	Loads, LoadErrors int64
	// LoadTime is what those calls took together, with the sizing of their values.
	LoadTime time.Duration
	// Refreshes were started by RefreshAhead or Refresh.
	Refreshes int64
	// Stale were answered with an expired value. Each is also a hit or a miss.
	Stale int64
	// Discarded were loaded and not stored, because a write had overtaken the
	// load or the store refused them.
	Discarded int64
	// Evictions made room, under the cache's bound or the store's.
	Evictions int64
}

// HitRatio returns the share of hits among hits and misses, or 0 before any.
func (st Stats) HitRatio() float64 { return float64(st.Hits) / float64(max(st.Hits+st.Misses, 1)) }

type counts struct {
	hits keyspace.Hits

	misses, filtered, loads, loadErrors, loadTime, refreshes, stale, discarded atomic.Int64
}

// Stats returns the counters.
func (c *Keyed[K, V]) Stats() Stats {
	n := &c.counts
	return Stats{
		Hits: n.hits.Load(), Misses: n.misses.Load(), Filtered: n.filtered.Load(),
		Loads: n.loads.Load(), LoadErrors: n.loadErrors.Load(), Refreshes: n.refreshes.Load(),
		Stale: n.stale.Load(), Discarded: n.discarded.Load(),
		LoadTime: time.Duration(n.loadTime.Load()), Evictions: c.space.Evictions(),
	}
}

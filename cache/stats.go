package cache

import (
	"sync/atomic"

	"github.com/inred-go/inred/internal/engine/keyspace"
)

// Stats are one cache's counters. They count keys, except where they say calls.
type Stats struct {
	// Hits were answered from the cache, with a value or with ErrNotFound. They
	// are counted only if the store has CountHits.
	Hits int64
	// Misses needed a load, whether they started it or joined it.
	Misses int64
	// Filtered were turned away by the Filter, and are neither hits nor misses.
	Filtered int64
	// Loads counts calls of the loaders, and LoadErrors those that failed with
	// anything but ErrNotFound.
	Loads, LoadErrors int64
	// Refreshes were started by RefreshAhead.
	Refreshes int64
	// Stale were answered with an expired value. Each is also a hit or a miss.
	Stale int64
	// Discarded were loaded and not stored, because a write had overtaken the
	// load or the store refused them.
	Discarded int64
}

// HitRatio returns the share of hits among hits and misses, or 0 before any.
func (st Stats) HitRatio() float64 { return float64(st.Hits) / float64(max(st.Hits+st.Misses, 1)) }

type counts struct {
	hits keyspace.Hits

	misses, filtered, loads, loadErrors, refreshes, stale, discarded atomic.Int64
}

func (c *Cache[V]) hit() {
	if c.countHits {
		c.counts.hits.Add()
	}
}

// Stats returns the counters.
func (c *Cache[V]) Stats() Stats {
	n := &c.counts
	return Stats{
		Hits: n.hits.Load(), Misses: n.misses.Load(), Filtered: n.filtered.Load(),
		Loads: n.loads.Load(), LoadErrors: n.loadErrors.Load(), Refreshes: n.refreshes.Load(),
		Stale: n.stale.Load(), Discarded: n.discarded.Load(),
	}
}

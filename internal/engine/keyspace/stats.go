package keyspace

import "sync/atomic"

const stripeBits = 4

// counts are hits and misses, striped by goroutine so that readers of one hot
// key do not share a cache line.
type counts [1 << stripeBits]struct {
	hits, misses atomic.Int64
	_            [cacheLine - 16]byte
}

func (c *counts) read(hit bool) {
	stripe := &c[goroutineHash()>>(32-stripeBits)]
	if hit {
		stripe.hits.Add(1)
	} else {
		stripe.misses.Add(1)
	}
}

func (c *counts) add(hits, misses int64) {
	stripe := &c[goroutineHash()>>(32-stripeBits)]
	stripe.hits.Add(hits)
	stripe.misses.Add(misses)
}

// Hits is a counter that many goroutines can add to without slowing each other.
type Hits struct{ counts counts }

// Add counts a hit.
func (h *Hits) Add() { h.counts.read(true) }

// Load returns the count.
func (h *Hits) Load() (n int64) {
	for i := range h.counts {
		n += h.counts[i].hits.Load()
	}
	return n
}

// Stats are the keyspace's counters.
type Stats struct {
	Hits, Misses     int64
	Expired, Evicted int64
	Refused          int64 // writes, for memory
	Keys, Bytes      int64
	Expiring         int64 // keys that have a deadline
}

// Counters reads the counters under no lock, and so not at one instant.
func (ks *Keyspace) Counters() (st Stats) {
	for sh := range ks.each(allShards) {
		used := sh.used()
		st.Keys, st.Bytes = st.Keys+used.keys, st.Bytes+used.bytes
		st.Expiring += sh.sum(^untimedClasses).keys
		st.Expired, st.Evicted = st.Expired+sh.expired.Load(), st.Evicted+sh.evicted.Load()
	}
	for i := range ks.counts {
		st.Hits, st.Misses = st.Hits+ks.counts[i].hits.Load(), st.Misses+ks.counts[i].misses.Load()
	}
	c := ks.config.Load()
	if c.policy != nil && st.Keys > 0 {
		st.Bytes += int64(c.policy.Size())
	}
	st.Bytes, st.Refused = st.Bytes+c.indexBytes(), ks.refused.Load()
	return st
}

// Stats reads the counters at one instant, and then zeroes those that only grow if reset is true.
func (s *Scope) Stats(reset bool) (Stats, error) {
	op, err := s.lockWhole(allShards, Inspect, nil)
	if err != nil {
		return Stats{}, err
	}
	st := s.ks.Counters()
	if reset {
		for sh := range s.ks.each(allShards) {
			sh.expired.Store(0)
			sh.evicted.Store(0)
		}
		s.ks.counts.add(-st.Hits, -st.Misses)
		s.ks.refused.Add(-st.Refused)
	}
	return st, op.end(nil)
}

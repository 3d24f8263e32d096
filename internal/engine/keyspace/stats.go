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

func (c *counts) add(hits, misses int) {
	stripe := &c[goroutineHash()>>(32-stripeBits)]
	stripe.hits.Add(int64(hits))
	stripe.misses.Add(int64(misses))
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
	Keys, Bytes      int64
	Expiring         int64 // keys that have a deadline
}

// Stats reads the counters, and then zeroes those that only grow if reset is true.
func (s *Scope) Stats(reset bool) (st Stats, err error) {
	op, err := s.lockWhole(allShards, Inspect, nil)
	if err != nil {
		return st, err
	}
	for i := range s.ks.shards {
		sh := &s.ks.shards[i]
		used := sh.used()
		st.Keys, st.Bytes = st.Keys+used.keys, st.Bytes+used.bytes
		st.Expiring += sh.sum(^untimedClasses).keys
		st.Expired, st.Evicted = st.Expired+sh.expired, st.Evicted+sh.evicted
		if reset {
			sh.expired, sh.evicted = 0, 0
		}
	}
	for i := range s.ks.counts {
		stripe := &s.ks.counts[i]
		hits, misses := stripe.hits.Load(), stripe.misses.Load()
		st.Hits, st.Misses = st.Hits+hits, st.Misses+misses
		if reset {
			stripe.hits.Add(-hits)
			stripe.misses.Add(-misses)
		}
	}
	if p := op.config.policy; p != nil && st.Keys > 0 {
		st.Bytes += int64(p.Size())
	}
	return st, op.end(nil)
}

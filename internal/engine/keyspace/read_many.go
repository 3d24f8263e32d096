package keyspace

import (
	"math/bits"

	"github.com/inred-go/inred/dict"
)

// seekAll finds the likeliest entry of each hash, and starts loading it. Its
// loops are short, so that each has many cache misses in flight.
func (ks *Keyspace) seekAll(entries []*Entry, hashes []uint64) {
	homes := make([]dict.Slot[Entry], len(hashes), peekGroup)
	for i, hash := range hashes {
		homes[i] = ks.shardOf(hash).table.Home(hash)
	}
	for _, home := range homes {
		home.Load()
	}
	for i, hash := range hashes {
		entries[i] = ks.shardOf(hash).table.Seek(hash).Load()
	}
	for _, e := range entries {
		prefetchEntry(e)
	}
}

// peekGroup is how many lookups overlap their cache misses.
const peekGroup = 64

// PeekMany reads strings without locking, all at one instant, and hands each to
// found with its place in names. If it returns false, forget what it found and
// lock the keys instead.
func (s *Scope) PeekMany(names []string, found func(i int, value string)) bool {
	ks := s.ks
	c := ks.config.Load()
	if s.op != nil || c.interest&Details != 0 {
		return false
	}
	var (
		writes  [shardCount]uint64
		seen    uint64
		soonest int64 = never
		hits    int
		hashes  [peekGroup]uint64
		entries [peekGroup]*Entry
	)
	for start := 0; start < len(names); start += peekGroup {
		group := names[start:min(start+peekGroup, len(names))]
		for _, name := range group {
			prefetchString(name)
		}
		for i, name := range group {
			hash := ks.hash(name)
			hashes[i] = hash
			if seen&shardBit(hash) == 0 {
				seen |= shardBit(hash)
				writes[shardIndex(hash)] = ks.shardOf(hash).writes.begin()
			}
		}
		ks.seekAll(entries[:len(group)], hashes[:len(group)])
		for i, e := range entries[:len(group)] {
			if e != nil && e.Name() != group[i] {
				e = ks.shardOf(hashes[i]).find(hashes[i], group[i])
			}
			if e == nil {
				continue
			}
			soonest = min(soonest, orNever(e.Deadline()))
			var value string
			ok := e.shape.form() == formShort
			if ok {
				value = e.short()
			} else {
				value, ok = e.Text()
			}
			if !ok {
				return false
			}
			if c.policy != nil {
				c.policy.Touch(&e.word)
			}
			found(start+i, value)
			hits++
		}
	}
	// The instant is here: after every first look at a shard, and before the second.
	if soonest != never && ks.clock.expired(soonest) {
		return false
	}
	for ; seen != 0; seen &= seen - 1 {
		if i := bits.TrailingZeros64(seen) % shardCount; !ks.shards[i].writes.validate(writes[i]) {
			return false
		}
	}
	if c.CountHits {
		ks.counts.add(int64(hits), int64(len(names)-hits))
	}
	for i := 0; i < len(names) && ks.sampler.Load() != nil; i++ {
		ks.sampleRead(names[i])
	}
	return true
}

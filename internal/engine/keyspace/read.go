package keyspace

import (
	"math/bits"

	"github.com/inred-go/inred/dict"
)

// A Glimpse is what a key held at one instant.
type Glimpse struct {
	Entry    *Entry // nil if the key was absent; only what cannot change may be read
	Counter  int64
	Deadline int64
	Now      int64 // known only if there is a deadline
}

// Peek reads a key without locking. If sure is false the caller must Open the
// key instead, as it must for any object that can change.
func (s *Scope) Peek(name string, mode Mode) (g Glimpse, sure bool) {
	if s.op != nil {
		return g, false
	}
	hash := s.ks.hash(name)
	sh := s.ks.shardOf(hash)
	batches := sh.batches.Load()
	return s.ks.peek(hash, name, mode, batches, sh.table.Seek(hash).Load())
}

// peek goes on from a shard's count of batches, and the entry that Seek then found.
func (ks *Keyspace) peek(hash uint64, name string, mode Mode, batches uint64, e *Entry) (g Glimpse, sure bool) {
	sh := ks.shardOf(hash)
	if e == nil || e.Name() != name {
		// Any write may hide an entry, so a miss counts only if there was none.
		writes := sh.writes.Load()
		if e = sh.find(hash, name); e == nil {
			return g, sh.writes.Load() == writes&^1 && ks.missed(hash, mode)
		}
	}
	if e.shape.has(timed | kindMask) {
		if o := e.Object(); o != nil && !o.Kind().Immutable {
			return g, false
		}
		g.Counter, _ = e.Counter()
		if g.Deadline = e.Deadline(); g.Deadline != 0 {
			if g.Now = ks.clock.now(); g.Now > g.Deadline {
				return g, false
			}
		}
	}
	if sh.batches.Load() != batches&^1 {
		return g, false
	}
	g.Entry = e
	ks.hit(e, mode)
	return g, true
}

// Glimpse returns what an open key holds.
func (k *Key) Glimpse() (g Glimpse) {
	if g.Entry = k.entry; g.Entry != nil {
		g.Counter, _ = g.Entry.Counter()
		if g.Deadline = g.Entry.Deadline(); g.Deadline != 0 {
			g.Now = k.Now()
		}
	}
	return g
}

func (ks *Keyspace) hit(e *Entry, mode Mode) {
	c := ks.config.Load()
	if c.policy != nil && mode == Read {
		c.policy.Touch(&e.word)
	}
	if c.CountHits && mode.reads() {
		ks.counts.read(true)
	}
}

// missed counts a miss, unless it is an event, which takes the lock.
func (ks *Keyspace) missed(hash uint64, mode Mode) bool {
	c := ks.config.Load()
	if c.policy != nil {
		c.policy.Expect(hash)
	}
	if c.interest&Details != 0 && mode.reads() {
		return false
	}
	if c.CountHits && mode.reads() {
		ks.counts.read(false)
	}
	return true
}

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
				writes[shardIndex(hash)] = ks.shardOf(hash).writes.Load()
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
			value, ok := e.Short()
			if !ok {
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
	if soonest != never && ks.clock.now() > soonest {
		return false
	}
	for ; seen != 0; seen &= seen - 1 {
		if i := bits.TrailingZeros64(seen) % shardCount; ks.shards[i].writes.Load() != writes[i]&^1 {
			return false
		}
	}
	if c.CountHits {
		ks.counts.add(hits, len(names)-hits)
	}
	return true
}

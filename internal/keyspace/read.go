package keyspace

import (
	"math/bits"

	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/object"
	"github.com/inred-go/inred/internal/view"
)

// peek looks a name up without the lock. If sure is false, a write may have
// hidden the entry.
func (sh *shard) peek(hash uint64, name string) (e *Entry, sure bool) {
	writes := sh.writes.Load()
	e = sh.find(hash, name)
	return e, e != nil || (writes&1 == 0 && sh.writes.Load() == writes)
}

// Peek reads a key without locking. If sure is false the caller must Open the
// key instead, as it must for any object that can change. Otherwise e is the
// live entry, or nil, and a counter's value is n.
func (s *Scope) Peek(name string, mode Mode) (e *Entry, n int64, sure bool) {
	if s.op != nil {
		return nil, 0, false
	}
	ks := s.ks
	hash := ks.hash(name)
	sh := ks.shardOf(hash)
	batches := sh.batches.Load()
	if e = sh.table.Seek(hash).Load(); e == nil || e.Name() != name {
		if e, sure = sh.peek(hash, name); e == nil {
			return nil, 0, sure && ks.missed(hash, mode)
		}
	}
	if e.shape.has(timed | kindMask) {
		n, _ = e.Counter()
		if ks.dead(e) {
			return nil, 0, false
		}
		if o := e.Object(); o != nil && o.Type() != object.TypeValue {
			return nil, 0, false
		}
	}
	if sh.batches.Load() != batches&^1 {
		return nil, 0, false
	}
	if mode != Inspect {
		ks.hit(e)
	}
	return e, n, true
}

// An Outcome is what a read without the lock came to.
type Outcome uint8

// The outcomes.
const (
	Unsure Outcome = iota
	Found
	Missing
)

// PeekShort is Peek cut down to the commonest read, that of a short string.
// Anything else is Unsure.
func (s *Scope) PeekShort(name string) (string, Outcome) {
	if s.op != nil {
		return "", Unsure
	}
	ks := s.ks
	// A name that fits in two words is hashed and compared without a call.
	inWords := uint(len(name)-8) <= 8
	var hash uint64
	if inWords {
		first, last := view.Ends(name)
		hash = ks.seed.Ends(first, last, len(name))
	} else {
		hash = ks.hash(name)
	}
	sh := ks.shardOf(hash)
	batches := sh.batches.Load()
	e := sh.table.Seek(hash).Load()
	if e == nil || e.shape.keyLen() != len(name) || (inWords && !e.hasEnds(name)) || (!inWords && e.Name() != name) {
		var sure bool
		if e, sure = sh.peek(hash, name); e == nil {
			if sure && ks.missed(hash, Read) {
				return "", Missing
			}
			return "", Unsure
		}
	}
	if e.shape.has(timed|kindMask) && (e.shape.kind() != kindShort || ks.dead(e)) {
		return "", Unsure
	}
	if sh.batches.Load() != batches&^1 {
		return "", Unsure
	}
	if c := ks.config.Load(); c.CountHits || (c.policy != nil && c.policy.Stale(&e.word)) {
		ks.hit(e)
	}
	return e.short(), Found
}

// dead reports whether an entry's deadline has passed. It reads the clock only
// if there is one.
func (ks *Keyspace) dead(e *Entry) bool {
	d := e.Deadline()
	return d != 0 && ks.clock.now() > d
}

func (ks *Keyspace) hit(e *Entry) {
	c := ks.config.Load()
	if c.policy != nil {
		c.policy.Touch(&e.word)
	}
	if c.CountHits {
		ks.counts.read(true)
	}
}

// missed counts a miss, unless it is an event, which takes the lock.
func (ks *Keyspace) missed(hash uint64, mode Mode) bool {
	c := ks.config.Load()
	if c.policy != nil {
		c.policy.Expect(hash)
	}
	if mode == Read && c.interest&Details != 0 {
		return false
	}
	if mode == Read && c.CountHits {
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

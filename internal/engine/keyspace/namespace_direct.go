package keyspace

import "github.com/inred-go/inred/internal/base/number"

// Expect returns the hash of a name for TryPut, and starts loading its bucket.
func (ns *Namespace) Expect(name string) uint64 { return ns.ks.expect(name) }

// TryPut stores an entry from NewValue, with a TTL in milliseconds unless that is
// zero. If the write needs every step it changes nothing, and reports false.
func (ns *Namespace) TryPut(hash uint64, e *Entry, ttl int64) bool {
	ks, sh := ns.ks, ns.ks.shardOf(hash)
	if !ks.config.Load().unobserved {
		return false
	}
	if old := sh.table.Seek(hash).Load(); e.twinOf(old) {
		sh.mu.Lock()
		swapped, told := ns.swap(sh, hash, old, e, ttl)
		sh.mu.Unlock()
		if told {
			ks.deliver()
		}
		if swapped {
			return true
		}
	}
	return ns.admits(e) == nil && ks.setDirectly(hash, e, ttl, false, nil)
}

// twinOf reports whether an immutable entry has the name and the size of another.
func (e *Entry) twinOf(old *Entry) bool {
	return old != nil && old.shape == e.shape && old.member().object.Size() == e.member().object.Size() && old.Name() == e.Name()
}

// swap puts an entry in the place of its twin, in a locked shard, if that changes
// no count and nobody need know beforehand. It reports whether it queued a removal.
func (ns *Namespace) swap(sh *shard, hash uint64, old, e *Entry, ttl int64) (swapped, queued bool) {
	ks := ns.ks
	c, slot, was := ks.config.Load(), sh.table.Seek(hash), old.deadline().Load()
	if !c.unobserved || sh.observed() || slot.Load() != old || old.member().space != ns || ns.sealed.Load() || (was == 0) != (ttl == 0) {
		return false, false
	}
	var deadline int64
	if ttl != 0 {
		now := ks.clock.now()
		if now > was {
			return false, false
		}
		deadline = number.Deadline(now + ttl)
		ks.schedule(sh, hash, deadline)
	}
	e.prepare(deadline, old)
	if c.policy != nil {
		c.policy.Touch(&e.word)
	}
	r := &ns.shards[shardIndex(hash)]
	ns.succeed(r, old, e)
	if ns.opts.Tagged {
		ns.index(r, old, -1)
		ns.index(r, e, 1)
	}
	sh.beginWrite()
	slot.Replace(e)
	sh.endWrite()
	if ks.sampler.Load() != nil {
		ks.sample(e.Name(), true)
	}
	return true, ks.queueRemoval(c, old, Replaced)
}

// TryHold is Open and Hold for a member that has more than so many milliseconds to
// live. If that needs every step it holds nothing, and returns no entry.
func (ns *Namespace) TryHold(name string, ms int64) (*Entry, KeyHold) {
	ks := ns.ks
	hash := ks.hash(name)
	sh := ks.shardOf(hash)
	sh.mu.Lock()
	c, e := ks.config.Load(), sh.table.Seek(hash).Load()
	if !ns.has(e) || !c.unobserved || len(sh.holds) != 0 || ns.sealed.Load() || e.Name() != name || ns.Within(e.deadline().Load(), ms) {
		sh.mu.Unlock()
		return nil, KeyHold{}
	}
	if c.policy != nil {
		c.policy.Touch(&e.word)
	}
	hold := ns.hold(sh, hash, name)
	hold.entry = e
	sh.mu.Unlock()
	return e, hold
}

// TryPut is Namespace.TryPut that ends the hold if it succeeds.
func (h *KeyHold) TryPut(e *Entry, ttl int64) (swapped bool) {
	if !e.twinOf(h.entry) {
		return false
	}
	ns, held := h.ns, h.held
	hash := held.key[0].hash
	sh, told := ns.ks.shardOf(hash), false
	sh.mu.Lock()
	if len(sh.holds) == 1 && sh.stalled == nil && !ns.ks.over(ns.ks.config.Load()) {
		sh.holds = sh.holds[:0]
		if swapped, told = ns.swap(sh, hash, h.entry, e, ttl); swapped {
			h.finish()
		} else {
			sh.holds = sh.holds[:1]
		}
	}
	sh.mu.Unlock()
	if told {
		ns.ks.deliver()
	}
	return swapped
}

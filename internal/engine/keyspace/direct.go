package keyspace

import (
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/evict"
)

// A cache's commonest write needs no op while nobody would hear of it: there is
// then no step before the change and nothing to emit after it.

// observed reports whether any other call may care about a change to the shard.
func (sh *shard) observed() bool {
	return sh.save != nil || sh.waitlists.Len() != 0 || len(sh.holds) != 0 || sh.listings != nil
}

// TrySet stores a string, with a TTL in milliseconds unless that is zero. If the
// write needs every step it changes nothing, and returns an entry for Put.
func (s *Scope) TrySet(name, text string, ttl int64) (unstored *Entry) {
	hash := s.ks.expect(name) // the entry is made while its bucket comes from memory
	e := s.NewString(name, text, ttl != 0)
	if s.op == nil && s.ks.config.Load().unobserved && s.ks.setDirectly(hash, e, ttl) {
		return nil
	}
	return e
}

// setDirectly puts e in the table, or changes nothing and returns false.
func (ks *Keyspace) setDirectly(hash uint64, e *Entry, ttl int64) bool {
	var now moment
	sh := ks.shardOf(hash)
	sh.mu.Lock()
	c := ks.config.Load()
	slot := sh.table.Seek(hash)
	old := slot.Load()
	if !c.unobserved || sh.observed() || (old != nil && (old.Name() != e.Name() || now.kills(old, &ks.clock))) {
		sh.mu.Unlock()
		return false
	}
	var deadline int64
	if ttl != 0 {
		deadline = number.Deadline(now.read(&ks.clock) + ttl)
	}
	e.prepare(deadline, old)
	same := old != nil && e.weighsAs(old, deadline)
	var w weight
	if !same {
		w = e.weigh()
		if c.policy != nil && (c.protected.has(w.class) || ks.least(c, &Plan{more: w.tally}).exceeds(c.bound)) {
			sh.mu.Unlock()
			return false
		}
	}
	sh.beginWrite()
	if old == nil {
		ks.insert(c, sh, hash, e)
	} else {
		if c.policy != nil {
			c.policy.Touch(&e.word)
		}
		slot.Replace(e)
	}
	if deadline != 0 {
		ks.schedule(sh, hash, deadline)
	}
	sh.endWrite()
	if same {
		sh.mu.Unlock()
	} else {
		ks.settleDirectly(c, sh, e, ks.retally(c, sh, old.weigh(), w), now)
	}
	return true
}

// settleDirectly adds a write's change to the totals, unlocks its shard, and
// evicts. The first victim goes before the totals change, so in a full store
// they mostly need not, and writers do not fight over their cache line.
func (ks *Keyspace) settleDirectly(c *config, home *shard, own *Entry, change tally, now moment) {
	if c.policy == nil {
		home.mu.Unlock()
		return
	}
	var victim *Entry
	var hash uint64
	if ks.used(c).plus(change).exceeds(c.bound) {
		var w *evict.Word
		w, hash = c.policy.Victim(func(w *evict.Word) bool { return w == &own.word })
		victim = entryOf(w)
		// Waiting for a second lock out of order could deadlock.
		if sh := ks.shardOf(hash); victim != nil && (sh == home || sh.mu.TryLock()) {
			if !sh.observed() && ks.evictable(c, victim) && !now.kills(victim, &ks.clock) {
				change, victim = change.plus(ks.evictDirectly(c, sh, hash, victim)), nil
			}
			if sh != home {
				sh.mu.Unlock()
			}
		}
	}
	ks.totals.used.add(change, 1)
	home.mu.Unlock()
	if ks.over(c) {
		rest := followUp{over: true, own: own}
		if victim != nil {
			ks.evictOne(hash, victim, &rest)
		}
		_ = ks.settle(&rest) // nobody waits for an eviction to be logged
	}
}

// evictDirectly removes e if it is still there, and returns the change in use.
func (ks *Keyspace) evictDirectly(c *config, sh *shard, hash uint64, e *Entry) (change tally) {
	sh.beginWrite()
	if sh.table.Delete(hash, e) {
		sh.evicted++
		change = ks.retally(c, sh, e.weigh(), weight{})
	}
	sh.endWrite()
	return change
}

package keyspace

import (
	"sync"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/publish"
	"github.com/inred-go/inred/internal/engine/evict"
)

// The commonest writes need no op while nobody hears of events: there is then
// no step before the change, and only the log and removals after it.

// observed reports whether any other call may care about a change to the shard.
func (sh *shard) observed() bool {
	return sh.save != nil || sh.waitlists.Len() != 0 || len(sh.holds) != 0 || sh.listings != nil
}

// TrySet stores a string, with a TTL in milliseconds unless that is zero. If the
// write needs every step, or onlyNew is set and the key exists, it changes nothing
// and returns an entry for Put.
func (s *Scope) TrySet(name, text string, ttl int64, onlyNew bool) (unstored *Entry, _ error) {
	hash := s.ks.expect(name) // the entry is made while its bucket comes from memory
	e := s.NewString(name, text, ttl != 0)
	switch c := s.ks.config.Load(); {
	case s.op != nil || !c.quiet:
	case c.journal != nil:
		return s.setLogged(c.journal, hash, e, ttl, onlyNew)
	case s.ks.setDirectly(hash, e, ttl, onlyNew, nil):
		return nil, nil
	}
	return e, nil
}

// A setRecord is the log's record of a direct write.
type setRecord struct {
	Effect
	offset uint64
}

var setRecords = sync.Pool{New: func() any { return new(setRecord) }}

func (s *Scope) setLogged(journal Journal, hash uint64, e *Entry, ttl int64, onlyNew bool) (unstored *Entry, _ error) {
	if journal.Err() != nil || s.ks.config.Load().interest != 0 { // a listener hears only of what is durable
		return e, nil
	}
	record := setRecords.Get().(*setRecord)
	stored := s.ks.setDirectly(hash, e, ttl, onlyNew, record)
	receipt := Receipt{journal, record.offset}
	setRecords.Put(record)
	switch {
	case !stored:
		return e, nil
	case s.receipt != nil:
		*s.receipt = receipt
		return nil, nil
	}
	return nil, receipt.Await()
}

// setDirectly puts e in the table, or changes nothing and returns false. It needs a record if there is a journal.
func (ks *Keyspace) setDirectly(hash uint64, e *Entry, ttl int64, onlyNew bool, record *setRecord) bool {
	sh := ks.shardOf(hash)
	sh.mu.Lock()
	c := ks.config.Load()
	slot := sh.table.Seek(hash)
	old := slot.Load()
	if !c.quiet || sh.observed() || e.sealed() || c.indexed(e.Name()) || (old != nil && (onlyNew || old.Name() != e.Name() || ks.clock.expired(old.Deadline()))) {
		sh.mu.Unlock()
		return false
	}
	var deadline int64
	if ttl != 0 {
		deadline = number.Deadline(ks.clock.now() + ttl)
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
	ks.track(hash, old, e)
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
	if record != nil {
		text, _ := e.Text()
		record.begin("SET").Text(e.Name()).Setting(text, deadline)
		record.offset, _ = record.commit(c.journal)
	}
	sh.endWrite()
	told := old != nil && ks.queueRemoval(c, old, Replaced)
	if same {
		sh.mu.Unlock()
	} else {
		told = ks.resizeDirectly(c, sh, hash, e, old.weigh(), w) || told
	}
	if ks.sampler.Load() != nil {
		ks.sample(e.Name(), true)
	}
	if told {
		ks.deliver()
	}
	return true
}

// resizeDirectly accounts for a write's change of weight, unlocks its shard, and
// evicts. The first victim goes before the totals change, so in a full store
// they mostly need not, and writers do not fight over their cache line.
func (ks *Keyspace) resizeDirectly(c *config, home *shard, hash uint64, own *Entry, was, now weight) (queued bool) {
	change := ks.retally(c, home, was, now)
	if c.policy == nil {
		home.mu.Unlock()
		return false
	}
	c.policy.Resize(hash, was.bytes, now.bytes)
	if change.bytes <= 0 && change.keys <= 0 && now.class == was.class { // any excess is another call's to make up for
		ks.totals.used.add(change, 1)
		home.mu.Unlock()
		return false
	}
	var victim *Entry
	if ks.used(c).plus(change).exceeds(c.bound) && ks.siblings.Load() == nil && c.journal == nil {
		var w *evict.Word
		w, hash = c.policy.Victim(func(w *evict.Word) bool { return w == &own.word })
		victim = entryOf(w)
		// Waiting for a second lock out of order could deadlock.
		if sh := ks.shardOf(hash); victim != nil && (sh == home || sh.mu.TryLock()) {
			if !sh.observed() && !c.indexed(victim.Name()) && ks.evictable(c, victim) && !ks.clock.expired(victim.Deadline()) {
				sh.beginWrite()
				if sh.table.Delete(hash, victim) {
					ks.countEviction(c, sh)
					ks.track(hash, victim, nil)
					victim.countEviction()
					change, queued = change.plus(ks.retally(c, sh, victim.weigh(), weight{})), ks.queueRemoval(c, victim, Evicted)
				}
				sh.endWrite()
				victim = nil
			}
			if sh != home {
				sh.mu.Unlock()
			}
		}
	}
	ks.totals.used.add(change, 1)
	home.mu.Unlock()
	if ks.over(c) {
		rest := followUp{over: true, owed: change, own: own}
		if victim != nil {
			ks.evictOne(hash, victim, &rest)
		}
		_ = ks.settle(&rest) // nobody waits for an eviction to be logged
	}
	return queued
}

func (ks *Keyspace) queueRemoval(c *config, e *Entry, cause Cause) (queued bool) {
	if c.interest == 0 && !e.heard() {
		return false
	}
	ks.removals.push(Change{Cause: cause, entry: e})
	return true
}

// TryAdd adds to a counter in place, or changes nothing and reports false.
func (s *Scope) TryAdd(name string, delta int64) (sum int64, ok bool) {
	ks := s.ks
	if s.op != nil {
		return 0, false
	}
	hash := ks.hash(name)
	sh := ks.shardOf(hash)
	sh.mu.Lock()
	c, e := ks.config.Load(), sh.table.Seek(hash).Load()
	if e != nil && e.shape.form() == formCounter && c.unobserved && !sh.observed() && e.Name() == name && !ks.clock.expired(e.Deadline()) {
		sum, ok = number.Add(e.counter().Load(), delta)
	}
	if ok {
		sh.beginWrite()
		publish.Int64(e.counter(), sum)
		sh.endWrite()
		if c.policy != nil {
			c.policy.Touch(&e.word)
		}
		if ks.sampler.Load() != nil {
			ks.sample(e.Name(), true)
		}
	}
	sh.mu.Unlock()
	return sum, ok
}

package keyspace

import (
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/alloc"
)

// A class says which policies may evict an entry.
type class uint8

const (
	classPersistent class = iota
	classVolatile
	classPinned
	classes
)

func classOf(s shape, deadline int64) class {
	switch {
	case s.has(pinned):
		return classPinned
	case deadline != 0:
		return classVolatile
	}
	return classPersistent
}

type tally struct{ bytes, keys int64 }

func (t tally) plus(u tally) tally { return tally{t.bytes + u.bytes, t.keys + u.keys} }

func (t tally) minus(u tally) tally { return tally{t.bytes - u.bytes, t.keys - u.keys} }

func (t tally) exceeds(u tally) bool { return t.bytes > u.bytes || t.keys > u.keys }

type sharedTally struct{ bytes, keys atomic.Int64 }

func (s *sharedTally) load() tally { return tally{s.bytes.Load(), s.keys.Load()} }

func (s *sharedTally) store(t tally) {
	s.bytes.Store(t.bytes)
	s.keys.Store(t.keys)
}

func (s *sharedTally) add(t tally, sign int64) {
	if t.bytes != 0 {
		s.bytes.Add(sign * t.bytes)
	}
	if t.keys != 0 {
		s.keys.Add(sign * t.keys)
	}
}

// totals span the shards. They are kept only while there is a policy.
type totals struct {
	used     sharedTally // entries and tables; the bytes only under MaxMemory
	held     sharedTally // entries that the policy may not evict
	reserved sharedTally // for writes of such entries that are under way
	_        [cacheLine]byte
}

// A weight is what an entry adds to the tallies. Absence is the zero weight.
type weight struct {
	tally
	class     class
	perishing int8
}

func (e *Entry) weigh() weight {
	if e == nil {
		return weight{}
	}
	w := weight{tally: tally{keys: 1}, class: classOf(e.shape, e.Deadline())}
	if !e.shape.has(boxed) {
		w.bytes = int64(alloc.Bytes(e.shape.flatSize()))
		return w
	}
	w.bytes = int64(e.boxedSize())
	if e.shape.has(perishable) && e.partDeadline() != 0 {
		w.perishing = 1
	}
	return w
}

// weighsAs is a quick test that e, with this deadline, has the weight of old.
func (e *Entry) weighsAs(old *Entry, deadline int64) bool {
	return e.shape == old.shape && !e.shape.has(boxed) && (deadline == 0) == (old.Deadline() == 0)
}

// reweigh brings the tallies and the expiry schedule up to date with the key.
func (k *Key) reweigh() {
	sh, old, now := k.shard, k.weight, k.entry.weigh()
	k.edited = false
	if e := k.entry; e != nil && (e.Deadline() != 0 || now.perishing != 0) {
		k.ks.schedule(sh, k.hash, e.due())
	}
	if now == old {
		return
	}
	k.weight = now
	c := k.config
	change := k.ks.retally(c, sh, old, now)
	if c.policy != nil {
		k.ks.totals.used.add(change, 1)
		k.grew = k.grew || change.bytes > 0 || change.keys > 0 || (now.keys > 0 && now.class != old.class)
	}
}

// retally accounts for a change in one entry's weight, except in the total of
// what is used. It returns what to add to that.
func (ks *Keyspace) retally(c *config, sh *shard, old, now weight) tally {
	sh.tallies[old.class] = sh.tallies[old.class].minus(old.tally)
	sh.tallies[now.class] = sh.tallies[now.class].plus(now.tally)
	if now.perishing != old.perishing {
		sh.perishing += int(now.perishing - old.perishing)
	}
	change := now.minus(old.tally)
	if change.keys != 0 {
		if !sh.groups.suit(sh.table.Len()) {
			sh.groups.fit(sh.table.Len())
		}
		if overhead := sh.table.Size() + sh.groups.size(); overhead != sh.overhead {
			change.bytes += int64(overhead - sh.overhead)
			sh.overhead = overhead
		}
	}
	if c.MaxMemory == 0 {
		change.bytes = 0 // nobody reads that total
	}
	if c.held[old.class] {
		ks.totals.held.add(old.tally, -1)
	}
	if c.held[now.class] {
		ks.totals.held.add(now.tally, 1)
	}
	return change
}

// used returns what a shard holds beyond what an empty one does.
func (sh *shard) used() tally {
	t := tally{bytes: int64(sh.overhead - emptyOverhead)}
	for _, class := range sh.tallies {
		t = t.plus(class)
	}
	return t
}

func (sh *shard) held(c *config) (t tally) {
	for class, held := range c.held {
		if held {
			t = t.plus(sh.tallies[class])
		}
	}
	return t
}

// forget resets the records of a shard whose table has been emptied.
func (sh *shard) forget() {
	sh.tallies, sh.perishing, sh.overhead = [classes]tally{}, 0, emptyOverhead
	sh.groups.reset()
}

// recount sets the totals from the shards, which must all be locked.
func (ks *Keyspace) recount(c *config) {
	var used, held tally
	for i := range ks.shards {
		used, held = used.plus(ks.shards[i].used()), held.plus(ks.shards[i].held(c))
	}
	ks.totals.used.store(used)
	ks.totals.held.store(held)
}

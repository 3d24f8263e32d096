package keyspace

import (
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/publish"
)

// A class says which policies may evict an entry. Its lowest bit is set if the
// entry has a deadline.
type class uint8

const (
	classString   class = 0
	classOriginal class = 2 // a collection or a sketch, which is probably no copy of anything
	classCopy     class = 4 // a value that a loader can fetch again
	classPinned   class = 6
	classes             = 8
)

func classOf(s shape, deadline int64) class {
	c := formClasses[s.form()>>formShift]
	if s.has(pinned) {
		c = classPinned
	} else if c == classCopy && !s.has(copied) {
		c = classString
	}
	if deadline != 0 {
		c++
	}
	return c
}

var formClasses = [8]class{formFlat >> formShift: classOriginal, formMutable >> formShift: classOriginal, formImmutable >> formShift: classCopy}

func (e *Entry) class() class { return classOf(e.shape, e.Deadline()) }

// A classSet has a bit for each class.
type classSet uint8

const (
	allClasses     classSet = 0xff
	untimedClasses classSet = 0x55
	copyClasses    classSet = 3 << classCopy
	pinnedClasses  classSet = 3 << classPinned
)

func (s classSet) has(c class) bool { return s>>(c%classes)&1 != 0 }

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

// put is store for a tally that only the holder of a lock changes.
func (s *sharedTally) put(t tally) {
	publish.Int64(&s.bytes, t.bytes)
	publish.Int64(&s.keys, t.keys)
}

// count adds to a counter that only the holder of a lock changes.
func count(counter *atomic.Int64, n int64) { publish.Int64(counter, counter.Load()+n) }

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
	used      sharedTally // entries and tables; the bytes only under MaxMemory
	protected sharedTally // entries that the policy may not evict
	reserved  sharedTally // for writes of such entries that are under way
	originals sharedTally // entries of classOriginal, if the policy spares them
	freed     sharedTally // protected entries that holds have removed, and may put back
	_         [cacheLine]byte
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
	w := weight{tally: tally{int64(e.Size()), 1}, class: classOf(e.shape, e.Deadline())}
	if e.partDeadline() != 0 {
		w.perishing = 1
	}
	return w
}

// weighsAs is a quick test that e, with this deadline, has the weight of old.
func (e *Entry) weighsAs(old *Entry, deadline int64) bool {
	return e.shape == old.shape && !e.shape.has(boxed) && (deadline == 0) == (old.Deadline() == 0)
}

// accountForEdit follows a change in place, which seldom changes a value's size.
func (k *Key) accountForEdit() {
	e := k.entry
	cell := e.cell()
	k.edited = false
	growth := cell.object.Size() - k.editedSize
	if growth == 0 && cell.partDeadline.Load()|cell.nextDeadline() == 0 {
		return
	}
	k.weight = e.weigh()
	k.weight.bytes -= int64(growth)
	k.reweigh()
}

// reweigh brings the tallies and the expiry schedule up to date with the key.
func (k *Key) reweigh() {
	if k.entry != nil && k.entry.shape.form() == formMutable {
		k.entry.noteParts()
	}
	sh, old, now := k.shard, k.weight, k.entry.weigh()
	if e := k.entry; e != nil && (e.Deadline() != 0 || now.perishing != 0) {
		k.ks.schedule(sh, k.hash, e.Due())
	}
	if now == old {
		return
	}
	k.weight = now
	c := k.config
	if k.hold != nil && c.policy != nil {
		k.weighHeld(old, now)
	}
	change := k.ks.retally(c, sh, old, now)
	if c.policy != nil {
		k.ks.totals.used.add(change, 1)
		c.policy.Resize(k.hash, old.bytes, now.bytes)
		k.growth = k.growth.plus(change)
		k.grew = k.grew || change.bytes > 0 || change.keys > 0 || (now.keys > 0 && now.class != old.class)
	}
}

// retally accounts for a change in one entry's weight, except in the total of
// what is used. It returns what to add to that.
func (ks *Keyspace) retally(c *config, sh *shard, old, now weight) tally {
	change := now.minus(old.tally)
	if to := &sh.tallies[now.class%classes]; old.class == now.class {
		to.put(to.load().plus(change))
	} else {
		from := &sh.tallies[old.class%classes]
		from.put(from.load().minus(old.tally))
		to.put(to.load().plus(now.tally))
	}
	if now.perishing != old.perishing {
		sh.perishing += int(now.perishing - old.perishing)
	}
	if change.keys != 0 {
		if !sh.groups.suit(sh.table.Len()) {
			sh.groups.fit(sh.table.Len())
		}
		if growth := sh.tableBytes() - sh.overhead.Load(); growth != 0 {
			change.bytes += growth
			count(&sh.overhead, growth)
		}
	}
	if c.policy == nil {
		return tally{}
	}
	if c.MaxMemory == 0 {
		change.bytes = 0 // nobody reads that total
	}
	if c.protected.has(old.class) || c.protected.has(now.class) {
		ks.totals.protected.add(now.within(c.protected).minus(old.within(c.protected)), 1)
	}
	if spared := c.spared(); spared.has(old.class) || spared.has(now.class) {
		ks.totals.originals.add(now.within(spared).minus(old.within(spared)), 1)
	}
	return change
}

func (w weight) within(set classSet) tally {
	if set.has(w.class) {
		return w.tally
	}
	return tally{}
}

// spared returns the classes that the policy evicts only down to half of the bound.
func (c *config) spared() classSet {
	if c.sparesOriginals {
		return 1 << classOriginal
	}
	return 0
}

// used returns what a shard holds beyond what an empty one does.
func (sh *shard) used() tally {
	return sh.sum(allClasses).plus(tally{bytes: sh.overhead.Load() - emptyOverhead})
}

func (sh *shard) tableBytes() int64 { return int64(sh.table.Size() + sh.groups.size()) }

func (sh *shard) sum(set classSet) (t tally) {
	for c := range class(classes) {
		if set.has(c) {
			t = t.plus(sh.tallies[c].load())
		}
	}
	return t
}

// forget resets the records of a shard whose table has been emptied.
func (sh *shard) forget() {
	for c := range sh.tallies {
		sh.tallies[c].put(tally{})
	}
	sh.overhead.Store(emptyOverhead)
	sh.perishing, sh.asides = 0, nil
	sh.groups.reset()
}

// sums returns what the totals should be. All the shards must be locked.
func (ks *Keyspace) sums(c *config) (used, protected, originals tally) {
	for sh := range ks.each(allShards) {
		used, protected, originals = used.plus(sh.used()), protected.plus(sh.sum(c.protected)), originals.plus(sh.sum(c.spared()))
	}
	used.bytes += c.indexBytes()
	return used, protected, originals
}

func (ks *Keyspace) recount(c *config) {
	used, protected, originals := ks.sums(c)
	ks.totals.used.store(used)
	ks.totals.protected.store(protected)
	ks.totals.originals.store(originals)
}

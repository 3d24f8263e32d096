package keyspace

import (
	"math"

	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/base/publish"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/value"
)

// A Key is a name that is open under its lock, whether or not it has a value.
// A command that changes it ends by calling Changed.
type Key struct {
	*Op
	shard  *shard
	hash   uint64
	name   string           // never the caller's memory, which so can stay on its stack
	entry  *Entry           // nil if absent
	slot   dict.Slot[Entry] // of entry, if known
	weight weight           // of entry, as last accounted for; set before it first changes
	staged value.Object     // becomes the value if the key changes
	edited bool             // the object may have changed since it was weighed
	absent []byte           // backs the name of a key that has no entry
}

// allParts is no limit on the dead parts that opening a key collects.
const allParts = math.MaxInt

// open looks a name up, and collects what is dead in it.
func (op *Op) open(hash uint64, name string, mode Mode) *Key {
	op.key.open(hash, name, mode, allParts)
	return &op.key
}

// open collects only so many dead parts, and returns false if more are left.
func (k *Key) open(hash uint64, name string, mode Mode, parts int) bool {
	sh := k.ks.shardOf(hash)
	slot := sh.table.Seek(hash)
	e := slot.Load()
	if e != nil && e.Name() != name {
		e, slot = sh.find(hash, name), dict.Slot[Entry]{}
	}
	if e != nil {
		k.shard, k.hash, k.entry, k.name, k.slot = sh, hash, e, e.Name(), slot
		if (e.Deadline() != 0 || sh.perishing != 0) && k.passed(e.due()) {
			if k.expire(parts); k.entry != nil && k.passed(k.entry.due()) {
				return false
			}
		}
	} else {
		k.absent = append(k.absent[:0], name...)
		k.shard, k.hash, k.entry, k.name = sh, hash, nil, view.String(k.absent)
	}
	c := k.config
	if c.policy != nil && k.entry != nil && mode >= Read {
		c.policy.Touch(&k.entry.word)
	}
	if (c.CountHits || k.entry == nil) && mode.reads() {
		k.CountRead()
	}
	return true
}

// point opens the key of an entry that is in the table.
func (k *Key) point(sh *shard, hash uint64, e *Entry) {
	k.shard, k.hash, k.entry, k.name, k.slot = sh, hash, e, e.Name(), dict.Slot[Entry]{}
}

// CountRead counts a hit or a miss, for a write that also returns the value.
func (k *Key) CountRead() {
	if k.config.CountHits {
		k.ks.counts.read(k.entry != nil)
	}
	if k.entry == nil && k.config.interest&Details != 0 {
		k.Notify(EventKeyMiss)
	}
}

// Close ends the use of the key. It returns err, or else what went wrong in
// settling.
func (k *Key) Close(err error) error {
	k.finish()
	return k.end(err)
}

func (k *Key) finish() {
	if k.edited {
		k.reweigh()
	}
	if k.staged != nil {
		k.staged = nil
	}
}

// forget lets go of all that would keep a value alive.
func (k *Key) forget() {
	k.entry, k.name, k.slot = nil, "", dict.Slot[Entry]{}
	if cap(k.absent) > keptBuffer {
		k.absent = nil
	}
}

// Name returns the name, which is valid until Close.
func (k *Key) Name() string { return k.name }

// Entry returns the entry for reading, or nil if the key is absent.
func (k *Key) Entry() *Entry { return k.entry }

// Deadline returns the key's deadline, or zero.
func (k *Key) Deadline() int64 {
	if k.entry == nil {
		return 0
	}
	return k.entry.Deadline()
}

// announce prepares the shard for a change that leaves the key's weight alone.
func (k *Key) announce() {
	k.dirtying(k.shard, shardBit(k.hash))
	if k.shard.save != nil {
		k.preserve()
	}
	if k.batch && k.config.policy != nil {
		k.written = append(k.written, k.hash)
		k.emitted = true
	}
}

// before prepares the shard for any change to the key.
func (k *Key) before() {
	if k.announce(); k.edited {
		k.reweigh()
	} else {
		k.weight = k.entry.weigh()
	}
}

// Saving reports whether a snapshot may yet read the key's value.
func (k *Key) Saving() bool { return k.shard.save != nil }

// Edit returns the key's object for changing in place.
func (k *Key) Edit() value.Object {
	k.before()
	if o := k.entry.Object(); k.shard.save != nil && k.shard.save.holds(o) {
		k.adopt(o.Clone())
	}
	k.edited = true
	return k.entry.Object()
}

// swap makes e the key's entry. It follows before.
func (k *Key) swap(e *Entry, deadline int64) {
	k.link(e, deadline)
	k.reweigh()
}

func (k *Key) link(e *Entry, deadline int64) {
	e.prepare(deadline, k.entry)
	switch {
	case k.entry != nil && k.slot != (dict.Slot[Entry]{}):
		k.slot.Replace(e)
	case k.entry != nil:
		k.shard.table.Replace(k.hash, k.entry, e)
	default:
		k.slot = dict.Slot[Entry]{}
		k.ks.insert(k.config, k.shard, k.hash, e)
		if k.config.interest&Details != 0 {
			k.Notify(EventNew)
		}
	}
	k.entry = e
}

// insert adds the entry of a name that the shard lacks.
func (ks *Keyspace) insert(c *config, sh *shard, hash uint64, e *Entry) {
	if c.policy != nil {
		c.policy.Insert(&e.word, hash)
		// Among many held keys no sample may find it, and a walk would be long.
		if ks.totals.held.keys.Load() != 0 && c.evictable(e) {
			sh.hand = hash
		}
	}
	sh.table.InsertWithin(hash, e, ks.room(c))
}

// Put gives the key a new value and deadline, if that fits. An old value is
// reported as replaced.
func (k *Key) Put(e *Entry, deadline int64) error { return k.put(e, deadline, true) }

// Update is Put for a value that is made from the old one. It keeps the deadline.
func (k *Key) Update(e *Entry) error { return k.put(e, k.Deadline(), false) }

func (k *Key) put(e *Entry, deadline int64, replaces bool) error {
	if deadline != 0 && !e.shape.has(timed) {
		e = e.renamed(k.name, e.shape&pinned|timed)
	}
	old := k.entry
	if old != nil && e.weighsAs(old, deadline) {
		k.announce()
		k.link(e, deadline)
		if deadline != 0 {
			k.ks.schedule(k.shard, k.hash, deadline)
		}
	} else {
		if k.config.policy != nil {
			if err := k.admit(e.Size(), classOf(e.shape, deadline)); err != nil {
				return err
			}
		}
		k.before()
		k.swap(e, deadline)
	}
	if replaces && old != nil && k.config.interest != 0 {
		k.replaced(old)
	}
	return nil
}

// NewString makes an entry for Put. It needs no lock.
func (s *Scope) NewString(name, value string, willExpire bool) *Entry {
	return newString(name, value, s.ks.flags(name)|timedIf(willExpire))
}

// NewObject is NewString for an object.
func (s *Scope) NewObject(name string, o value.Object) *Entry {
	return newObject(name, o, s.ks.flags(name))
}

func timedIf(willExpire bool) shape {
	if willExpire {
		return timed
	}
	return 0
}

// flags returns the shape of an entry that takes over from the present one.
func (k *Key) flags() shape { return k.ks.flags(k.name) | timedIf(k.Deadline() != 0) }

// NewText makes an entry for a string that is not to be seen as an integer.
func (k *Key) NewText(value string) *Entry { return newString(k.name, value, k.flags()|text) }

// NewObject makes an entry for an object.
func (k *Key) NewObject(o value.Object) *Entry { return newObject(k.name, o, k.flags()) }

// Convert moves the key's value, or its absence, into an object that Admit has
// accepted, for changing in place. It keeps the deadline.
func (k *Key) Convert(o value.Object) {
	k.before()
	k.swap(k.NewObject(o), k.Deadline())
	k.edited = true
}

// Footprint returns the size of the key's entry and its share of the table.
func (k *Key) Footprint() int {
	return k.entry.Size() + (k.shard.overhead-emptyOverhead)/k.shard.table.Len()
}

// SetCounter makes the value an integer, in place if it is one already.
func (k *Key) SetCounter(n int64) error {
	if k.entry == nil || k.entry.shape.kind() != kindCounter {
		return k.Update(newCounter(k.name, n, k.flags()))
	}
	k.announce()
	publish.Int64(k.entry.counter(), n)
	return nil
}

// SetDeadline changes the deadline of a key that exists. Zero is none.
func (k *Key) SetDeadline(deadline int64) {
	e := k.entry
	if deadline != 0 && e.Deadline() != 0 { // a sliding TTL changes no weight
		k.announce()
		publish.Int64(e.deadline(), deadline)
		k.ks.schedule(k.shard, k.hash, deadline)
		return
	}
	if k.before(); e.shape.has(timed) {
		publish.Int64(e.deadline(), deadline)
		k.reweigh()
	} else if deadline != 0 {
		k.swap(e.renamed(k.name, e.shape&pinned|timed), deadline)
	}
}

// remove takes the entry out and tells those who asked for removals.
func (k *Key) remove(cause Cause) {
	k.before()
	e := k.entry
	k.shard.table.Delete(k.hash, e)
	k.entry = nil
	k.reweigh()
	if k.config.interest&Removals != 0 {
		k.emit(Change{Cause: cause, entry: e.frozen()})
	}
}

// Remove deletes a key that exists, as part of a change that the caller reports.
func (k *Key) Remove() { k.remove(Deleted) }

// Delete deletes the key, reports and logs that, and returns whether it existed.
func (k *Key) Delete() bool {
	if k.entry == nil {
		k.Vacant()
		return false
	}
	k.remove(Deleted)
	k.Changed(EventDel).Log("DEL")
	return true
}

// discard removes a key that has expired or is evicted.
func (k *Key) discard(cause Cause, event Event) {
	k.remove(cause)
	k.signal(false)
	k.Notify(event)
	k.LogAside("DEL")
}

// Stage offers an object to an absent key, which takes it at Changed. So a
// command that turns out to change nothing leaves no trace.
func (k *Key) Stage(o value.Object) { k.staged = o }

// Changed tells watchers, blocked readers and listeners of a change.
func (k *Key) Changed(event Event) *Key {
	if o := k.staged; o != nil {
		k.staged = nil
		k.Convert(o)
	}
	k.signal(true)
	k.Notify(event)
	return k
}

// Adjusted is Changed for a stream's groups and counters. As in Redis, that
// breaks no watch unless it creates the key.
func (k *Key) Adjusted(event Event) *Key {
	if k.staged != nil {
		return k.Changed(event)
	}
	if in := k.interest(); in != nil {
		k.markReady(in)
	}
	k.Notify(event)
	return k
}

// frozen returns an entry that a listener can read without the lock.
func (e *Entry) frozen() *Entry {
	if raw, ok := e.Object().(value.Text); ok {
		return newString(e.Name(), raw.View(), 0)
	}
	return e
}

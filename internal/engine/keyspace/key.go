package keyspace

import (
	"math"

	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/base/publish"
	"github.com/inred-go/inred/internal/base/view"
)

// A Key is a name that is open under its lock, whether or not it has a value.
// A command that changes it says so with Changed, and logs the change.
type Key struct {
	*op
	shard  *shard
	hash   uint64
	name   string           // never the caller's memory, which so can stay on its stack
	entry  *Entry           // nil if missing
	slot   dict.Slot[Entry] // of entry, if known
	weight weight           // of entry, as last accounted for; set before it first changes
	absent []byte           // backs the name of a key that has no entry

	kept *image // of this key in the undo log, once looked up

	// While its object is changed:
	draft      *draft // of a flat or a missing value
	creating   bool   // the draft of a missing value is to be stored
	edited     bool   // a mutable value may have changed since it was weighed
	editedSize int    // of its object then
	pin        *pin   // locked, if a snapshot is reading that value
	declared   int    // growth
}

// allParts is no limit on the dead parts that opening a key collects.
const allParts = math.MaxInt

// open looks a name up, and collects what is dead in it.
func (op *op) open(hash uint64, name string, mode Mode) *Key {
	op.key.open(hash, name, mode, allParts)
	return &op.key
}

// open collects only so many dead parts, and returns false if more are left.
func (k *Key) open(hash uint64, name string, mode Mode, parts int) bool {
	k.kept = nil
	sh := k.ks.shardOf(hash)
	slot := sh.table.Seek(hash)
	e := slot.Load()
	if e != nil && e.Name() != name {
		e, slot = sh.find(hash, name), dict.Slot[Entry]{}
	}
	if e != nil {
		k.shard, k.hash, k.entry, k.name, k.slot = sh, hash, e, e.Name(), slot
		if sh.asides != nil && k.config.replaying {
			k.putBack()
		}
		if e.Deadline()|e.partDeadline() != 0 && k.passed(e.Due()) {
			k.expire(parts)
			if k.entry != nil && k.passed(k.entry.Due()) {
				return false
			}
		}
	} else {
		k.absent = append(k.absent[:0], name...)
		k.shard, k.hash, k.entry, k.name = sh, hash, nil, view.String(k.absent)
	}
	if k.ks.sampler.Load() != nil && mode != Inspect {
		k.ks.sample(k.name, mode == Write)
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
	k.shard, k.hash, k.entry, k.name, k.slot, k.kept = sh, hash, e, e.Name(), dict.Slot[Entry]{}, nil
}

// CountRead counts a hit or a miss, for a write that also returns the value.
func (k *Key) CountRead() {
	if k.config.CountHits {
		k.ks.counts.read(k.entry != nil)
	}
	if k.entry == nil && k.config.policy != nil {
		k.config.policy.Miss(k.hash)
	}
	if k.entry == nil && k.config.interest&Details != 0 {
		k.Notify(EventKeyMiss)
	}
}

// Close ends the use of the key. It returns err, or else what went wrong afterwards.
func (k *Key) Close(err error) error {
	if k.edited || k.pin != nil {
		k.endEdit()
	}
	return k.end(err)
}

// forget lets go of all that would keep a value alive.
func (k *Key) forget() {
	k.shard, k.entry, k.name, k.slot, k.kept = nil, nil, "", dict.Slot[Entry]{}, nil
	if cap(k.absent) > keptBuffer {
		k.absent = nil
	}
}

// Name returns the name, which is valid until Close.
func (k *Key) Name() string { return k.name }

// Entry returns the entry for reading, or nil if the key is missing.
func (k *Key) Entry() *Entry { return k.entry }

// Deadline returns the key's deadline, or zero.
func (k *Key) Deadline() int64 {
	if k.entry == nil {
		return 0
	}
	return k.entry.Deadline()
}

// Writable reports whether a key that was opened for reading may be changed after all.
func (k *Key) Writable() bool {
	return k.config.refuses(Write) == nil && !k.heldByOther(k.shard, k.entry)
}

// Footprint returns the size of the key's entry and its share of the table.
func (k *Key) Footprint() int {
	return k.entry.Size() + int(k.shard.overhead.Load()-emptyOverhead)/k.shard.table.Len()
}

// beforeWrite precedes a change that leaves the key's weight alone. It warns
// lock-free readers, and lets whoever needs the old state take it.
func (k *Key) beforeWrite() {
	k.beginWrite(k.shard, shardBit(k.hash))
	if k.shard.save != nil {
		k.preserve()
	}
	if k.shard.listings != nil {
		k.shard.serveListings()
	}
	if k.config.indexed(k.name) {
		k.touch()
	}
	if !k.batch {
		return
	}
	if k.undo.on {
		k.image()
	}
	if k.config.policy != nil {
		k.written, k.needsCommit = append(k.written, k.hash), true
	}
}

// beforeResize precedes any other change to the key.
func (k *Key) beforeResize() {
	k.beforeWrite()
	if k.edited {
		k.accountForEdit()
	}
	k.weight = k.entry.weigh()
}

// store makes e the key's entry, without asking whether it fits.
func (k *Key) store(e *Entry, deadline int64) {
	if k.entry == nil || !e.weighsAs(k.entry, deadline) {
		k.beforeResize()
		k.link(e, deadline)
		k.reweigh()
		return
	}
	k.beforeWrite()
	k.link(e, deadline)
	if deadline != 0 {
		k.ks.schedule(k.shard, k.hash, deadline)
	}
}

func (k *Key) link(e *Entry, deadline int64) {
	e.prepare(deadline, k.entry)
	k.ks.track(k.hash, k.entry, e)
	switch {
	case k.entry != nil && k.slot != (dict.Slot[Entry]{}):
		k.slot.Replace(e)
	case k.entry != nil:
		k.shard.table.Replace(k.hash, k.entry, e)
	default:
		k.slot = dict.Slot[Entry]{}
		k.ks.insert(k.config, k.shard, k.hash, e)
		if k.config.interest&Details != 0 && !k.creating {
			k.Notify(EventNew)
		}
	}
	k.entry = e
}

func (k *Key) unlink() {
	k.beforeResize()
	k.shard.table.Delete(k.hash, k.entry)
	k.ks.track(k.hash, k.entry, nil)
	k.entry = nil
	k.reweigh()
}

// insert adds the entry of a name that the shard lacks.
func (ks *Keyspace) insert(c *config, sh *shard, hash uint64, e *Entry) {
	if c.policy != nil {
		c.policy.Insert(&e.word, hash)
		// Among many protected keys no sample may find it, and a walk would be long.
		if ks.totals.protected.keys.Load() != 0 && !c.protected.has(e.class()) {
			sh.hand = hash
		}
	}
	sh.table.InsertWithin(hash, e, ks.room(c))
}

// Put gives the key a new value and deadline, if that fits. An old value is
// reported as replaced.
func (k *Key) Put(e *Entry, deadline int64) error {
	old := k.entry
	err := k.put(e, deadline)
	if err == nil && old != nil && (k.config.interest != 0 || old.heard()) {
		k.replaced(old)
	}
	return err
}

// Rewrite is Put for a value that is made from the old one. It keeps the deadline.
func (k *Key) Rewrite(e *Entry) error { return k.put(e, k.Deadline()) }

func (k *Key) put(e *Entry, deadline int64) error {
	if deadline != 0 && !e.shape.has(timed) {
		e = k.ks.renamed(e, k.name, true)
	}
	old := k.entry
	if k.config.policy != nil && (old == nil || !e.weighsAs(old, deadline)) {
		if err := k.admit(e.Size(), classOf(e.shape, deadline)); err != nil {
			return err
		}
	}
	k.store(e, deadline)
	if old != nil && k.shard.save != nil {
		k.shard.save.retain(old)
	}
	return nil
}

// NewString makes an entry for Put. It needs no lock.
func (s *Scope) NewString(name, text string, willExpire bool) *Entry {
	return newString(name, text, s.ks.flags(name)|timedIf(willExpire))
}

// flags returns the shape of an entry that takes over from the present one.
func (k *Key) flags() shape { return k.ks.flags(k.name) | timedIf(k.Deadline() != 0) }

// NewText makes an entry for a string that is not to be seen as an integer.
func (k *Key) NewText(s string) *Entry { return newString(k.name, s, k.flags()|text) }

// SetCounter makes the value an integer, in place if it is one already.
func (k *Key) SetCounter(n int64) error {
	if k.entry == nil || k.entry.shape.form() != formCounter {
		return k.Rewrite(newCounter(k.name, n, k.flags()))
	}
	k.beforeWrite()
	publish.Int64(k.entry.counter(), n)
	return nil
}

// SetDeadline changes the deadline of a key that exists. Zero is none. It fails
// only if the entry has no room for a deadline, and the keyspace none for one that has.
func (k *Key) SetDeadline(deadline int64) error {
	switch e := k.entry; {
	case deadline != 0 && e.Deadline() != 0: // a sliding TTL changes no weight
		k.beforeWrite()
		publish.Int64(e.deadline(), deadline)
		k.ks.schedule(k.shard, k.hash, deadline)
	case e.shape.has(timed):
		k.beforeResize()
		publish.Int64(e.deadline(), deadline)
		k.reweigh()
	case deadline != 0:
		return k.put(e, deadline)
	}
	return nil
}

// remove takes the entry out and tells those who asked for removals.
func (k *Key) remove(cause Cause) {
	e := k.entry
	k.unlink()
	if k.shard.save != nil {
		k.shard.save.retain(e)
	}
	if k.config.interest&Removals != 0 || e.heard() {
		if cause == Renamed { // the value lives on, and may change
			e = e.frozen()
		}
		k.emit(Change{Cause: cause, entry: e})
	}
}

// Delete deletes the key, reports and logs that, and returns whether it existed.
// Either way it voids the key's loads.
func (k *Key) Delete() bool {
	if k.entry == nil {
		k.VoidLoads()
		return false
	}
	k.remove(Deleted)
	k.Changed(EventDel).Log("DEL")
	return true
}

// discard removes a key that has expired or is evicted. That voids no load.
func (k *Key) discard(cause Cause, event Event) {
	k.remove(cause)
	k.signalLapse()
	k.Notify(event)
	k.LogAside("DEL")
}

// Changed tells watchers, blocked readers and listeners of a change.
func (k *Key) Changed(event Event) *Key {
	if k.draft != nil && k.entry == nil && !k.creating {
		k.creating = true
		if k.config.interest&Details != 0 {
			k.Notify(EventNew)
		}
	}
	k.signalChange(true)
	k.Notify(event)
	return k
}

// Adjusted is Changed for a change that, as in Redis, breaks no watch unless it
// creates the key.
func (k *Key) Adjusted(event Event) *Key {
	if k.entry == nil {
		return k.Changed(event)
	}
	k.signalChange(false)
	k.Notify(event)
	return k
}

package keyspace

import "github.com/inred-go/inred/internal/base/publish"

// Take gives the target of a Pair the value and deadline of its source, which
// must exist, and reports the two events.
func (k *Key) Take(source *Key, left, arrived Event) error {
	e := source.entry
	if c := k.config; c.policy != nil && !k.admitted {
		// Only a longer name, or a move out of the policy's reach, takes room.
		more := tally{bytes: int64(len(k.name) - len(source.name))}
		if !c.held[classOf(e.shape, e.Deadline())] {
			more = tally{int64(e.Size()) + more.bytes, 1}
		}
		if err := k.fits(more, c.held[classOf(k.ks.flags(k.name), e.Deadline())]); err != nil {
			return err
		}
	}
	if e.Object() != nil && source.shard.save != nil {
		source.Edit() // the new key must not share an object with a snapshot
		e = source.entry
	}
	source.remove(Renamed)
	source.signal(true)

	moved, old := k.alias(e), k.entry
	k.before()
	k.swap(moved, e.Deadline())
	publish.Uint32(&moved.word.Uint32, e.word.Load())
	k.renewed(old)
	source.Notify(left)
	k.arrived(old, arrived)
	return nil
}

// Supplant is Put and Changed for a value that arrives whole from elsewhere.
// As in Redis, the key counts as new even if it had a value.
func (k *Key) Supplant(e *Entry, deadline int64, event Event) error {
	old := k.entry
	if err := k.put(e, deadline, false); err != nil {
		return err
	}
	k.renewed(old)
	k.arrived(old, event)
	return nil
}

func (k *Key) renewed(old *Entry) {
	if old != nil && k.config.interest&Details != 0 {
		k.Notify(EventNew)
	}
}

func (k *Key) arrived(old *Entry, event Event) {
	if k.Changed(event); old != nil {
		k.replaced(old)
	}
}

// alias makes an entry for the key that shares its value with another's.
func (k *Key) alias(e *Entry) *Entry {
	return e.renamed(k.name, k.ks.flags(k.name)|timedIf(e.Deadline() != 0))
}

// PutCopy is Supplant with a copy of another key's value, with its deadline.
func (k *Key) PutCopy(e *Entry, event Event) error {
	o := e.Object()
	if o == nil {
		return k.Supplant(k.alias(e), e.Deadline(), event)
	}
	// Refuse before the copy is made, if possible.
	if c := k.config; c.policy != nil && !c.replaying && int64(o.Size()) > c.bound.bytes {
		return ErrOutOfMemory
	}
	return k.Supplant(k.NewObject(o.Clone()), e.Deadline(), event)
}

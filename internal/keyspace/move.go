package keyspace

// Move gives one key of a batch the value and deadline of another, which must
// exist, and reports the two events.
func (s *Scope) Move(from, to string, left, arrived Event) error {
	op := s.op
	e := op.inspect(from).entry
	if c := op.config; c.policy != nil && !op.admitted {
		// Only a longer name, or a move out of the policy's reach, takes room.
		more := tally{bytes: int64(len(to) - len(from))}
		if !c.held[classOf(e.shape, e.Deadline())] {
			more = tally{int64(e.Size()) + more.bytes, 1}
		}
		if err := op.fits(more, c.held[classOf(s.ks.flags(to), e.Deadline())]); err != nil {
			return err
		}
	}
	k := op.inspect(from)
	if e.Object() != nil {
		k.Edit() // the new key must not share an object with a snapshot
	}
	e = k.entry
	k.remove(Renamed)
	k.signal(true)

	k = op.inspect(to)
	moved, old := k.alias(e), k.entry
	k.before()
	k.swap(moved, e.Deadline())
	moved.word.Store(e.word.Load())
	k.renewed(old)
	if op.config.interest&Events != 0 {
		op.inspect(from).Notify(left)
		k = op.inspect(to)
	}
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

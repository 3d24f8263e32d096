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
	k.Remove()
	k.signal(true)

	k = op.inspect(to)
	moved, old := k.alias(e), k.entry
	k.before()
	k.swap(moved, e.Deadline())
	moved.word.Store(e.word.Load())
	op.inspect(from).Notify(left)
	if k = op.inspect(to).Changed(arrived); old != nil {
		k.replaced(old)
	}
	return nil
}

// alias makes an entry for the key that shares its value with another's.
func (k *Key) alias(e *Entry) *Entry {
	return e.renamed(k.name, k.ks.flags(k.name)|timedIf(e.Deadline() != 0))
}

// PutCopy is Put of a copy of another key's value, with its deadline.
func (k *Key) PutCopy(e *Entry) error {
	o := e.Object()
	if o == nil {
		return k.Put(k.alias(e), e.Deadline())
	}
	// Refuse before the copy is made, if possible.
	if c := k.config; c.policy != nil && !c.replaying && int64(o.Size()) > c.bound.bytes {
		return ErrOutOfMemory
	}
	return k.Put(k.NewObject(o.Clone()), e.Deadline())
}

package keyspace

import (
	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/base/publish"
)

// Target opens the second key of UpdatePair beside its source, once. The two
// names must differ.
func (k *Key) Target(name string, mode Mode) *Key {
	if k.target == nil {
		k.target = &Key{op: k.op}
	}
	target := k.target
	target.open(k.ks.hash(name), name, mode, allParts)
	// A change to either key may move the other within the table.
	k.slot, target.slot = dict.Slot[Entry]{}, dict.Slot[Entry]{}
	return target
}

func (op *op) closePair() {
	op.key.endEdit()
	if k := op.target; k != nil {
		k.endEdit()
		k.forget()
	}
}

// Take gives the target of a pair the value and deadline of its source, which
// must exist, and reports the two events.
func (k *Key) Take(source *Key, left, arrived Event) error {
	e := source.entry
	if k.config.policy != nil && !k.admitted {
		// Only a longer name, or a move out of the policy's reach, takes room.
		size := e.Size() + len(k.name) - len(source.name)
		var plan Plan
		plan.add(k.config, e, size, classOf(e.shape&^pinned|k.ks.flags(k.name), e.Deadline()))
		if err := k.fits(plan); err != nil {
			return err
		}
	}
	if e.shape.form() == formMutable {
		source.Edit() // whoever needs the old key must not see the new one change
		source.endEdit()
		e = source.entry
	}
	source.remove(Renamed)
	source.signalChange(true)

	moved, old := k.ks.renamed(e, k.name, e.Deadline() != 0), k.entry
	k.store(moved, e.Deadline())
	publish.Uint32(&moved.word.Uint32, e.word.Load())
	k.renewed(old)
	source.Notify(left)
	k.arrived(old, arrived)
	return nil
}

// Supplant is Put and Changed for a value that arrives whole from elsewhere.
func (k *Key) Supplant(e *Entry, deadline int64, event Event) error {
	old := k.entry
	if err := k.put(e, deadline); err != nil {
		return err
	}
	k.renewed(old)
	k.arrived(old, event)
	return nil
}

// renewed reports a key as new even though it had a value, as Redis does.
func (k *Key) renewed(old *Entry) {
	if old != nil && k.config.interest&Details != 0 {
		k.Notify(EventNew)
	}
}

func (k *Key) arrived(old *Entry, event Event) {
	k.Changed(event)
	if old != nil {
		k.replaced(old)
	}
}

// NewCopy makes an entry for Put with a copy of another's value. It needs no lock
// if that key is held, and refuses a value that could never fit before it copies.
func (s *Scope) NewCopy(name string, e *Entry) (*Entry, error) { return s.op.newCopy(name, e) }

// NewCopy is Scope.NewCopy for this key.
func (k *Key) NewCopy(e *Entry) (*Entry, error) { return k.newCopy(k.name, e) }

func (op *op) newCopy(name string, e *Entry) (*Entry, error) {
	if e.shape.form() != formMutable {
		return op.ks.renamed(e, name, e.Deadline() != 0), nil
	}
	if err := op.fitsAlone(int64(e.Size())); err != nil {
		return nil, err
	}
	return op.ks.newObject(name, e.object().Clone()), nil
}

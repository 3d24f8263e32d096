package keyspace

import (
	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/engine/value"
)

// An Editor is the part of a Key that most changes to a value need. Since it can do
// so little, a change that nobody observes can go without an op.
type Editor struct {
	key    *Key // nil if nobody observes the change
	config *config
}

// Editor returns that part of the key.
func (k *Key) Editor() Editor { return Editor{k, k.config} }

// Limits returns the thresholds at which values change their encoding.
func (ed Editor) Limits() *value.Limits { return &ed.config.Limits }

// Logged reports whether there is a journal.
func (ed Editor) Logged() bool { return ed.config.journal != nil }

// Changed is Key.Changed.
func (ed Editor) Changed(event Event) Editor {
	if ed.key != nil {
		ed.key.Changed(event)
	}
	return ed
}

// Log is Key.Log.
func (ed Editor) Log(command string) *Effect {
	if ed.config.journal == nil {
		return nil
	}
	return ed.key.log(command)
}

// EditValue is Edit for a function that needs only an Editor. It must not give the
// value a part with a deadline.
func (s *Scope) EditValue[P value.Object, R any](name string, kind *value.Kind, growth int, missing error, fn func(Editor, P) (R, error)) (R, error) {
	var edit directEdit
	if o := edit.begin(s, name, kind, growth); o != nil {
		r, err := fn(Editor{config: edit.config}, o.(P))
		edit.end(o)
		return r, err
	}
	return s.Edit(name, kind, growth, missing, func(k *Key, o P) (R, error) { return fn(k.Editor(), o) })
}

// UpsertValue is EditValue that creates a missing key, as Upsert does.
func (s *Scope) UpsertValue[P value.Object, R any](name string, kind *value.Kind, growth int, fn func(Editor, P) (R, error)) (R, error) {
	var edit directEdit
	if o := edit.begin(s, name, kind, growth); o != nil {
		r, err := fn(Editor{config: edit.config}, o.(P))
		edit.end(o)
		return r, err
	}
	return s.Upsert(name, kind, growth, func(k *Key, o P) (R, error) { return fn(k.Editor(), o) })
}

// A directEdit is a change to a live key's value, under its shard's lock and with no op.
type directEdit struct {
	ks     *Keyspace
	config *config
	hash   uint64
	slot   dict.Slot[Entry]
	entry  *Entry
	draft  *draft // if the value is flat
	size   int    // of the object, before the change
	growth int
}

// begin locks a key and returns the object to change. If the write needs every
// step it leaves the key unlocked, and returns nil.
func (d *directEdit) begin(s *Scope, name string, kind *value.Kind, growth int) (o value.Object) {
	ks := s.ks
	if s.op != nil || !ks.config.Load().untimed || growth == TooLarge {
		return nil
	}
	d.ks, d.growth, d.hash = ks, growth, ks.hash(name)
	sh := ks.shardOf(d.hash)
	sh.mu.Lock()
	d.slot = sh.table.Seek(d.hash)
	c, e := ks.config.Load(), d.slot.Load()
	d.config, d.entry = c, e
	if e == nil || !c.untimed || sh.observed() || e.Name() != name || c.indexed(name) ||
		ks.clock.expired(e.Deadline()) || (c.policy != nil && growth != 0 && !d.fits()) {
		sh.mu.Unlock()
		return nil
	}
	if e.shape.form() == formMutable {
		cell := e.cell()
		if cell.partDeadline.Load() == 0 && cell.object.Kind() == kind && (cell.readers.Load() == 0 || e.dismissReaders()) {
			o, d.size = cell.object, cell.object.Size()
		}
	} else if _, ok := e.Flat(kind); ok {
		d.draft = newDraft(kind, e)
		o = d.draft.object
		if invariants.Enabled {
			d.size = o.Size()
		}
	}
	if o == nil {
		sh.mu.Unlock()
		return nil
	}
	if c.policy != nil {
		c.policy.Touch(&e.word)
	}
	if ks.sampler.Load() != nil {
		ks.sample(e.Name(), true)
	}
	return o
}

// fits reports whether the growth fits, and needs no reservation.
func (d *directEdit) fits() bool {
	c, e := d.config, d.entry
	var plan Plan
	plan.add(c, e, e.Size()+d.growth, e.class())
	return !plan.reserve && !d.ks.least(c, &plan).exceeds(c.bound)
}

// end stores a draft, accounts for the change, unlocks and evicts.
func (d *directEdit) end(o value.Object) {
	if invariants.Enabled {
		invariants.Must(checkGrowth(d.size, o.Size(), d.growth))
	}
	sh, e := d.ks.shardOf(d.hash), d.entry
	var growth int
	if d.draft != nil {
		flat, ok := d.draft.flatten(e.Name(), d.draft.asFlat)
		if !ok {
			d.endWithOp(o)
			return
		}
		if old := e; flat != old.short() {
			e = newInline(old.Name(), flat, old.shape&(formMask|timed|pinned))
			e.prepare(old.Deadline(), old)
			sh.beginWrite()
			d.slot.Replace(e)
			sh.endWrite()
			if e.shape != old.shape {
				growth = e.Size() - old.Size()
			}
		}
		d.draft.release()
	} else if c, ok := o.(value.Collection); ok && c.Empty() {
		d.endWithOp(o)
		return
	} else {
		growth = o.Size() - d.size
	}
	if growth == 0 {
		sh.mu.Unlock()
		return
	}
	now := e.weigh()
	was := now
	was.bytes -= int64(growth)
	if d.ks.resizeDirectly(d.config, sh, d.hash, e, was, now) {
		d.ks.deliver()
	}
}

// endWithOp is end for a value that is now empty, or too large to be flat.
func (d *directEdit) endWithOp(o value.Object) {
	op := ops.Get().(*op)
	op.start(d.ks, d.config, shardBit(d.hash))
	k := &op.key
	k.point(d.ks.shardOf(d.hash), d.hash, d.entry)
	k.draft, k.edited, k.editedSize = d.draft, d.draft == nil, d.size
	k.endChange(o)
	_ = k.end(nil) // nothing is logged
}

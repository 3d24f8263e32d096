package keyspace

import (
	"sync"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/value"
)

// TooLarge is the growth of a write whose arguments no key may hold.
const TooLarge = -1

// A draft is a working copy of a flat value, or a value that has no key yet.
type draft struct {
	kind   *value.Kind
	object value.Object
	asFlat value.Flat // the same object, if its kind can be flat
	flat   []byte
}

// drafts are pooled by kind, so that a write to a flat value allocates only its entry.
var drafts [256]sync.Pool

// newDraft returns a copy of an entry's flat value, or an empty value for nil.
func newDraft(kind *value.Kind, e *Entry) *draft {
	d, _ := drafts[kind.ID()].Get().(*draft)
	if d == nil {
		d = &draft{kind: kind}
	}
	if d.object == nil {
		d.object = kind.New()
		d.asFlat, _ = d.object.(value.Flat)
	}
	if e != nil {
		d.asFlat.SetFlat(e.short()[1:])
	} else if d.asFlat != nil {
		d.asFlat.SetFlat("")
	}
	return d
}

func (d *draft) release() {
	if d.asFlat == nil {
		d.object = nil
	}
	drafts[d.kind.ID()].Put(d)
}

// flatten returns a view of what an entry holds for o, if it has a flat form.
func (d *draft) flatten(name string, o value.Flat) (flat string, ok bool) {
	if o != nil && len(name) <= maxLength && !o.Empty() {
		d.flat, ok = o.AppendFlat(append(d.flat[:0], d.kind.ID()), maxFlat)
	}
	return view.String(d.flat), ok
}

// NewObject makes an entry for Put, which takes over o. It needs no lock.
func (s *Scope) NewObject(name string, o value.Object, willExpire bool) *Entry {
	if o, ok := o.(value.Flat); ok {
		d := newDraft(o.Kind(), nil)
		defer d.release()
		if flat, ok := d.flatten(name, o); ok {
			return newInline(name, flat, s.ks.flags(name)|timedIf(willExpire)|formFlat)
		}
	}
	return s.ks.newObject(name, o)
}

// beginChange admits a change to the key's value, and returns the object to change.
func (k *Key) beginChange(kind *value.Kind, growth int) (value.Object, error) {
	e := k.entry
	if e != nil && e.Kind() != kind {
		return nil, ErrWrongType
	}
	k.declared = 0
	if growth != 0 || e == nil {
		if err := k.Admit(growth); err != nil {
			return nil, err
		}
	}
	if e != nil && e.shape.has(boxed) {
		return k.Edit(), nil
	}
	k.draft = newDraft(kind, e)
	return k.draft.object, nil
}

// endChange stores a draft, accounts for an edit, and deletes a collection that
// has lost its last element.
func (k *Key) endChange(o value.Object) {
	if k.draft != nil {
		o = k.storeDraft()
	}
	k.endEdit()
	if c, ok := o.(value.Collection); ok && c.Empty() {
		k.remove(Deleted)
		k.Notify(EventDel)
	}
}

// storeDraft returns the object that the key now points to, if any.
func (k *Key) storeDraft() (o value.Object) {
	d, old := k.draft, k.entry
	if old != nil || k.creating {
		if flat, ok := d.flatten(k.name, d.asFlat); !ok {
			o, d.object, d.asFlat = d.object, nil, nil
			k.store(k.ks.newObject(k.name, o), k.Deadline())
		} else if old == nil || old.short() != flat {
			k.store(newInline(k.name, flat, k.flags()|formFlat), k.Deadline())
		}
	}
	k.draft, k.creating = nil, false
	d.release()
	return o
}

// Edit returns the key's mutable object for changing in place.
func (k *Key) Edit() value.Object {
	k.beforeWrite()
	if !k.edited {
		k.beginEdit()
	}
	e := k.entry
	if e.mayBeRead() {
		e.awaitReaders(e.revokeReaders())
	}
	if (k.shard.save != nil || k.undo.on) && !k.keepOldState() {
		k.link(k.ks.newObject(k.name, e.object().Clone()), e.Deadline())
	}
	return k.entry.cell().object
}

func (k *Key) beginEdit() { k.edited, k.editedSize = true, k.entry.cell().object.Size() }

// keepOldState sees to it that a snapshot and a transaction have versions of the
// key's object. It reports false if one of them needs the object left as it is.
func (k *Key) keepOldState() bool {
	o := k.entry.object()
	if p := k.shard.pinOf(o); p != nil && k.pin == nil {
		if p.version == nil {
			return false
		}
		p.mu.Lock()
		k.pin = p
	}
	if !k.undo.on {
		return true
	}
	img := k.image()
	if img.version != nil || img.entry == nil || img.entry.object() != o {
		return true
	}
	if !k.copiedForIndex(o) {
		img.version = versionOf(o)
	}
	return img.version != nil
}

func (k *Key) endEdit() {
	if k.edited {
		k.accountForEdit()
	}
	if p := k.pin; p != nil {
		k.pin = nil
		k.shard.save.snapshot.unlockAfterEdit(p)
	}
}

// Convert makes o the key's value, for changing in place, after Admit has accepted
// it. It keeps the deadline.
func (k *Key) Convert(o value.Object) {
	k.store(k.ks.newObject(k.name, o), k.Deadline())
	k.beginEdit()
}

// Recyclable reports whether nobody else can be reading the key's mutable object,
// now or later, so that a new value may take over its memory.
func (k *Key) Recyclable() bool {
	if k.shard.save != nil || k.undo.on || k.config.interest&Removals != 0 {
		return false
	}
	k.entry.awaitReaders(k.entry.revokeReaders())
	return true
}

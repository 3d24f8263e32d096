package keyspace

import (
	"strings"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/publish"
	"github.com/inred-go/inred/internal/engine/pubsub"
	"github.com/inred-go/inred/internal/engine/value"
)

// An image is what a key held before a transaction first changed it.
type image struct {
	hash uint64
	name string

	taken             bool
	entry             *Entry // nil if the key was missing
	deadline, counter int64
	version           *version // of the entry's object, once that has changed in place
	perishing         bool     // a part of it had a deadline

	// At commit:
	changed bool // void the key's watches
	ready   bool // let its blocked readers try
}

// A version is shared by a transaction and a snapshot that began in the middle of it.
type version struct {
	value.Version
	users atomic.Int32
}

// versionOf starts a version of a value, or returns nil if it is to be cloned instead.
func versionOf(o value.Object) *version {
	if o, ok := o.(value.Versioned); ok {
		if v := o.Version(); v != nil {
			shared := &version{Version: v}
			shared.users.Store(1)
			return shared
		}
	}
	return nil
}

func (v *version) release() {
	if v.users.Add(-1) == 0 {
		v.Release()
	}
}

// An undoLog lets a batch or a hold take back what it has done.
type undoLog struct {
	on, abort bool
	depth     int // of the step that ends it

	named  []image // backs the keys of a hold
	images []*image
	index  map[string]*image // of images, if there are many and no hold names them

	// What had been emitted when it began.
	changes, logBytes, logCommands int

	expired  int64 // keys to count if their removal is committed
	onCommit []func()
}

// KeepUndo makes the batch that has just begun keep what Abort needs.
func (s *Scope) KeepUndo() {
	op := s.op
	op.effects.finish()
	u := &op.undo
	u.on, u.depth = true, op.depth
	u.changes, u.logBytes, u.logCommands = len(op.changes), len(op.effects.buf), op.effects.commands
	op.needsCommit = true
}

// Abort is End that first undoes a hold, or a batch since KeepUndo. It leaves no
// event, log record, woken reader or void watch.
func (s *Scope) Abort(err error) error {
	s.op.undo.abort = true
	return s.op.end(err)
}

// Publish sends a message, and returns how many took it. In a scope that may yet be
// undone it sends it at the commit, and returns how many would take it now.
func (s *Scope) Publish(kind pubsub.Kind, channel, payload string) (int, error) {
	hub := s.ks.Messages()
	if err := s.Err(); err != nil {
		return 0, err
	}
	if s.op == nil || !s.op.undo.on {
		return hub.Publish(kind, channel, payload)
	}
	s.op.undo.onCommit = append(s.op.undo.onCommit, func() { _, _ = hub.Publish(kind, channel, payload) })
	return hub.Audience(kind, channel), nil
}

// image returns the open key's image, and takes it if need be.
func (k *Key) image() *image {
	if k.kept == nil || !k.kept.taken {
		k.takeImage()
	}
	return k.kept
}

func (k *Key) takeImage() {
	u := &k.undo
	switch h := k.hold; {
	case k.kept != nil:
	case h != nil && !h.all:
		k.kept = h.find(k.hash, k.name)
	default:
		k.kept = u.find(k.hash, k.name)
	}
	if !k.kept.taken {
		k.kept.take(k.entry)
		u.images = append(u.images, k.kept)
	}
}

func (u *undoLog) find(hash uint64, name string) *image {
	for _, img := range u.images[:min(len(u.images), fewKeys)] {
		if img.hash == hash && img.name == name {
			return img
		}
	}
	img := u.index[name]
	if img == nil {
		img = &image{hash: hash, name: strings.Clone(name)}
		if len(u.images) == fewKeys {
			u.index = map[string]*image{}
		}
		if u.index != nil {
			u.index[img.name] = img
		}
	}
	return img
}

func (img *image) take(e *Entry) {
	img.taken, img.entry = true, e
	if e != nil {
		img.deadline, img.perishing = e.Deadline(), e.partDeadline() != 0
		img.counter, _ = e.Counter()
	}
}

// endUndo commits or aborts. The shards of all the keys are locked.
func (op *op) endUndo() {
	u := &op.undo
	u.on = false
	if u.abort {
		op.rollback()
	} else if u.expired > 0 {
		count(&op.ks.lowest(op.locked).expired, u.expired)
	}
	for _, img := range u.images {
		if img.version != nil {
			unlock := op.ks.shardOf(img.hash).lockPin(img.entry.object())
			img.version.release()
			unlock()
		}
		if img.ready && !u.abort && op.ks.shardOf(img.hash).waitlists.Len() != 0 {
			op.signal(img.hash, img.name, img.changed)
		}
	}
	for _, fn := range u.onCommit {
		fn()
	}
	u.abort, u.expired, u.index, u.images, u.onCommit = false, 0, nil, reuse(u.images), reuse(u.onCommit)
}

// rollback takes every changed key out before it puts any back, because a value
// that was renamed must not change size while it counts for another key.
func (op *op) rollback() {
	u, k := &op.undo, &op.key
	for _, img := range u.images {
		sh := op.ks.shardOf(img.hash)
		if e := sh.find(img.hash, img.name); e != nil {
			k.point(sh, img.hash, e)
			k.unlink()
		}
	}
	for _, img := range u.images {
		if img.entry != nil {
			k.reinstate(img)
		}
	}
	clear(op.changes[u.changes:])
	op.changes, u.onCommit = op.changes[:u.changes], nil
	op.effects.buf, op.effects.commands, op.effects.args = op.effects.buf[:u.logBytes], u.logCommands, 0
}

func (k *Key) reinstate(img *image) {
	e, sh := img.entry, k.ks.shardOf(img.hash)
	if img.version != nil {
		unlock := sh.lockPin(e.object())
		img.version.Restore()
		unlock()
	}
	if e.shape.has(timed) {
		publish.Int64(e.deadline(), img.deadline)
	}
	if e.shape.form() == formCounter {
		publish.Int64(e.counter(), img.counter)
	}
	k.point(sh, img.hash, e)
	k.entry = nil
	k.beforeResize()
	sh.table.Insert(img.hash, e)
	k.ks.track(img.hash, nil, e)
	k.entry = e
	k.reweigh()
}

// uncommitted says how a shard's table differs from what other calls may see: the
// entries to hide, which are dead or not committed, and those to show instead.
func (op *op) uncommitted(sh *shard) (hidden map[*Entry]bool, shown []*image) {
	for _, h := range sh.holds {
		for i := 0; h != op.hold && i < len(h.keys); i++ {
			img := &h.keys[i]
			if op.ks.shardOf(img.hash) != sh {
				continue
			}
			if e := sh.find(img.hash, img.name); e != nil && (img.taken || op.passed(orNever(e.Deadline()))) {
				if hidden == nil {
					hidden = map[*Entry]bool{}
				}
				hidden[e] = true
			}
			if img.entry != nil && !op.passed(orNever(img.deadline)) {
				shown = append(shown, img)
			}
		}
	}
	return hidden, shown
}

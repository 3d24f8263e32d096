package keyspace

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/engine/value"
)

// View runs fn on a key's entry, which is nil if the key is missing. Writers of
// the key wait meanwhile if they must, and nobody else does.
func (s *Scope) View[R any](name string, fn func(*Entry) (R, error)) (r R, err error) {
	reading, err := s.Read(name)
	if err != nil {
		return r, err
	}
	defer reading.End()
	if e := reading.Entry; e != nil && e.shape.form() == formCounter {
		return fn(newCounter(name, reading.counter, 0))
	}
	return fn(reading.Entry)
}

// ViewObject is View for a value of one type. For a missing key it returns a
// zero result and the error given.
func (s *Scope) ViewObject[P value.Object, R any](name string, missing error, fn func(P) (R, error)) (r R, err error) {
	reading, err := s.Read(name)
	if reading.Entry == nil {
		return r, cmp.Or(err, missing)
	}
	defer reading.End()
	o, ok := reading.Entry.Object().(P)
	if !ok {
		return r, ErrWrongType
	}
	return fn(o)
}

// Inspect runs fn on an open key that must exist, and leaves no trace.
func (s *Scope) Inspect[R any](name string, fn func(*Key) (R, error)) (r R, err error) {
	k, err := s.Open(name, Inspect)
	if err != nil {
		return r, err
	}
	defer func() { err = k.Close(err) }()
	if k.entry == nil {
		return r, ErrNotFound
	}
	return fn(k)
}

// Update runs fn on a key that is open for writing. If fn returns ErrOutOfMemory
// it must have changed nothing, because it runs again once dead keys are gone.
func (s *Scope) Update[R any](name string, fn func(*Key) (R, error)) (r R, err error) {
	for room := (reclaimer{}); ; {
		k, err := s.openToWrite(name)
		if err != nil {
			return r, err
		}
		r, err = fn(k)
		if err = k.Close(err); err == nil || !room.retry(s, err) {
			return r, err
		}
	}
}

func (s *Scope) openToWrite(name string) (*Key, error) {
	k, err := s.open(s.ks.hash(name), name, Write)
	if err == nil && k.entry != nil && k.entry.mayBeRead() {
		k.waitForReaders(name)
	}
	return k, err
}

// Edit runs fn on a key's value, which must be of one kind and may grow by about
// growth bytes. It deletes a collection that fn leaves empty. For a missing key it returns a zero result and the error given.
func (s *Scope) Edit[P value.Object, R any](name string, kind *value.Kind, growth int, missing error, fn func(*Key, P) (R, error)) (R, error) {
	return s.Update(name, func(k *Key) (r R, err error) {
		if k.entry == nil {
			return r, missing
		}
		return k.Change(kind, growth, fn)
	})
}

// Upsert runs fn as Edit does, and on an empty value if the key is missing. The key comes to
// exist only if fn reports a change.
func (s *Scope) Upsert[P value.Object, R any](name string, kind *value.Kind, growth int, fn func(*Key, P) (R, error)) (R, error) {
	return s.Update(name, func(k *Key) (R, error) { return k.Change(kind, growth, fn) })
}

// Change runs fn on the value of an open key, or on an empty one if it has none. If the growth depends on the value,
// fn can declare more with Admit before it changes anything.
func (k *Key) Change[P value.Object, R any](kind *value.Kind, growth int, fn func(*Key, P) (R, error)) (r R, err error) {
	o, err := k.beginChange(kind, growth)
	if err != nil {
		return r, err
	}
	var size int
	if invariants.Enabled {
		size = o.Size()
	}
	r, err = fn(k, o.(P))
	if invariants.Enabled {
		invariants.Must(checkGrowth(size, o.Size(), k.declared))
	}
	k.endChange(o)
	return r, err
}

// checkGrowth allows for what grows in leaps: a table, a node, a new encoding.
func checkGrowth(before, after, declared int) error {
	const leap = 80 << 10
	if after-before > declared+declared/4+before/4+leap {
		return fmt.Errorf("a value grew from %d to %d bytes, having declared %d", before, after, declared)
	}
	return nil
}

// Batch runs fn with keys locked. Commands in the scope that it is given are
// steps of one call. It is for brief work, and is retried as Update is.
func (s *Scope) Batch[R any](mode Mode, names []string, fn func(Scope) (R, error)) (R, error) {
	return s.run(func() (Scope, error) { return s.Begin(mode, names) }, fn)
}

// EditMany is Batch for a write that may change values in place.
func (s *Scope) EditMany[R any](names []string, fn func(Scope) (R, error)) (R, error) {
	return s.run(func() (Scope, error) { return s.beginEdits(Write, names) }, fn)
}

// BatchAll is Batch for every key.
func (s *Scope) BatchAll[R any](mode Mode, fn func(Scope) (R, error)) (R, error) {
	return s.run(func() (Scope, error) { return s.BeginAll(mode) }, fn)
}

// Gather is Batch for a read whose work grows with the values. If they are
// large it holds the keys instead, so that only their writers wait.
func (s *Scope) Gather[R any](names []string, fn func(Scope) (R, error)) (R, error) {
	return s.run(func() (Scope, error) { return s.beginLong(Read, names) }, fn)
}

// GatherInto is Gather for a command that stores its result under dst.
func (s *Scope) GatherInto[R any](dst string, names []string, fn func(Scope) (R, error)) (r R, err error) {
	if len(names) == 0 {
		return r, ErrNoKeys
	}
	return s.run(func() (Scope, error) { return s.beginLong(Write, names, []string{dst}) }, fn)
}

func (s *Scope) run[R any](begin func() (Scope, error), fn func(Scope) (R, error)) (R, error) {
	once := func() (r R, err error) {
		batch, err := begin()
		if err != nil {
			return r, err
		}
		defer func() { err = batch.End(err) }()
		return fn(batch)
	}
	for room := (reclaimer{}); ; {
		r, err := once()
		if err == nil || !room.retry(s, err) {
			return r, err
		}
	}
}

// UpdatePair is Update for a command that moves something from one key to
// another. It opens the source, and fn may open the Target.
func (s *Scope) UpdatePair[R any](source, target string, fn func(source *Key) (R, error)) (R, error) {
	return s.EditMany([]string{source, target}, func(batch Scope) (R, error) {
		op := batch.op
		defer op.closePair()
		return fn(op.open(s.ks.hash(source), source, Write))
	})
}

// A reclaimer gives a write that was refused for memory the room of dead keys.
type reclaimer struct{ exhausted bool }

// retry reports whether the write should be tried again. The last try follows a
// sweep that found nothing, since someone else may have swept just before.
func (r *reclaimer) retry(s *Scope, err error) bool {
	if !errors.Is(err, ErrOutOfMemory) {
		return false
	}
	again := r.reclaim(s)
	if !again && s.op == nil {
		s.ks.refused.Add(1)
	}
	return again
}

func (r *reclaimer) reclaim(s *Scope) bool {
	if r.exhausted || s.op != nil || !s.ks.sweeper.used.Load() {
		return false
	}
	r.exhausted = !s.ks.reclaim()
	return true
}

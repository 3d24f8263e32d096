package types

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/snapshot"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

// A Reader reads the values of a kind that can be flat, without copying them.
type Reader[T any] struct {
	Kind *value.Kind
	View func(flat string) T
}

// Of returns the value of an entry, for reading.
func (r *Reader[T]) Of(e *keyspace.Entry) (v T, err error) {
	if flat, ok := e.Flat(r.Kind); ok {
		return r.View(flat), nil
	}
	if p, ok := any(e.Object()).(*T); ok {
		return *p, nil
	}
	return v, keyspace.ErrWrongType
}

// Read runs fn on a key's value. For a missing key it returns a zero result and
// the error given.
func (r *Reader[T]) Read[R any](s *keyspace.Scope, key string, missing error, fn func(T) (R, error)) (result R, err error) {
	reading, err := s.Read(key)
	if reading.Entry == nil {
		return result, cmp.Or(err, missing)
	}
	v, err := r.Of(reading.Entry)
	if err == nil {
		result, err = fn(v)
	}
	reading.End()
	return result, err
}

// Lookup returns the objects of a batch's keys, nil where they are missing.
func Lookup[P value.Object](batch *keyspace.Scope, keys []string) (objects []P, err error) {
	objects = make([]P, len(keys))
	for i, key := range keys {
		if objects[i], err = batch.Lookup(key, keyspace.Read).As[P](); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// Removed reports that n of the names are gone, unless none is, and returns n.
func Removed(ed keyspace.Editor, n int, event keyspace.Event, command string, names ...string) (int, error) {
	if n > 0 {
		ed.Changed(event).Log(command).Text(names...)
	}
	return n, nil
}

// Store makes a new collection of n elements the value of one of a batch's keys,
// or deletes the key if there are none, and returns n.
func Store(batch *keyspace.Scope, dst string, o value.Object, n int, event keyspace.Event) (int, error) {
	var payload []byte // is made before the lock is taken
	if n > 0 && batch.Keyspace().Logged() {
		payload, _ = snapshot.Dump(rdb.Value{Object: o}) // only a codec can fail
	}
	e := batch.NewObject(dst, o, false)
	return batch.Update(dst, func(k *keyspace.Key) (int, error) {
		if n == 0 {
			k.Delete()
			return 0, nil
		}
		if err := k.Put(e, 0); err != nil {
			return 0, err
		}
		snapshot.LogDump(k.Changed(event), payload)
		return n, nil
	})
}

// GrowthFor estimates the bytes that elements take in a collection. If one is too
// long for any, it returns keyspace.TooLarge, which the engine refuses.
func GrowthFor(elements ...string) int {
	const perElement = 24
	const packed = 128 // a longer one may get an allocation to itself
	var n int64
	for _, s := range elements {
		if len(s) > keyspace.MaxString {
			return keyspace.TooLarge
		}
		size := len(s) + perElement
		if size > packed {
			size = alloc.Bytes(size)
		}
		n += int64(size)
	}
	return ClampSize(n)
}

// ClampSize keeps a size, and sums of a few such, within an int.
func ClampSize(n int64) int { return int(min(n, math.MaxInt/4)) }

// A Popper takes from one key, or returns ErrNotFound.
type Popper[R any] func(s keyspace.Scope, key string) (R, error)

type popped[R any] struct {
	key    string
	result R
}

func (pop Popper[R]) first(batch keyspace.Scope, keys []string) (p popped[R], err error) {
	for _, key := range keys {
		p.result, err = pop(batch, key)
		if !errors.Is(err, keyspace.ErrNotFound) {
			p.key = key
			break
		}
	}
	return p, err
}

// First pops from the first of the keys that exists.
func (pop Popper[R]) First(s *keyspace.Scope, keys []string) (string, R, error) {
	p, err := s.EditMany(keys, func(batch keyspace.Scope) (popped[R], error) { return pop.first(batch, keys) })
	return p.key, p.result, err
}

// Await is First that waits for one of the keys to hold a kind.
func (pop Popper[R]) Await(ctx context.Context, s *keyspace.Scope, kind *value.Kind, keys []string) (string, R, error) {
	// With nobody to queue behind and something to pop, there is no wait to set up.
	p, err := s.EditMany(keys, func(batch keyspace.Scope) (p popped[R], err error) {
		if batch.Awaited() {
			return p, keyspace.ErrNotFound
		}
		return pop.first(batch, keys)
	})
	if errors.Is(err, keyspace.ErrNotFound) {
		p, err = s.Block(ctx, keyspace.Wait{Keys: slices.Clone(keys), Kind: kind, Mode: keyspace.Write}, pop.first)
	}
	return p.key, p.result, err
}

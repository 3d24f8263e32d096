package inred

import (
	"math"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
)

// The ways in which commands reach their keys.

// open runs fn on a locked key.
func open[R any](c *commands, key string, mode keyspace.Mode, fn func(*keyspace.Key) (R, error)) (r R, err error) {
	k, err := c.scope.Open(key, mode)
	if err != nil {
		return r, err
	}
	defer func() { err = k.Close(err) }()
	return fn(k)
}

// glimpse runs fn on a key without locking it, unless it holds an object that
// can change.
func glimpse[R any](c *commands, key string, mode keyspace.Mode, fn func(keyspace.Glimpse) (R, error)) (R, error) {
	if g, sure := c.scope.Peek(key, mode); sure {
		return fn(g)
	}
	return open(c, key, mode, func(k *keyspace.Key) (R, error) { return fn(k.Glimpse()) })
}

// glance is glimpse at a key that must exist, without counting a use.
func glance[R any](c *commands, key string, fn func(keyspace.Glimpse) R) (R, error) {
	return glimpse(c, key, keyspace.Consult, func(g keyspace.Glimpse) (r R, err error) {
		if g.Entry == nil {
			return r, ErrNotFound
		}
		return fn(g), nil
	})
}

// inspect runs fn on a key that must exist, and leaves no trace.
func inspect[R any](c *commands, key string, fn func(*keyspace.Key) (R, error)) (R, error) {
	return open(c, key, keyspace.Inspect, func(k *keyspace.Key) (r R, err error) {
		if k.Entry() == nil {
			return r, ErrNotFound
		}
		return fn(k)
	})
}

// pair runs fn with a source open, and a target locked as well.
func pair[R any](c *commands, source string, mode keyspace.Mode, target string, fn func(keyspace.Pair) (R, error)) (r R, err error) {
	p, err := c.scope.OpenPair(source, mode, target)
	if err != nil {
		return r, err
	}
	defer func() { err = p.Close(err) }()
	return fn(p)
}

// batch runs fn with keys locked. Commands that it calls are steps of one call.
func batch[R any](c *commands, mode keyspace.Mode, keys []string, fn func(commands) (R, error)) (R, error) {
	scope, err := c.scope.Begin(mode, keys)
	return runBatch(c, scope, err, fn)
}

// batchTo is batch for a write of dst that reads keys.
func batchTo[R any](c *commands, dst string, keys []string, fn func(commands) (R, error)) (r R, err error) {
	if len(keys) == 0 {
		return r, ErrNoKeys
	}
	scope, err := c.scope.Begin(keyspace.Write, []string{dst}, keys)
	return runBatch(c, scope, err, fn)
}

func runBatch[R any](c *commands, scope keyspace.Scope, refused error, fn func(commands) (R, error)) (r R, err error) {
	if refused != nil {
		return r, refused
	}
	defer func() { err = scope.End(err) }()
	return fn(c.within(scope))
}

// as returns an entry's object, or nil if there is no entry.
func as[P value.Object](e *keyspace.Entry) (o P, err error) {
	if e == nil {
		return o, nil
	}
	o, ok := e.Object().(P)
	if !ok {
		return o, ErrWrongType
	}
	return o, nil
}

// lookup returns the objects of keys that a batch has locked, nil where absent.
func lookup[P value.Object](c *commands, keys []string) (objects []P, err error) {
	objects = make([]P, len(keys))
	for i, key := range keys {
		if objects[i], err = as[P](c.scope.Lookup(key, keyspace.Read)); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// read runs fn on a key's object. For a missing key it returns a zero result
// and the error given.
func read[P value.Object, R any](c *commands, key string, missing error, fn func(P) (R, error)) (r R, err error) {
	k, err := c.scope.Open(key, keyspace.Read)
	if err != nil {
		return r, err
	}
	defer func() { err = k.Close(err) }()
	if k.Entry() == nil {
		return r, missing
	}
	o, ok := k.Entry().Object().(P)
	if !ok {
		return r, ErrWrongType
	}
	return fn(o)
}

// edit is read for a command that changes an object, and makes it no larger.
func edit[P value.Object, R any](c *commands, key string, missing error, fn func(*keyspace.Key, P) (R, error)) (R, error) {
	return grow(c, key, 0, missing, fn)
}

// grow is edit for a command that may add about this many bytes.
func grow[P value.Object, R any](c *commands, key string, bytes int, missing error, fn func(*keyspace.Key, P) (R, error)) (r R, err error) {
	k, err := c.scope.Open(key, keyspace.Edit)
	if err != nil {
		return r, err
	}
	defer func() { err = k.Close(err) }()
	if k.Entry() == nil {
		return r, missing
	}
	return change(k, bytes, fn)
}

// A creatable is a pointer to an object whose zero value is an empty one.
type creatable[T any] interface {
	*T
	value.Object
}

// upsert is grow for a command that creates a missing key. The key comes to
// exist only if fn reports a change.
func upsert[T, R any, P creatable[T]](c *commands, key string, bytes int, fn func(*keyspace.Key, P) (R, error)) (r R, err error) {
	k, err := c.scope.Open(key, keyspace.Edit)
	if err != nil {
		return r, err
	}
	defer func() { err = k.Close(err) }()
	return changeOrCreate(k, bytes, fn)
}

func changeOrCreate[T, R any, P creatable[T]](k *keyspace.Key, bytes int, fn func(*keyspace.Key, P) (R, error)) (r R, err error) {
	if k.Entry() != nil {
		return change(k, bytes, fn)
	}
	if err := admit(k, bytes); err != nil {
		return r, err
	}
	o := P(new(T))
	k.Stage(o)
	r, err = fn(k, o)
	dropIfEmpty(k, o)
	return r, err
}

func change[P value.Object, R any](k *keyspace.Key, bytes int, fn func(*keyspace.Key, P) (R, error)) (r R, err error) {
	if _, ok := k.Entry().Object().(P); !ok {
		return r, ErrWrongType
	}
	if bytes != 0 {
		if err := admit(k, bytes); err != nil {
			return r, err
		}
	}
	o := k.Edit()
	r, err = fn(k, o.(P))
	dropIfEmpty(k, o)
	return r, err
}

func admit(k *keyspace.Key, bytes int) error {
	if bytes == tooLarge {
		return ErrTooLarge
	}
	return k.Admit(bytes)
}

// dropIfEmpty deletes a collection that has lost its last element.
func dropIfEmpty(k *keyspace.Key, o value.Object) {
	if k.Entry() != nil && value.IsEmpty(o) {
		k.Remove()
		k.Notify(keyspace.EventDel)
	}
}

// tooLarge is the room needed for a string that no key may hold.
const tooLarge = -1

// roomFor estimates the bytes that elements take in a collection.
func roomFor(elements ...string) int {
	const perElement = 24
	const packed = 1 << 10 // a longer one may get an allocation to itself
	var n int64
	for _, s := range elements {
		if len(s) > keyspace.MaxString {
			return tooLarge
		}
		size := len(s) + perElement
		if size > packed {
			size = alloc.Bytes(size)
		}
		n += int64(size)
	}
	return clampSize(n)
}

// clampSize keeps a size, and sums of a few such, within an int.
func clampSize(n int64) int { return int(min(n, math.MaxInt/2)) }

// found turns an absence into ErrNotFound.
func found[T any](v T, ok bool) (T, error) {
	if !ok {
		return v, ErrNotFound
	}
	return v, nil
}

// only drops a result that the caller has no use for.
func only[T any](_ T, err error) error { return err }

// none is the result of a command that has none.
type none = struct{}

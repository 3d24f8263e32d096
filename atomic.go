package inred

import (
	"errors"
	"slices"

	"github.com/inred-go/inred/internal/engine/keyspace"
)

// Errors of Atomic and Watch.
var (
	// ErrKeyNotNamed means that a Tx was asked for a key, or for the whole
	// store, that Atomic does not hold.
	ErrKeyNotNamed = keyspace.ErrKeyNotNamed
	// ErrTxDone means that a Tx was kept past its function.
	ErrTxDone = keyspace.ErrTxDone
	// ErrDeadlock means that a call would have waited for ever: for a key that an
	// Atomic on its own goroutine holds, or for a key whose holder is waiting for the
	// caller.
	ErrDeadlock = keyspace.ErrDeadlock
	// ErrChanged means that a watched key changed, so the function did not run.
	ErrChanged = errors.New("inred: a watched key has changed")
)

// Tx runs commands inside Atomic. It is for one goroutine, and for as long as
// the function runs. Blocking commands do not wait in it.
type Tx struct{ commands }

// Atomic runs fn with the keys held, and returns its error. Nobody sees the steps
// half done, and time stands still for them. If fn returns an error or panics,
// all that it did through the Tx is undone, with no event or log record.
//
// Only calls on those keys wait. Inside fn the Store still works for other keys,
// outside the transaction, and gives ErrDeadlock for the keys that are held.
//
// Memory is checked once, on entry: after that a step is refused only if its
// value alone is larger than MaxMemory, and none of the keys is evicted until the end.
func (s *Store) Atomic(keys []string, fn func(tx *Tx) error) error {
	if len(keys) == 0 {
		return ErrNoKeys
	}
	return s.atomic(keys, false, fn)
}

// AtomicAllowOOM is Atomic that is never refused for memory, like a Redis script
// with the flag allow-oom. It is for work that helps to empty a full store, such as
// taking a job off a queue. What fn adds may pass the bound.
func (s *Store) AtomicAllowOOM(keys []string, fn func(tx *Tx) error) error {
	if len(keys) == 0 {
		return ErrNoKeys
	}
	return s.atomic(keys, true, fn)
}

// AtomicAll is Atomic with every key held, so it holds up all writers.
func (s *Store) AtomicAll(fn func(tx *Tx) error) error { return s.atomic(nil, false, fn) }

func (s *Store) atomic(keys []string, allowOOM bool, fn func(tx *Tx) error) error {
	both := new(struct { // one allocation
		tx   Tx
		hold keyspace.Hold
	})
	return s.scope.Transact(&both.hold, keys, allowOOM, func(scope keyspace.Scope) error {
		both.tx.scope = scope
		return fn(&both.tx)
	})
}

// A Watch notices changes to keys, so that slow work can happen outside any
// lock and be committed only if what it read still holds. It is for one
// goroutine.
type Watch struct {
	store  *Store
	keys   []string
	watch  keyspace.Watch
	closed bool
}

// Watch starts watching keys, which need not exist. End it with its Atomic or
// its Close.
func (s *Store) Watch(keys ...string) (*Watch, error) {
	w := &Watch{store: s, keys: slices.Clone(keys)}
	if err := s.scope.Watch(&w.watch, w.keys); err != nil {
		return nil, err
	}
	return w, nil
}

// Atomic is Store.Atomic on the watched keys and on any others given. If a
// watched key has been written, deleted or evicted, or has expired, it returns
// ErrChanged without running fn. Either way it ends the watch.
func (w *Watch) Atomic(others []string, fn func(tx *Tx) error) error {
	if w.closed {
		return ErrTxDone
	}
	defer w.Close() // if the store refuses to begin
	return w.store.Atomic(slices.Concat(w.keys, others), func(tx *Tx) error {
		w.closed = true
		if tx.scope.Unwatch(&w.watch, w.keys) {
			return ErrChanged
		}
		return fn(tx)
	})
}

// Close ends the watch, unless it has ended.
func (w *Watch) Close() {
	if !w.closed {
		w.closed = true
		w.store.scope.Unwatch(&w.watch, w.keys)
	}
}

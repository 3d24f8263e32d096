package inred

import (
	"errors"
	"slices"

	"github.com/inred-go/inred/internal/engine/keyspace"
)

// Errors of Atomic and Watch.
var (
	// ErrKeyNotNamed means that a Tx was asked for a key, or for the whole
	// store, that Atomic had not locked.
	ErrKeyNotNamed = keyspace.ErrKeyNotNamed
	// ErrTxDone means that a Tx was kept past its function.
	ErrTxDone = keyspace.ErrTxDone
	// ErrChanged means that a watched key changed, so the function did not run.
	ErrChanged = errors.New("inred: a watched key has changed")
)

// Tx runs commands inside Atomic. It is for one goroutine, and for as long as
// the function runs. Blocking commands do not wait in it.
type Tx struct{ commands }

// Atomic runs fn with the keys locked. There are two traps: as in Redis, it
// does not roll back when fn fails; and using the Store in place of the Tx
// inside fn deadlocks.
//
// Nobody sees the steps half done, and time stands still for them. Memory is
// checked once, on entry: after that a step is refused only if its value alone
// is larger than MaxMemory, and no key is evicted until the end. A panic
// releases the locks. Atomic returns fn's error.
func (s *Store) Atomic(keys []string, fn func(tx *Tx) error) error {
	scope, err := s.scope.Begin(keyspace.Write, keys)
	if err != nil {
		return err
	}
	return s.run(scope, keys, fn)
}

// AtomicAllowOOM is Atomic that is never refused for memory, like a Redis script
// with the flag allow-oom. It is for work that a full store needs done to drain,
// such as taking a job off a queue. What fn adds may pass the bound.
func (s *Store) AtomicAllowOOM(keys []string, fn func(tx *Tx) error) (err error) {
	scope, err := s.scope.Begin(keyspace.Write, keys)
	if err != nil {
		return err
	}
	scope = scope.Guarded(new(keyspace.Guard), keys)
	scope.Exempt(true)
	defer func() {
		scope.Exempt(false)
		err = scope.End(err)
	}()
	return fn(&Tx{s.within(scope)})
}

// AtomicAll is Atomic with every key locked, so it holds up all writers.
func (s *Store) AtomicAll(fn func(tx *Tx) error) error {
	scope, err := s.scope.BeginAll(keyspace.Write)
	if err != nil {
		return err
	}
	return s.run(scope, nil, fn)
}

func (s *Store) run(scope keyspace.Scope, keys []string, fn func(tx *Tx) error) (err error) {
	both := new(struct {
		tx    Tx
		guard keyspace.Guard
	})
	scope = scope.Guarded(&both.guard, keys)
	defer func() { err = scope.End(err) }()
	if err := scope.AdmitAny(); err != nil {
		return err
	}
	both.tx.commands = s.within(scope)
	return fn(&both.tx)
}

// A Watch notices changes to keys, so that slow work can happen outside any
// lock and be committed only if what it read still holds. It is for one
// goroutine.
type Watch struct {
	store  *Store
	keys   []string
	ticket keyspace.Ticket
	closed bool
}

// Watch starts watching keys, which need not exist. End it with its Atomic or
// its Close.
func (s *Store) Watch(keys ...string) (*Watch, error) {
	w := &Watch{store: s, keys: slices.Clone(keys)}
	if err := s.scope.Watch(&w.ticket, w.keys); err != nil {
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
		if tx.scope.Unwatch(&w.ticket, w.keys) {
			return ErrChanged
		}
		return fn(tx)
	})
}

// Close ends the watch, unless it has ended.
func (w *Watch) Close() {
	if !w.closed {
		w.closed = true
		w.store.scope.Unwatch(&w.ticket, w.keys)
	}
}

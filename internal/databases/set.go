// Package databases gives a Store the fifteen siblings that make up a Redis
// server's numbered databases. Each is a Store of its own, made on first use.
// They share the first one's settings, bound, messages and log, and close with it.
//
// # Invariants
//
//  1. Only a Session that has the set's turn locks more than one database, so
//     it may lock them in any order.
//  2. What a Session does between Begin and End is one transaction in the log.
//  3. A snapshot holds every database as it was at one instant.
package databases

import (
	"context"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// Count is the number of databases.
const Count = 16

// ErrRange means that there is no database with a number.
var ErrRange = fmt.Errorf("%w: a database's number is from 0 to %d", inred.ErrInvalid, Count-1)

// A Log records the changes of all the databases.
type Log interface {
	// Journal returns where the changes of one database go.
	Journal(db int) keyspace.Journal
	// Rewrite replaces the log with a snapshot.
	Rewrite(ctx context.Context) error
	// Rewriting reports whether a rewrite is running.
	Rewriting() bool
	// Sync puts every write that has returned on the disk.
	Sync() error
}

// A Set is the databases of one server. It is safe for concurrent use.
type Set struct {
	stores    [Count]atomic.Pointer[inred.Store]
	turn      sync.Mutex
	libraries atomic.Pointer[Libraries] // replaced by whoever has the turn
	log       Log                       // settled before the set is shared
	upstream  func() Upstream           // likewise; nil unless it is a replica

	mu        sync.Mutex // taken after the turn; no database is made meanwhile
	observers map[*Observer]struct{}
	closed    bool
}

func keyspaceOf(store *inred.Store) *keyspace.Keyspace { return bridge.Scope(store).Keyspace() }

// Of returns the set that a store belongs to, and its number there.
func Of(store *inred.Store) (*Set, int) {
	ks := keyspaceOf(store)
	if ks.Databases.Load() == nil {
		s := &Set{observers: map[*Observer]struct{}{}}
		s.stores[0].Store(store)
		s.libraries.Store(&Libraries{})
		if ks.Databases.CompareAndSwap(nil, s) && ks.Listen(&keyspace.Listener{Closed: s.close}) != nil {
			s.close()
		}
	}
	s := ks.Databases.Load().(*Set)
	for n, each := range s.All() {
		if keyspaceOf(each) == ks {
			return s, n
		}
	}
	panic("databases: a store is missing from its own set")
}

func (s *Set) close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	for n, store := range s.All() {
		if n > 0 {
			_ = store.Close() // only the first has a log to close
		}
	}
}

// All yields the databases that have been made, in order.
func (s *Set) All() iter.Seq2[int, *inred.Store] {
	return func(yield func(int, *inred.Store) bool) {
		for n := range s.stores {
			if store := s.stores[n].Load(); store != nil && !yield(n, store) {
				return
			}
		}
	}
}

// Store returns a database, which it makes if need be.
func (s *Set) Store(n int) (*inred.Store, error) {
	if n < 0 || n >= Count {
		return nil, ErrRange
	}
	if store := s.stores[n].Load(); store != nil {
		return store, nil
	}
	if s.Following() {
		return nil, errFollowing
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if store := s.stores[n].Load(); store != nil {
		return store, nil
	}
	if s.closed {
		return nil, inred.ErrClosed
	}
	var journal keyspace.Journal
	if s.log != nil {
		journal = s.log.Journal(n)
	}
	ks := keyspaceOf(s.stores[0].Load()).AddSibling(journal, func(ks *keyspace.Keyspace) {
		ks.Databases.Store(s)
		for o := range s.observers {
			o.listeners[n] = o.Listen(n)
			_ = ks.Listen(o.listeners[n]) // it is open
		}
	})
	store := new(inred.Store)
	*bridge.Scope(store) = ks.Scope()
	s.stores[n].Store(store)
	return store, nil
}

// Log returns the set's log, or nil.
func (s *Set) Log() Log { return s.log }

// Replay is Keyspace.Replay for every database, on a set that is not shared yet.
func (s *Set) Replay(load func() (Log, error)) error {
	err := keyspaceOf(s.stores[0].Load()).Replay(func() (_ keyspace.Journal, err error) {
		if s.log, err = load(); err != nil {
			return nil, err
		}
		return s.log.Journal(0), nil
	})
	for n, store := range s.All() {
		if n > 0 && err == nil {
			err = keyspaceOf(store).Replay(func() (keyspace.Journal, error) { return s.log.Journal(n), nil })
		}
	}
	return err
}

// An Observer listens to every database, also those that are made later.
type Observer struct {
	// Listen returns the listener for one database.
	Listen func(db int) *keyspace.Listener

	listeners [Count]*keyspace.Listener
}

// Observe replaces an observer at one instant. Either may be nil.
func (s *Session) Observe(old, o *Observer) error {
	return s.Together(keyspace.Inspect, func() error {
		set := s.Set
		set.mu.Lock()
		defer set.mu.Unlock()
		delete(set.observers, old)
		if o != nil {
			set.observers[o] = struct{}{}
		}
		return s.Each(func(n int, scope *keyspace.Scope) error {
			var gone, come *keyspace.Listener
			if old != nil {
				gone = old.listeners[n]
			}
			if o != nil {
				come = o.Listen(n)
				o.listeners[n] = come
			}
			scope.Relisten(gone, come)
			return nil
		})
	})
}

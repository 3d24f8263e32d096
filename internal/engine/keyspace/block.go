package keyspace

import (
	"container/list"
	"context"
	"math/bits"
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/engine/value"
)

// A Wait describes a blocking read.
type Wait struct {
	Keys []string    // to wait on
	Also []string    // that Try uses too
	Type *value.Kind // that one of the keys must come to hold
	Gone bool        // losing that type is also worth a try
	Mode Mode
	// Try attempts the read on some of the keys, and reports whether the wait
	// is over. It may run on the goroutine of the writer who fills a key.
	Try func(s Scope, keys []string) bool
}

type waiter struct {
	Wait
	places []*list.Element // in each key's queue; nil once the wait is over
	done   chan error
}

// Block waits until Try succeeds, first come, first served. A writer serves the
// waiters before it returns, so what Try takes is never lost to a cancellation.
// Within a batch Block tries only once.
func (s *Scope) Block(ctx context.Context, wait Wait) error {
	if len(wait.Keys) == 0 {
		return ErrNoKeys
	}
	batch, err := s.beginInTurn(&wait)
	if err != nil {
		return err
	}
	if wait.Try(batch, wait.Keys) || s.InBatch() {
		return batch.End(nil)
	}
	if err := ctx.Err(); err != nil {
		return batch.End(err)
	}
	w := &waiter{Wait: wait, done: make(chan error, 1)}
	batch.op.enqueue(w)
	_ = batch.End(nil) // a failed log shows when the waiter is served
	select {
	case err = <-w.done:
		return err
	case <-ctx.Done():
		if s.withdraw(w) {
			return ctx.Err()
		}
		return <-w.done
	}
}

// beginInTurn locks the keys once those who came earlier have had their turn.
func (s *Scope) beginInTurn(wait *Wait) (Scope, error) {
	for {
		batch, err := s.Begin(wait.Mode, wait.Keys, wait.Also)
		if err != nil || s.InBatch() {
			return batch, err
		}
		op := batch.op
		for _, name := range wait.Keys {
			if in := op.inspect(name).interest(); in != nil && in.ready {
				op.ready, op.emitted = append(op.ready, name), true
			}
		}
		if len(op.ready) == 0 {
			return batch, nil
		}
		_ = batch.End(nil) // the waiters learn of a failed log
	}
}

// Awaited reports whether anyone may be waiting on the batch's keys.
func (s *Scope) Awaited() bool {
	for rest := s.op.shards; rest != 0; rest &= rest - 1 {
		if s.ks.shards[bits.TrailingZeros64(rest)%shardCount].interests.Len() != 0 {
			return true
		}
	}
	return false
}

func (op *Op) inspect(name string) *Key { return op.open(op.ks.hash(name), name, Inspect) }

func (op *Op) enqueue(w *waiter) {
	for _, name := range w.Keys {
		var place *list.Element
		in := op.inspect(name).addInterest()
		if last := in.waiters.Back(); last == nil || last.Value != w { // else the key is named twice
			place = in.waiters.PushBack(w)
			in.types |= 1 << w.Type.ID()
			if w.Gone {
				in.removals++
			}
		}
		w.places = append(w.places, place)
	}
}

func (ks *Keyspace) dequeue(w *waiter) {
	for i, place := range w.places {
		if place == nil {
			continue
		}
		hash := ks.hash(w.Keys[i])
		sh := ks.shardOf(hash)
		in := sh.interest(hash, w.Keys[i])
		if in.waiters.Remove(place); w.Gone {
			in.removals--
		}
		if in.waiters.Len() == 0 {
			in.ready, in.types = false, 0
		}
		sh.tidy(in)
	}
	w.places = nil
}

// withdraw ends a wait, and reports false if something else has ended it first.
func (s *Scope) withdraw(w *waiter) bool {
	batch, err := s.Begin(Inspect, w.Keys)
	if err != nil {
		return false
	}
	waiting := w.places != nil
	s.ks.dequeue(w)
	_ = batch.End(nil) // nothing was logged
	return waiting
}

func (k *Key) markReady(in *interest) {
	if in.waiters.Len() > 0 && (len(k.ready) == 0 || k.ready[len(k.ready)-1] != k.name) {
		in.ready = true
		k.ready, k.emitted = append(k.ready, strings.Clone(k.name)), true
	}
}

// wakesFor reports whether a key's entry, or nil, is worth a try.
func (w *waiter) wakesFor(e *Entry) bool { return w.Gone || (e != nil && e.Kind() == w.Type) }

// mayWake is false if none of the waiters wakes for an entry, or for nil.
func (in *interest) mayWake(e *Entry) bool {
	return in.removals > 0 || (e != nil && in.types&(1<<e.Kind().ID()) != 0)
}

// serve lets a key's waiters try in turn, and appends those that are done.
func (ks *Keyspace) serve(name string, served []*waiter, rest *aftermath) []*waiter {
	scope := ks.Scope()
	keys := []string{name}
	var w *waiter // the next to try, whose keys are then locked too
	for {
		var others, also []string
		if w != nil {
			others, also = w.Keys, w.Also
		}
		batch, err := scope.Begin(Inspect, keys, others, also)
		if err != nil {
			return served
		}
		op := batch.op
		k := op.inspect(name)
		in, e := k.interest(), k.entry
		var next *list.Element
		switch {
		case in == nil || !in.mayWake(e):
		case w == nil || w.places == nil:
			next = in.waiters.Front()
		default:
			next = w.places[slices.Index(w.Keys, name)].Next()
			if w.wakesFor(e) && w.Try(batch, keys) {
				ks.dequeue(w)
				served = append(served, w)
			}
		}
		// This loop sees to whatever the try did to its own key.
		op.ready = slices.DeleteFunc(op.ready, func(other string) bool { return other == name })
		if next != nil {
			w = next.Value.(*waiter)
		} else if in != nil {
			in.ready = false
		}
		if op.release(rest); next == nil {
			return served
		}
	}
}

// dismissWaiters ends every wait in a closing shard.
func (sh *shard) dismissWaiters() {
	for in := range sh.interests.All() {
		in.voidTickets(true, true)
		for place := in.waiters.Front(); place != nil; place = place.Next() {
			if w := place.Value.(*waiter); w.places != nil {
				w.places = nil
				w.done <- ErrClosed
			}
		}
	}
	sh.interests.Clear()
}

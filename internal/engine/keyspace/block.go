package keyspace

import (
	"container/list"
	"context"
	"errors"
	"slices"

	"github.com/inred-go/inred/internal/engine/value"
)

// A Wait describes a blocking read.
type Wait struct {
	Keys []string    // to wait on
	Also []string    // that a try uses, beside the one key that it is given
	Kind *value.Kind // that one of the keys must come to hold
	Gone bool        // losing that kind is also worth a try
	Mode Mode
}

type waiter struct {
	Wait
	try    func(s Scope, keys []string) (over bool)
	places []*list.Element // in each key's queue; nil once the wait is over
	done   chan error
}

// Block calls try on the keys, and again on each one that changes, until it
// returns something other than ErrNotFound. Waiters are served in the order in
// which they came, by the writer, before its call returns. So what try takes is
// never lost to a cancellation. Within a batch Block tries only once.
func (s *Scope) Block[R any](ctx context.Context, wait Wait, try func(s Scope, keys []string) (R, error)) (R, error) {
	for room := (reclaimer{}); ; {
		var last struct {
			r   R
			err error
		}
		last.err = ErrNotFound
		w := &waiter{Wait: wait, try: func(s Scope, keys []string) bool {
			last.r, last.err = try(s, keys)
			return !errors.Is(last.err, ErrNotFound)
		}}
		if err := s.block(ctx, w); err != nil {
			return last.r, err
		}
		if !room.retry(s, last.err) {
			return last.r, last.err
		}
	}
}

func (s *Scope) block(ctx context.Context, w *waiter) error {
	if len(w.Keys) == 0 {
		return ErrNoKeys
	}
	batch, err := s.beginInTurn(&w.Wait)
	if err != nil {
		return err
	}
	if w.try(batch, w.Keys) || s.InBatch() {
		return batch.End(nil)
	}
	if err := ctx.Err(); err != nil {
		return batch.End(err)
	}
	w.done = make(chan error, 1)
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
		batch, err := s.beginEdits(wait.Mode, wait.Keys, wait.Also)
		if err != nil || s.InBatch() {
			return batch, err
		}
		op := batch.op
		for _, name := range wait.Keys {
			if queue := op.inspect(name).waitlist(); queue != nil && queue.ready {
				op.ready, op.needsCommit = append(op.ready, name), true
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
	for sh := range s.ks.each(s.op.locked) {
		if sh.waitlists.Len() != 0 {
			return true
		}
	}
	return false
}

func (op *op) inspect(name string) *Key { return op.open(op.ks.hash(name), name, Inspect) }

func kindBit(kind *value.Kind) uint64 { return 1 << (kind.ID() % 64) }

func (op *op) enqueue(w *waiter) {
	for _, name := range w.Keys {
		var place *list.Element
		queue := op.inspect(name).addWaitlist()
		if last := queue.waiters.Back(); last == nil || last.Value != w { // else the key is named twice
			place = queue.waiters.PushBack(w)
			queue.kinds |= kindBit(w.Kind)
			if w.Gone {
				queue.removals++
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
		queue := sh.waitlist(hash, w.Keys[i])
		queue.waiters.Remove(place)
		if w.Gone {
			queue.removals--
		}
		if queue.waiters.Len() == 0 {
			queue.ready, queue.kinds = false, 0
		}
		sh.tidy(queue)
	}
	w.places = nil
}

// withdraw ends a wait, and reports false if something else has ended it first.
func (s *Scope) withdraw(w *waiter) bool {
	op, err := s.lockBesideHolds(w.Keys)
	if err != nil {
		return false
	}
	waiting := w.places != nil
	s.ks.dequeue(w)
	_ = op.end(nil) // nothing of its own was logged
	return waiting
}

func (op *op) markReady(queue *waitlist) {
	if n := len(op.ready); queue.waiters.Len() > 0 && (n == 0 || op.ready[n-1] != string(queue.name)) {
		queue.ready = true
		op.ready, op.needsCommit = append(op.ready, string(queue.name)), true
	}
}

// wakesFor reports whether a key's entry, or nil, is worth a try.
func (w *waiter) wakesFor(e *Entry) bool { return w.Gone || (e != nil && e.Kind() == w.Kind) }

// mayWake is false if none of the waiters wakes for an entry, or for nil.
func (queue *waitlist) mayWake(e *Entry) bool {
	return queue.removals > 0 || (e != nil && queue.kinds&kindBit(e.Kind()) != 0)
}

// serve lets a key's waiters try in turn, and appends those that are done. One who
// needs a key that is held is passed over, until the end of that hold.
func (ks *Keyspace) serve(name string, served []*waiter, rest *followUp) []*waiter {
	scope, hash, keys := ks.Scope(), ks.hash(name), []string{name}
	var w *waiter // the next to try, whose keys are then locked too
	for {
		var others, also []string
		if w != nil {
			others, also = w.Keys, w.Also
		}
		op, err := scope.lockBesideHolds(keys, others, also)
		if err != nil {
			return served
		}
		var next *list.Element
		queue := ks.shardOf(hash).waitlist(hash, name)
		if queue != nil && !op.stalls(name, keys) {
			switch e := op.inspect(name).entry; {
			case !queue.mayWake(e):
			case w == nil || w.places == nil:
				next = queue.waiters.Front()
			default:
				next = w.places[slices.Index(w.Keys, name)].Next()
				if w.wakesFor(e) && !op.stalls(name, also) && w.try(Scope{ks: ks, op: op}, keys) {
					ks.dequeue(w)
					served = append(served, w)
				}
			}
			queue.ready = next != nil
		}
		// This loop sees to whatever the try did to its own key.
		op.ready = slices.DeleteFunc(op.ready, func(other string) bool { return other == name })
		if next != nil {
			w = next.Value.(*waiter)
		}
		op.release(rest)
		if next == nil {
			return served
		}
	}
}

// stalls reports whether one of the keys is held, and if so has the waiters on a
// name served when that hold ends.
func (op *op) stalls(name string, keys []string) bool {
	if !op.shardsHeld {
		return false
	}
	h, sh := op.firstBlocker(Write, keys)
	if h != nil && !slices.Contains(sh.stalled, name) {
		sh.stalled = append(sh.stalled, name)
	}
	return h != nil
}

// dismissWaiters ends every wait in a closing shard.
func (sh *shard) dismissWaiters() {
	for queue := range sh.waitlists.Elements() {
		queue.voidWatches()
		queue.voidLoads()
		for place := queue.waiters.Front(); place != nil; place = place.Next() {
			if w := place.Value.(*waiter); w.places != nil {
				w.places = nil
				w.done <- ErrClosed
			}
		}
	}
	sh.waitlists.Clear()
}

package cache

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/goroutine"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// A loader is Options.Load, or one that a call gives in its place.
type loader[K, V any] = func(context.Context, K) (V, time.Duration, error)

// errAgain tells a caller that its flight has no answer for it. Either all had
// left while it waited for MaxLoads, or a tag of its value was deleted.
var errAgain = errors.New("cache: the load must be repeated")

// The stages of a flight. Whoever has joined it may move it on from waiting or
// loaded. So a listener that gets the key, in the middle of the very call that
// was about to take that step, does not wait for itself.
const (
	waiting int32 = iota
	loading
	loaded
	storing
	landed
)

// A flight is one load of one key.
type flight[V any] struct {
	watch   keyspace.Watch
	task    goroutine.Task // so that a wait for a loader that waits for its caller fails
	name    string
	stage   atomic.Int32
	waiters atomic.Int32
	done    chan struct{} // made under the key's lock, once someone may have to wait
	ctx     loadContext
	after   *tagDeletion // the last one before the load began

	record record[V] // is allocated at the start, and holds the name
	err    error
	owned  bool // the loader has handed its value over, so OnRemove must hear of it
	keep   bool // the record is ready to be stored
}

// A passenger is a caller who has joined a flight.
type passenger[V any] struct {
	*flight[V]
	late bool // some tag had been deleted since the load began
}

func (f *flight[V]) claim() bool { return f.stage.CompareAndSwap(waiting, loading) }

func (f *flight[V]) failed() bool { return f.err != nil && !errors.Is(f.err, ErrNotFound) }

// untagged reports whether a tag of the loaded value was deleted meanwhile.
func (f *flight[V]) untagged() bool { return f.err == nil && f.after.followedBy(f.record.item.Tags()) }

func (c *Keyed[K, V]) newFlight(k *keyspace.Key) *flight[V] {
	f := &flight[V]{after: c.deletions.last.Load()}
	c.allocate(&f.record, k.Name())
	f.name, f.watch.Load = f.record.entry.Name(), f
	f.ctx.term, f.ctx.started = &c.term, c.term.age()
	k.Watch(&f.watch)
	return f
}

// flightOf returns the key's flight, or nil. It voids one that is overdue, since
// a loader that ignores its context may never return.
func (c *Keyed[K, V]) flightOf(k *keyspace.Key) *flight[V] {
	f, _ := k.Loading().(*flight[V]) // no other cache has this name
	if f != nil && f.ctx.left() <= 0 {
		k.VoidLoads()
		return nil
	}
	return f
}

// join puts the caller on the key's flight, which may be new. The caller must try
// to claim it, and then await it.
func (c *Keyed[K, V]) join(k *keyspace.Key, mayLeave bool) passenger[V] {
	f := c.flightOf(k)
	joined := f != nil
	if !joined {
		f = c.newFlight(k)
	}
	if f.done == nil && (joined || mayLeave) {
		f.done = make(chan struct{})
	}
	f.waiters.Add(1)
	return passenger[V]{f, joined && f.after.next.Load() != nil}
}

// await returns what Get does for a caller who has joined a flight.
func (c *Keyed[K, V]) await(ctx context.Context, p passenger[V], load loader[K, V]) (V, error) {
	switch value, err := c.outcome(ctx, p); {
	case err == nil:
		return value, nil
	case errors.Is(err, errAgain):
		return c.miss(ctx, p.name, nil, load)
	default:
		return c.orStale(ctx, p.name, err)
	}
}

// outcome waits for a flight's own result.
func (c *Keyed[K, V]) outcome(ctx context.Context, p passenger[V]) (value V, err error) {
	f := p.flight
	if f.stage.Load() == loaded && f.stage.CompareAndSwap(loaded, storing) {
		f.task.Start()
		c.land(f)
	}
	if f.stage.Load() != landed {
		if s := c.slots.lend(ctx); s != nil {
			defer s.resume()
		}
		var gaveUp error
		deadlock := f.task.Wait(func() { gaveUp = c.wait(ctx, f) })
		if err := cmp.Or(deadlock, gaveUp); err != nil {
			f.waiters.Add(-1)
			return value, err
		}
	}
	switch {
	case f.err != nil:
		return value, f.err
	case p.late && f.untagged():
		return value, errAgain
	}
	return f.record.item.value, nil
}

// wait returns nil once a flight has landed, or else why the caller gives up.
func (c *Keyed[K, V]) wait(ctx context.Context, f *flight[V]) error {
	for {
		select {
		case <-f.done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-c.term.noLaterThan(c.term.deadline(f.ctx.started)).Done():
		}
		if c.term.open.Err() != nil {
			return inred.ErrClosed
		}
		if f.ctx.left() <= 0 {
			return context.DeadlineExceeded
		}
	}
}

// landAll lands every flight, even if a listener panics on the way.
func (c *Keyed[K, V]) landAll(flights []*flight[V]) {
	if len(flights) == 1 {
		c.landOwn(flights[0])
		return
	}
	defer func() {
		if len(flights) > 0 {
			c.landAll(flights)
		}
	}()
	for len(flights) > 0 {
		f := flights[0]
		flights = flights[1:]
		c.landOwn(f)
	}
}

// landOwn is land for the goroutine that did the load. If another has taken that
// step, this one may go on to wait for it.
func (c *Keyed[K, V]) landOwn(f *flight[V]) {
	if f.stage.CompareAndSwap(loaded, storing) {
		c.land(f)
	} else {
		f.task.Leave()
	}
}

// land stores the result of a flight that the caller has moved on to storing, and
// frees those who wait.
func (c *Keyed[K, V]) land(f *flight[V]) {
	var overtaken, ended bool
	defer func() {
		f.record.payer.settle()
		f.task.Finish()
		f.stage.Store(landed)
		if f.done != nil {
			close(f.done)
		}
		switch {
		case !f.owned:
		case overtaken || c.term.open.Err() != nil && !ended:
			c.space.Report(f.record.entry, keyspace.Deleted)
		case !ended || !f.keep:
			c.space.Report(f.record.entry, keyspace.Evicted)
		}
	}()
	_, _ = c.scope.Update(f.name, func(k *keyspace.Key) (none struct{}, err error) { // a value that the log lost is loaded again
		switch overtaken = !f.failed() && (f.watch.Void() || f.untagged()); {
		case overtaken:
			c.counts.discarded.Add(1)
		case f.keep:
			err = c.write(k, &f.record, inred.EventSet)
		case !f.failed():
			k.Delete() // whatever the key holds is known to be out of date
		}
		if ended = err == nil; ended {
			k.Unwatch(&f.watch)
		}
		return none, err
	})
	if ended {
		c.space.Trim(f.record.entry)
		return
	}
	if !f.failed() {
		c.counts.discarded.Add(1)
	}
	_, _ = c.scope.Update(f.name, func(k *keyspace.Key) (bool, error) { // what it holds is out of date
		return !f.watch.Void() && !c.space.Sealed() && k.Delete(), nil
	})
	c.scope.Unwatch(&f.watch, []string{f.name})
}

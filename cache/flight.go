package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/goroutine"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// A PanicError is what every caller gets whose load panicked or ended its goroutine.
type PanicError struct {
	Value any // given to panic; nil for runtime.Goexit
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("cache: the loader panicked: %v", e.Value) }

// errAbandoned ends a flight whose callers all left while it waited for MaxLoads.
var errAbandoned = errors.New("cache: nobody waits for the load")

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

	value  *V
	err    error
	record record // has no entry if nothing is to be stored
}

func (f *flight[V]) claim() bool { return f.stage.CompareAndSwap(waiting, loading) }

func (f *flight[V]) overdue() bool { return time.Until(f.ctx.deadline) <= 0 }

func (c *Cache[V]) keyOf(f *flight[V]) string { return f.name[len(c.prefix):] }

func (c *Cache[V]) newFlight(k *keyspace.Key, name string) *flight[V] {
	f := &flight[V]{name: name}
	f.watch.Load = f
	f.ctx.deadline = c.term.deadline()
	k.Watch(&f.watch)
	return f
}

// flightOf returns the key's flight, or nil. It voids one that is overdue, since
// a loader that ignores its context may never return.
func (c *Cache[V]) flightOf(k *keyspace.Key) *flight[V] {
	f, _ := k.Loading().(*flight[V]) // no other cache has this name
	if f != nil && f.overdue() {
		k.VoidLoads()
		return nil
	}
	return f
}

// join returns the key's flight, which may be new. The caller must try to
// claim it, and then await it.
func (c *Cache[V]) join(k *keyspace.Key, name string, mayLeave bool) (f *flight[V]) {
	f = c.flightOf(k)
	joined := f != nil
	if !joined {
		f = c.newFlight(k, name)
	}
	if f.done == nil && (joined || mayLeave) {
		f.done = make(chan struct{})
	}
	f.waiters.Add(1)
	return f
}

func (c *Cache[V]) await(ctx context.Context, f *flight[V]) (V, error) {
	if c.land(f); f.stage.Load() != landed {
		if s := c.slots.heldBy(ctx); s != nil {
			s.pause()
			defer s.resume()
		}
		var gaveUp error
		deadlock := f.task.Wait(func() { gaveUp = c.wait(ctx, f) })
		if err := cmp.Or(deadlock, gaveUp); err != nil {
			f.waiters.Add(-1)
			return c.orStale(f.name, err)
		}
	}
	switch {
	case f.err == nil:
		return *f.value, nil
	case errors.Is(f.err, errAbandoned):
		return c.Get(ctx, c.keyOf(f))
	}
	return c.orStale(f.name, f.err)
}

// wait returns nil once a flight has landed, or else why the caller gives up.
func (c *Cache[V]) wait(ctx context.Context, f *flight[V]) error {
	for {
		select {
		case <-f.done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-c.term.noLaterThan(f.ctx.deadline).Done():
		}
		if c.term.open.Err() != nil {
			return inred.ErrClosed
		}
		if f.overdue() {
			return context.DeadlineExceeded
		}
	}
}

// launch is fly on a goroutine, where no caller could catch a listener's panic.
func (c *Cache[V]) launch(ctx context.Context, flights ...*flight[V]) {
	go func() {
		// A large frame makes the stack grow now, with nothing to move. Growing
		// from deep inside a load takes as long as all the rest of a miss.
		if len(flights) == 0 {
			var room [3200]byte
			keepOnStack(room[:])
			return
		}
		defer func() {
			if v := recover(); v != nil {
				slog.Error("inred: a listener panicked", "panic", v)
			}
		}()
		c.fly(ctx, flights...)
	}()
}

//go:noinline
func keepOnStack([]byte) {}

// fly loads and lands flights that the caller has claimed.
func (c *Cache[V]) fly(ctx context.Context, flights ...*flight[V]) {
	var err error
	returned := false
	for _, f := range flights {
		f.task.Start()
	}
	shared := &flights[0].ctx
	shared.parent, shared.term = ctx, &c.term
	defer func() {
		if !returned {
			err = &PanicError{Value: recover(), Stack: debug.Stack()}
		}
		shared.end()
		if err != nil && !errors.Is(err, errAbandoned) {
			if c.counts.loadErrors.Add(1); c.term.open.Err() != nil {
				err = inred.ErrClosed
			}
		}
		for _, f := range flights {
			if err != nil {
				f.record.payer.settle()
				f.err, f.record = err, record{}
			}
			f.stage.Store(loaded)
		}
		c.landAll(flights)
	}()
	err = c.load(shared, flights)
	returned = true
}

// load calls a loader, and leaves each flight its result.
func (c *Cache[V]) load(ctx context.Context, flights []*flight[V]) error {
	if c.slots != nil {
		s := &slot{of: c.slots, ctx: ctx}
		if err := s.take(); err != nil {
			return err
		}
		defer s.pause()
		overdue := time.AfterFunc(time.Until(flights[0].ctx.deadline), s.pause) // a loader that hangs loses its place
		defer overdue.Stop()
		ctx = context.WithValue(ctx, c.slots, s)
		if !slices.ContainsFunc(flights, func(f *flight[V]) bool { return f.waiters.Load() > 0 }) {
			return errAbandoned
		}
	}
	c.counts.loads.Add(1)
	if f := flights[0]; len(flights) == 1 && c.opts.Load != nil {
		value, ttl, err := c.opts.Load(ctx, c.keyOf(f))
		if err != nil && !absent(err) {
			return err
		}
		c.conclude(f, &value, ttl, err == nil)
		return nil
	}
	keys := make([]string, len(flights))
	for i, f := range flights {
		keys[i] = c.keyOf(f)
	}
	results, err := c.opts.LoadMany(ctx, keys)
	if err != nil && !absent(err) {
		return err
	}
	for _, f := range flights {
		l, found := results[c.keyOf(f)]
		c.conclude(f, &l.Value, l.TTL, found)
	}
	return nil
}

func (c *Cache[V]) conclude(f *flight[V], value *V, ttl time.Duration, found bool) {
	switch {
	case !found:
		if f.err = ErrNotFound; c.opts.NotFoundTTL > 0 {
			f.record = record{entry: c.scope.NewObject(f.name, absence{}, true), life: c.shorten(c.opts.NotFoundTTL)}
		}
	case ttl < 0:
		f.value = new(V)
		*f.value = *value
	default:
		f.record, f.value, f.err = c.record(f.name, value, ttl)
	}
}

// landAll lands every flight, even if a listener panics on the way.
func (c *Cache[V]) landAll(flights []*flight[V]) {
	defer func() {
		if len(flights) > 0 {
			c.landAll(flights)
		}
	}()
	for len(flights) > 0 {
		f := flights[0]
		flights = flights[1:]
		c.land(f)
	}
}

// land stores the result of a flight that is loaded, and frees those who wait.
func (c *Cache[V]) land(f *flight[V]) {
	if f.stage.Load() != loaded || !f.stage.CompareAndSwap(loaded, storing) {
		return
	}
	defer func() {
		f.record.payer.settle()
		f.task.Finish()
		f.stage.Store(landed)
		if f.done != nil {
			close(f.done)
		}
	}()
	kept := false
	_, _ = c.scope.Update(f.name, func(k *keyspace.Key) (none struct{}, err error) { // a value that the log lost is loaded again
		err = c.keep(k, f)
		if kept = err == nil; kept {
			k.Unwatch(&f.watch)
		}
		return none, err
	})
	if kept {
		return
	}
	if !f.failed() {
		c.counts.discarded.Add(1)
	}
	_, _ = c.scope.Update(f.name, func(k *keyspace.Key) (bool, error) { return !f.watch.Void() && k.Delete(), nil }) // what it holds is out of date
	c.scope.Unwatch(&f.watch, []string{f.name})
}

func (f *flight[V]) failed() bool { return f.err != nil && !errors.Is(f.err, ErrNotFound) }

func (c *Cache[V]) keep(k *keyspace.Key, f *flight[V]) error {
	switch {
	case f.failed():
	case f.watch.Void():
		c.counts.discarded.Add(1)
	case f.record.entry != nil:
		return f.record.put(k)
	default:
		k.Delete() // whatever the key holds is known to be out of date
	}
	return nil
}

package cache

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/observe"
)

// A PanicError is what every caller gets whose load panicked or ended its goroutine.
type PanicError struct {
	Value any // given to panic; nil for runtime.Goexit
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("cache: the loader panicked: %v", e.Value) }

// start loads flights that the caller has claimed. One who cannot leave early has
// no need of a goroutine.
func (c *Keyed[K, V]) start(ctx context.Context, load loader[K, V], flights ...*flight[V]) {
	switch {
	case ctx.Done() == nil:
		if s := c.slots.lend(ctx); s != nil {
			defer s.resume()
		}
		c.fly(ctx, load, flights)
	case len(flights) == 1:
		go c.flyAside(ctx, load, flights[0])
	default:
		go c.flyAside(ctx, load, slices.Clone(flights)...) // so that the usual list stays on the stack
	}
}

// flyAside is fly on a goroutine, where no caller could catch a listener's panic.
func (c *Keyed[K, V]) flyAside(ctx context.Context, load loader[K, V], flights ...*flight[V]) {
	// A large frame makes the stack grow now, with nothing to move. Growing
	// from deep inside the load makes a miss nearly half as long again.
	if len(flights) == 0 {
		var room [3200]byte
		keepOnStack(room[:])
		return
	}
	defer logListenerPanic()
	c.fly(ctx, load, flights)
}

func logListenerPanic() {
	if v := recover(); v != nil {
		slog.Error("inred: a listener panicked", "panic", v)
	}
}

//go:noinline
func keepOnStack([]byte) {}

// fly loads and lands flights.
func (c *Keyed[K, V]) fly(ctx context.Context, load loader[K, V], flights []*flight[V]) {
	var err error
	returned := false
	for _, f := range flights {
		f.task.Start()
	}
	shared := &flights[0].ctx
	shared.parent = ctx
	defer func() {
		if !returned {
			err = &PanicError{Value: recover(), Stack: debug.Stack()}
		}
		shared.end()
		if err != nil && !errors.Is(err, errAgain) {
			if c.counts.loadErrors.Add(1); c.term.open.Err() != nil {
				err = inred.ErrClosed
			}
		}
		for _, f := range flights {
			if err != nil {
				f.err, f.keep = err, false
			}
			f.stage.Store(loaded)
		}
		c.landAll(flights)
	}()
	err = c.load(shared, load, flights)
	returned = true
}

// load waits for its turn under MaxLoads, and counts the call.
func (c *Keyed[K, V]) load(ctx context.Context, load loader[K, V], flights []*flight[V]) error {
	f := flights[0]
	started := f.ctx.started
	if c.slots != nil {
		s := &slot{of: c.slots, ctx: ctx}
		if err := s.take(); err != nil {
			return err
		}
		defer s.pause()
		overdue := time.AfterFunc(f.ctx.left(), s.pause) // a loader that hangs loses its place
		defer overdue.Stop()
		ctx, started = context.WithValue(ctx, c.slots, s), c.term.age()
		if !slices.ContainsFunc(flights, func(f *flight[V]) bool { return f.waiters.Load() > 0 }) {
			return errAgain
		}
	}
	c.counts.loads.Add(1)
	defer func() { c.counts.loadTime.Add(int64(c.term.age() - started)) }()
	if trace := observe.Of(c.scope.Keyspace()).Tracer.Load(); trace != nil {
		return c.callTraced(ctx, *trace, load, flights)
	}
	return c.call(ctx, load, flights)
}

var errPanicked = errors.New("cache: the loader panicked")

func (c *Keyed[K, V]) callTraced(ctx context.Context, trace observe.Tracer, load loader[K, V], flights []*flight[V]) error {
	ctx, end := trace(ctx, strings.TrimSuffix(c.keys.prefix, ":"), len(flights))
	err := errPanicked
	defer func() { end(err) }()
	err = c.call(ctx, load, flights)
	return err
}

// call calls a loader, and leaves each flight its result.
func (c *Keyed[K, V]) call(ctx context.Context, load loader[K, V], flights []*flight[V]) error {
	if load == nil && len(flights) == 1 {
		load = c.opts.Load
	}
	if load == nil {
		return c.loadMany(ctx, flights)
	}
	f := flights[0]
	key := c.keyOf(f.name)
	value, ttl, err := load(ctx, key)
	if err != nil && !absent(err) {
		return err
	}
	f.take(&value, ttl, err == nil)
	c.conclude(f, ttl)
	return nil
}

func (c *Keyed[K, V]) loadMany(ctx context.Context, flights []*flight[V]) error {
	keys := make([]K, len(flights))
	for i, f := range flights {
		keys[i] = c.keyOf(f.name)
	}
	results, err := c.opts.LoadMany(ctx, slices.Clone(keys)) // which may reorder its own
	if err != nil && !absent(err) {
		return err
	}
	asked := 0
	for i, f := range flights {
		l, found := results[keys[i]]
		if f.take(&l.Value, l.TTL, found); found {
			asked++
		}
	}
	for i, f := range flights {
		c.conclude(f, results[keys[i]].TTL)
	}
	if asked < len(results) && c.opts.OnRemove != nil {
		c.discardOthers(results, keys)
	}
	return nil
}

// take gives a flight the loader's answer.
func (f *flight[V]) take(value *V, ttl time.Duration, found bool) {
	if found {
		f.record.item.value, f.owned = *value, ttl >= 0
	} else {
		f.err = ErrNotFound
	}
}

// conclude makes a flight's answer ready to be stored, if it is to be.
func (c *Keyed[K, V]) conclude(f *flight[V], ttl time.Duration) {
	switch {
	case f.owned:
		c.catchUp()
		f.err = c.complete(&f.record, ttl)
		f.keep = f.err == nil
	case f.err == nil && c.opts.Tags != nil:
		c.tag(&f.record) // for those who joined late
	case f.err != nil && c.opts.NotFoundTTL > 0:
		e := c.scope.NewObject(f.name, absence{}, true)
		f.record, f.keep = record[V]{entry: e, life: c.shorten(c.opts.NotFoundTTL, e)}, true
	}
}

// discardOthers tells OnRemove of the values that LoadMany was not asked for. It
// does so from a goroutine, since a listener might wait for the load.
func (c *Keyed[K, V]) discardOthers(results map[K]Loaded[V], asked []K) {
	others := maps.Clone(results)
	for _, key := range asked {
		delete(others, key)
	}
	for key, l := range others {
		if l.TTL >= 0 {
			var r record[V]
			c.allocate(&r, c.Key(key))
			r.item.value = l.Value
			c.space.ReportAside(r.entry, keyspace.Deleted)
		}
	}
}

package cache

import (
	"context"
	"errors"
	"time"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
)

// Get returns a key's value, and loads it if need be. A hit takes no lock and
// allocates nothing. If ctx ends first, Get returns, and the load goes on for
// the others who wait. A loader's errors, apart from ErrNotFound, are not kept.
//
// So that a caller can leave early, a load runs on its own goroutine. If ctx can
// never end, Get calls the loader itself, and returns when that does.
func (c *Keyed[K, V]) Get(ctx context.Context, key K) (V, error) { return c.GetWith(ctx, key, nil) }

// GetWith is Get with a loader of its own, which is as Options.Load. If the key
// is being loaded already, it waits for that result instead.
func (c *Keyed[K, V]) GetWith(ctx context.Context, key K, load func(ctx context.Context, key K) (V, time.Duration, error)) (V, error) {
	var o value.Object
	var deadline int64
	if at := cellOf(&key); c.keys.form <= bytesKey { // this is c.glance, which is too large to inline
		o, deadline = c.space.Peek(c.keys.verbatim(at))
	} else {
		o, deadline = c.space.PeekName(c.keys.spell(new(nameBuffer), at))
	}
	if it, ok := o.(*item[V]); ok && (c.plain || c.serves(ctx, &key, it, deadline, load)) {
		c.counts.hits.Add()
		return it.value, nil
	}
	return c.miss(ctx, c.name(new(nameBuffer), &key), o, load)
}

// glance returns a key's object and deadline without a lock, or nil if it cannot.
func (c *Keyed[K, V]) glance(key *K) (value.Object, int64) {
	if c.keys.form <= bytesKey {
		return c.space.Peek(c.keys.verbatim(cellOf(key)))
	}
	return c.space.PeekName(c.keys.spell(new(nameBuffer), cellOf(key)))
}

// GetIfPresent returns a key's value if that is cached and has not expired. It
// never loads. Unlike Peek it counts as a use: for eviction, Sliding and Stats.
func (c *Keyed[K, V]) GetIfPresent(key K) (value V, ok bool) {
	o, deadline := c.glance(&key)
	it, ok := o.(*item[V])
	if o == nil {
		if k, o, err := c.openDecoded(nil, c.name(new(nameBuffer), &key), keyspace.Read); err == nil {
			it, ok = o.(*item[V])
			deadline = k.Deadline()
			_ = k.Close(nil) // nothing awaits the log
		}
	}
	if !ok || (c.form.stale != 0 && c.space.Within(deadline, c.form.stale)) {
		c.counts.misses.Add(1)
		return value, false
	}
	if c.opts.Sliding {
		c.slide(&key, it, deadline)
	}
	c.counts.hits.Add()
	return it.value, true
}

// Peek returns a key's value if that is cached and has not expired. It loads
// nothing, and does not count as a use.
func (c *Keyed[K, V]) Peek(key K) (value V, ok bool) {
	return c.peekName(c.name(new(nameBuffer), &key))
}

func (c *Keyed[K, V]) peekName(name string) (value V, ok bool) {
	if it, left, _ := c.inspect(nil, name); it != nil && left >= c.form.stale { // a closed cache has no value
		return it.value, true
	}
	return value, false
}

// miss is Get for a key whose object, as seen without the lock, was no answer.
func (c *Keyed[K, V]) miss(ctx context.Context, name string, seen value.Object, load loader[K, V]) (value V, err error) {
	it, p, err := c.find(ctx, name, seen, load)
	switch {
	case err != nil:
		return value, err
	case it != nil:
		return it.value, nil
	case p.claim():
		c.start(ctx, load, p.flight)
	}
	return c.await(ctx, p, load)
}

// find returns a key's fresh item, or else the caller's place on a flight.
func (c *Keyed[K, V]) find(ctx context.Context, name string, seen value.Object, load loader[K, V]) (*item[V], passenger[V], error) {
	var p passenger[V]
	mode := keyspace.Inspect // the store has counted what was seen
	switch filter := c.opts.Filter; {
	case seen == absence{}:
		c.counts.hits.Add()
		return nil, p, ErrNotFound
	case seen != nil:
	case filter != nil && !c.space.Sealed() && !filter.ContainsStringAtomic(name[len(c.keys.prefix):]):
		c.counts.filtered.Add(1)
		return nil, p, ErrNotFound
	default:
		mode = keyspace.Read
	}
	ended, mayLeave := ctx.Err(), ctx.Done() != nil
	k, o, err := c.openDecoded(ctx.Done(), name, mode)
	if errors.Is(err, keyspace.ErrHeld) {
		c.counts.misses.Add(1)
		it, err := c.outOfTime(seen, ctx.Err())
		return it, p, err
	} else if err != nil {
		return nil, p, err
	}
	deadline := k.Deadline()
	it, missing, err := c.freshItem(k, o)
	switch {
	case err != nil:
	case missing:
		c.counts.hits.Add()
		err = ErrNotFound
	case it != nil:
		c.counts.hits.Add()
	default:
		c.counts.misses.Add(1)
		if load == nil && !c.opts.hasLoader() {
			err = ErrNotFound
		} else if err = ended; err == nil {
			p = c.join(k, mayLeave)
		}
	}
	_ = k.Close(nil) // nothing awaits the log
	if it != nil && !c.plain {
		key := c.keyOf(name)
		c.serves(ctx, &key, it, deadline, load)
	}
	if err != nil {
		it, err = c.outOfTime(o, err)
	}
	return it, p, err
}

// outOfTime answers with a stale item if the error is that there is no time to load.
func (c *Keyed[K, V]) outOfTime(o value.Object, err error) (*item[V], error) {
	if stale, ok := o.(*item[V]); ok && errors.Is(err, context.DeadlineExceeded) {
		c.counts.stale.Add(1)
		return stale, nil
	}
	return nil, err
}

// Refresh loads a key now and returns the result, which no earlier load replaces.
// Until then others get the old value, and if the loader fails that stays.
func (c *Keyed[K, V]) Refresh(ctx context.Context, key K) (value V, err error) {
	if !c.opts.hasLoader() {
		return value, invalid("Refresh needs a loader")
	}
	name := c.Key(key)
	c.mayExist(name)
	for err = errAgain; errors.Is(err, errAgain); {
		if err := ctx.Err(); err != nil {
			return value, err
		}
		p, closed := c.supersede(ctx, name)
		if closed != nil {
			return value, closed
		}
		c.counts.refreshes.Add(1)
		if p.claim() {
			c.start(ctx, nil, p.flight)
		}
		value, err = c.outcome(ctx, p)
	}
	return value, err
}

// supersede joins a new flight, and voids the key's others.
func (c *Keyed[K, V]) supersede(ctx context.Context, name string) (p passenger[V], err error) {
	k, o, err := c.openDecoded(ctx.Done(), name, keyspace.Inspect)
	if errors.Is(err, keyspace.ErrHeld) {
		return p, ctx.Err()
	} else if err != nil {
		return p, err
	}
	if _, _, err = c.freshItem(k, o); err == nil {
		k.VoidLoads()
		p = c.join(k, ctx.Done() != nil)
	}
	_ = k.Close(nil) // nothing awaits the log
	return p, err
}

// GetMany is Get for several keys, with one call of Options.LoadMany for those
// that are neither cached nor being loaded. So it also serves to warm a cache.
// Without LoadMany it loads them in turn.
//
// The result leaves out keys that do not exist. If some keys fail, it holds the
// others, beside the first error.
func (c *Keyed[K, V]) GetMany(ctx context.Context, keys []K) (map[K]V, error) {
	var failure error
	values := make(map[K]V, len(keys))
	note := func(key K, value V, err error) {
		if err == nil {
			values[key] = value
		} else if failure == nil && !errors.Is(err, ErrNotFound) {
			failure = err
		}
	}
	if c.opts.LoadMany == nil {
		for _, key := range keys {
			value, err := c.Get(ctx, key)
			note(key, value, err)
		}
		return values, failure
	}

	var joined []passenger[V]
	var claimed []*flight[V]
	for _, key := range keys {
		o, deadline := c.glance(&key)
		if it, ok := o.(*item[V]); ok && (c.plain || c.serves(ctx, &key, it, deadline, nil)) {
			c.counts.hits.Add()
			values[key] = it.value
			continue
		}
		switch it, p, err := c.find(ctx, c.name(new(nameBuffer), &key), o, nil); {
		case p.flight != nil:
			joined = append(joined, p)
		case it != nil:
			values[key] = it.value
		default:
			note(key, *new(V), err)
		}
	}
	for _, p := range joined {
		if p.claim() {
			claimed = append(claimed, p.flight)
		}
	}
	if len(claimed) > 0 {
		c.start(ctx, nil, claimed...)
	}
	for _, p := range joined {
		value, err := c.await(ctx, p, nil)
		key := c.keyOf(p.name)
		note(key, value, err)
	}
	return values, failure
}

package cache

import (
	"context"
	"errors"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
)

// miss is Get for a key whose object, as seen without the lock, was no answer.
func (c *Cache[V]) miss(ctx context.Context, key string, seen value.Object) (value V, err error) {
	it, f, err := c.find(ctx, key, seen)
	switch {
	case err != nil:
		return value, err
	case it != nil:
		return it.value, nil
	}
	if f.claim() {
		// A caller that cannot leave early has no need of a goroutine.
		if ctx.Done() == nil {
			c.fly(ctx, f)
		} else {
			c.launch(ctx, f)
		}
	}
	return c.await(ctx, f)
}

// find returns a key's fresh item, or else the flight that the caller has joined.
func (c *Cache[V]) find(ctx context.Context, key string, seen value.Object) (*item[V], *flight[V], error) {
	mode := keyspace.Inspect // the store has counted what was seen
	switch filter := c.opts.Filter; {
	case seen == absence{}:
		c.hit()
		return nil, nil, ErrNotFound
	case seen != nil:
	case filter != nil && !filter.ContainsStringAtomic(key):
		c.counts.filtered.Add(1)
		return nil, nil, ErrNotFound
	default:
		mode = keyspace.Read
	}
	ended, name := ctx.Err(), c.Key(key)
	mayLeave := ctx.Done() != nil
	k, o, err := c.openDecoded(name, mode)
	if err != nil {
		return nil, nil, err
	}
	var f *flight[V]
	left := k.Left()
	it, err := c.freshItem(k, o)
	if it == nil && err == nil {
		c.counts.misses.Add(1)
		if !c.opts.hasLoader() {
			err = ErrNotFound
		} else if err = ended; err == nil {
			f = c.join(k, name, mayLeave)
		}
	}
	_ = k.Close(nil) // nothing awaits the log
	if it != nil && !c.plain {
		c.serves(ctx, key, it, left)
	}
	return it, f, err
}

// freshItem returns nil and no error if the key needs a load.
func (c *Cache[V]) freshItem(k *keyspace.Key, o value.Object) (*item[V], error) {
	if k.Entry() == nil {
		return nil, nil
	}
	switch o := o.(type) {
	case *item[V]:
		if k.Left() < c.stale {
			return nil, nil
		}
		c.hit()
		return o, nil
	case absence:
		c.hit()
		return nil, ErrNotFound
	}
	return nil, inred.ErrWrongType
}

// GetMany is Get for several keys, with one call of Options.LoadMany for those
// that are neither cached nor being loaded. So it also serves to warm a cache.
// Without LoadMany it loads them in turn.
//
// The result leaves out keys that do not exist. If some keys fail, it holds the
// others, beside the first error.
func (c *Cache[V]) GetMany(ctx context.Context, keys []string) (map[string]V, error) {
	var failure error
	values := make(map[string]V, len(keys))
	note := func(key string, value V, err error) {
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

	var joined, claimed []*flight[V]
	for _, key := range keys {
		o, left := c.scope.PeekValue(&c.claimed, key)
		if it, ok := o.(*item[V]); ok && (c.plain || c.serves(ctx, key, it, left)) {
			c.hit()
			values[key] = it.value
			continue
		}
		switch it, f, err := c.find(ctx, key, o); {
		case f != nil:
			joined = append(joined, f)
		case it != nil:
			values[key] = it.value
		default:
			note(key, *new(V), err)
		}
	}
	for _, f := range joined {
		if f.claim() {
			claimed = append(claimed, f)
		}
	}
	if len(claimed) > 0 && ctx.Done() == nil {
		c.fly(ctx, claimed...)
	} else if len(claimed) > 0 {
		c.launch(ctx, claimed...)
	}
	for _, f := range joined {
		value, err := c.await(ctx, f)
		note(c.keyOf(f), value, err)
	}
	return values, failure
}

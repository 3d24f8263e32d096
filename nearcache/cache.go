package nearcache

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/redis/rueidis"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

// ErrNotFound means that the source has no such key. It is cache.ErrNotFound.
var ErrNotFound = cache.ErrNotFound

// absent reports whether a loader's error means that there is no such key.
func absent(err error) bool {
	return err == inred.ErrNotFound || errors.Is(err, ErrNotFound) //nolint:errorlint // as in package cache
}

// Keyed is a cache of values of one type on the server, with copies of them in the
// Store. A pointer, slice or map is shared with everyone in the process who
// gets it: treat it as read-only. It is safe for concurrent use.
//
// Its keys are of the types that cache.Keyed takes, and have the same names.
type Keyed[K comparable, V any] struct {
	client *Client
	local  *cache.Keyed[K, replica[V]]
	opts   KeyedOptions[K, V]
	// fallbacks holds a token for each load that runs without the server. It is
	// nil if there are to be none.
	fallbacks chan struct{}
}

// A replica is a local copy of a value, or of the note that there is none.
type replica[V any] struct {
	value V
	epoch uint64 // in which it was requested
	found bool
}

// A Cache has keys that are strings.
type Cache[V any] = Keyed[string, V]

// New is NewKeyed for keys that are strings.
func New[V any](client *Client, opts Options[V]) (c *Cache[V], err error) {
	return NewKeyed(client, opts)
}

// NewKeyed adds a cache to a client and its store.
func NewKeyed[K comparable, V any](client *Client, opts KeyedOptions[K, V]) (c *Keyed[K, V], err error) {
	if client == nil {
		return nil, invalid("a cache needs a client")
	}
	if err := opts.complete(); err != nil {
		return nil, err
	}
	c = &Keyed[K, V]{client: client, opts: opts}
	if opts.Load != nil && opts.MaxFallbackLoads > 0 {
		c.fallbacks = make(chan struct{}, opts.MaxFallbackLoads)
	}
	local := cache.KeyedOptions[K, replica[V]]{Namespace: opts.Namespace, LoadMany: c.fetch, LoadTimeout: opts.LoadTimeout, NotFoundTTL: -1}
	if opts.Size != nil {
		local.Size = func(r replica[V]) int {
			if !r.found {
				return 0
			}
			return opts.Size(r.value)
		}
	}
	if c.local, err = cache.NewKeyed(client.store, local); err != nil {
		return nil, err
	}
	if err := client.addTier(opts.Namespace, c.local); err != nil {
		return nil, err
	}
	return c, c.local.DeletePrefix("") // what a file left under the namespace is not tracked
}

// Key returns the server's name for one of the cache's keys.
func (c *Keyed[K, V]) Key(key K) string { return c.local.Key(key) }

// Get returns a key's value from the Store, the server or the loader. A hit
// takes no lock and allocates nothing. While the server cannot be reached, Get
// falls back to the loader, and keeps its answer for a second. A cache with no
// loader, or a negative MaxFallbackLoads, waits until ctx or LoadTimeout ends.
func (c *Keyed[K, V]) Get(ctx context.Context, key K) (value V, err error) {
	if c.crowded() {
		c.makeWay(ctx, key)
	}
	for epoch := c.client.epoch.Load(); ; {
		r, err := c.local.Get(ctx, key)
		switch {
		case err != nil:
			return value, err
		case r.epoch >= epoch && r.found:
			return r.value, nil
		case r.epoch >= epoch:
			return value, ErrNotFound
		}
		if err := c.local.Delete(key); err != nil {
			return value, err
		}
	}
}

// GetMany is Get for several keys, with one round trip to each server for every
// thousand that have no copy. The result leaves out keys that do not exist.
func (c *Keyed[K, V]) GetMany(ctx context.Context, keys []K) (map[K]V, error) {
	if c.crowded() {
		c.makeWay(ctx, keys...)
	}
	values, epoch := make(map[K]V, len(keys)), c.client.epoch.Load()
	for len(keys) > 0 {
		replicas, err := c.local.GetMany(ctx, keys)
		keys = nil
		for key, r := range replicas {
			if r.epoch < epoch {
				keys = append(keys, key)
			} else if r.found {
				values[key] = r.value
			}
		}
		if err = cmp.Or(err, c.local.Delete(keys...)); err != nil {
			return values, err
		}
	}
	return values, nil
}

// Set stores a value on the server with the cache's TTL. No load that began
// earlier replaces it. This process sees it at once, and others as soon as the
// server's message reaches them.
func (c *Keyed[K, V]) Set(ctx context.Context, key K, value V) error {
	return c.SetEx(ctx, key, value, c.opts.TTL)
}

// SetEx is Set with a TTL, which must be positive.
func (c *Keyed[K, V]) SetEx(ctx context.Context, key K, value V, ttl time.Duration) error {
	if ttl <= 0 {
		return inred.ErrInvalidTTL
	}
	data, err := c.encode(value)
	if err != nil {
		return err
	}
	return c.write(ctx, []K{key}, func(b rueidis.Builder, name string) rueidis.Completed {
		set := b.Set().Key(name).Value(data)
		if ttl == cache.Forever {
			return set.Build()
		}
		return set.PxMilliseconds(milliseconds(ttl)).Build()
	})
}

// Delete forgets keys in every process, and keeps loads of them that began
// earlier from being stored. Call it after any change to the source.
func (c *Keyed[K, V]) Delete(ctx context.Context, keys ...K) error {
	return c.write(ctx, keys, func(b rueidis.Builder, name string) rueidis.Completed { return b.Del().Key(name).Build() })
}

// write sends a command for each key. It drops the local copies even after an
// error, when the outcome is unknown.
func (c *Keyed[K, V]) write(ctx context.Context, keys []K, build func(rueidis.Builder, string) rueidis.Completed) error {
	if len(keys) == 0 {
		return nil
	}
	client, outage := c.client, c.client.outage.Load()
	brief := ctx
	if outage != nil {
		var cancel context.CancelFunc
		brief, cancel = context.WithTimeout(ctx, c.opts.ServerWait)
		defer cancel()
	}
	err := client.awaitConnection(brief)
	if err == nil {
		commands := make(rueidis.Commands, len(keys))
		for i, key := range keys {
			commands[i] = build(client.redis.B(), c.Key(key))
		}
		err = client.failed(firstError(client.redis.DoMulti(ctx, commands...)))
	}
	if err == nil {
		client.endOutage(outage) // or the next Get would ask the loader, and miss this write
	}
	return cmp.Or(err, c.local.Delete(keys...))
}

func milliseconds(d time.Duration) int64 { return max(d.Milliseconds(), 1) }

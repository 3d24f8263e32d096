package nearcache

import (
	"cmp"
	"context"
	"time"

	"github.com/redis/rueidis"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

// ErrNotFound means that the source has no such key. It is inred.ErrNotFound.
var ErrNotFound = inred.ErrNotFound

// A Cache holds values of one type on the server, and copies of them in the
// Store. A pointer, slice or map is shared with everyone in the process who
// gets it: treat it as read-only. A Cache is safe for concurrent use.
type Cache[V any] struct {
	client *Client
	local  *cache.Cache[replica[V]]
	opts   Options[V]
}

// A replica is a local copy of a value, or of the note that there is none.
type replica[V any] struct {
	value V
	epoch uint64 // in which it was requested
	found bool
}

// New adds a cache to a client and its store.
func New[V any](client *Client, opts Options[V]) (c *Cache[V], err error) {
	if client == nil {
		return nil, invalid("a cache needs a client")
	}
	if err := opts.complete(); err != nil {
		return nil, err
	}
	c = &Cache[V]{client: client, opts: opts}
	local := cache.Options[replica[V]]{Namespace: opts.Namespace, LoadMany: c.fetch, LoadTimeout: opts.LoadTimeout, NotFoundTTL: -1}
	if opts.Size != nil {
		local.Size = func(r replica[V]) int {
			if !r.found {
				return 0
			}
			return opts.Size(r.value)
		}
	}
	if c.local, err = cache.New(client.store, local); err != nil {
		return nil, err
	}
	client.mu.Lock()
	client.tiers[opts.Namespace] = c.local
	client.mu.Unlock()
	return c, c.local.Clear() // what a file left under the namespace is not tracked
}

// Key returns the server's name for one of the cache's keys.
func (c *Cache[V]) Key(key string) string { return c.local.Key(key) }

// Get returns a key's value from the Store, the server or the loader. A hit
// takes no lock and allocates nothing. While the server cannot be reached, Get
// waits for it until ctx or LoadTimeout ends, and calls no loader.
func (c *Cache[V]) Get(ctx context.Context, key string) (value V, err error) {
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

// GetMany is Get for several keys, with one round trip to each server for those
// that have no copy. The result leaves out keys that do not exist.
func (c *Cache[V]) GetMany(ctx context.Context, keys []string) (map[string]V, error) {
	values, epoch := make(map[string]V, len(keys)), c.client.epoch.Load()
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
func (c *Cache[V]) Set(ctx context.Context, key string, value V) error {
	return c.SetEx(ctx, key, value, c.opts.TTL)
}

// SetEx is Set with a TTL, which must be positive.
func (c *Cache[V]) SetEx(ctx context.Context, key string, value V, ttl time.Duration) error {
	if ttl <= 0 {
		return inred.ErrInvalidTTL
	}
	data, err := c.encode(value)
	if err != nil {
		return err
	}
	set := c.client.redis.B().Set().Key(c.Key(key)).Value(data)
	if ttl == cache.Forever {
		return c.write(ctx, []string{key}, set.Build())
	}
	return c.write(ctx, []string{key}, set.PxMilliseconds(milliseconds(ttl)).Build())
}

// Delete forgets keys in every process, and keeps loads of them that began
// earlier from being stored. Call it after any change to the source.
func (c *Cache[V]) Delete(ctx context.Context, keys ...string) error {
	commands := make(rueidis.Commands, len(keys))
	for i, key := range keys {
		commands[i] = c.client.redis.B().Del().Key(c.Key(key)).Build()
	}
	return c.write(ctx, keys, commands...)
}

// write drops the local copies even after an error, when the outcome is unknown.
func (c *Cache[V]) write(ctx context.Context, keys []string, commands ...rueidis.Completed) (err error) {
	for _, result := range c.client.redis.DoMulti(ctx, commands...) {
		err = cmp.Or(err, result.Error())
	}
	return cmp.Or(c.client.failed(err), c.local.Delete(keys...))
}

func milliseconds(d time.Duration) int64 { return max(d.Milliseconds(), 1) }

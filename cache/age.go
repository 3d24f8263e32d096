package cache

import (
	"context"
	"errors"
	"math"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/govalue"
)

// serves reports whether a live item answers a Get without a load, and does
// what its age calls for. Left is the milliseconds to its key's deadline.
func (c *Cache[V]) serves(ctx context.Context, key string, it *item[V], left int64) bool {
	const slideSteps = 128 // so that a hot key seldom takes the lock
	fresh := left - c.stale
	switch {
	case left == math.MaxInt64:
	case fresh < 0:
		if it.tried.Load() != c.second()|failed {
			return false
		}
		c.counts.stale.Add(1)
	case c.opts.Sliding:
		if it.ttl-fresh > it.ttl/slideSteps {
			c.slide(key, it)
		}
	case fresh < c.opts.RefreshAhead.Milliseconds() && (it.ttl == 0 || fresh <= it.ttl/2):
		if last, now := it.tried.Load(), c.second(); last != now && it.tried.CompareAndSwap(last, now) {
			c.refresh(ctx, key, it)
		}
	}
	return true
}

// failed marks a second in which a stale item's load failed, as against one in
// which a refresh began.
const failed = 1

func (c *Cache[V]) second() uint32 { return uint32(c.scope.Now()/1000) << 1 }

// ifCurrent runs fn on a locked key, if that still holds the item, or the bytes
// that a full store kept in its place.
func (c *Cache[V]) ifCurrent(name string, it *item[V], fn func(*keyspace.Key)) {
	k, err := c.scope.Open(name, keyspace.Inspect)
	if err != nil {
		return
	}
	if e := k.Entry(); e != nil {
		if _, encoded := e.Object().(*govalue.Encoded); encoded || e.Object() == it {
			fn(k)
		}
	}
	_ = k.Close(nil) // nothing awaits the log
}

// slide starts an item's TTL again. That is no write: it tells no watcher, and
// does not wait for the log.
func (c *Cache[V]) slide(key string, it *item[V]) {
	c.ifCurrent(c.Key(key), it, func(k *keyspace.Key) {
		if life := it.ttl + c.stale; k.Left() < life {
			_ = k.SetDeadline(number.Deadline(k.Now() + life)) // a box has room for one
			if it.opts.Codec != nil {
				k.LogAside("PEXPIREAT").Int(k.Deadline())
			}
		}
	})
}

// refresh loads an item again in the background.
func (c *Cache[V]) refresh(ctx context.Context, key string, it *item[V]) {
	var f *flight[V]
	name := c.Key(key)
	c.ifCurrent(name, it, func(k *keyspace.Key) {
		if c.flightOf(k) == nil {
			f = c.newFlight(k, name)
			f.waiters.Add(1) // so that it is never abandoned
		}
	})
	if f != nil && f.claim() {
		c.counts.refreshes.Add(1)
		c.launch(ctx, f)
	}
}

// orStale answers for a load that failed: with what the key holds, if that is
// still within StaleFor.
func (c *Cache[V]) orStale(name string, err error) (value V, _ error) {
	if c.stale == 0 || errors.Is(err, ErrNotFound) || errors.Is(err, context.Canceled) {
		return value, err
	}
	it, left := c.inspect(name)
	if it == nil {
		return value, err
	}
	if left < c.stale { // or else a Set has come meanwhile
		it.tried.Store(c.second() | failed)
		c.counts.stale.Add(1)
	}
	return it.value, nil
}

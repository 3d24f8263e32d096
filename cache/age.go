package cache

import (
	"context"
	"errors"
	"time"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/govalue"
)

// serves reports whether a live item answers a Get without a load, and does what
// its age calls for. The deadline is its key's.
func (c *Keyed[K, V]) serves(ctx context.Context, key *K, it *item[V], deadline int64, load loader[K, V]) bool {
	stale := c.form.stale
	switch {
	case stale != 0 && c.space.Within(deadline, stale):
		if it.tried.Load() != c.second()|failed {
			return false
		}
		c.counts.stale.Add(1)
	case c.opts.Sliding:
		c.slide(key, it, deadline)
	case c.opts.RefreshAhead != 0 && c.space.Within(deadline, stale+it.refreshable(c.opts.RefreshAhead)):
		if last, now := it.tried.Load(), c.second(); last != now && it.tried.CompareAndSwap(last, now) {
			go c.refresh(ctx, c.Key(*key), it, load)
		}
	}
	return true
}

// refreshable returns for how many of its last milliseconds a hit refreshes the item.
func (it *item[V]) refreshable(ahead time.Duration) int64 {
	if it.ttl == 0 {
		return ahead.Milliseconds()
	}
	return min(ahead.Milliseconds(), it.ttl/2+1)
}

// failed marks a second in which a stale item's load failed, as against one in
// which a refresh began.
const failed = 1

func (c *Keyed[K, V]) second() uint32 { return uint32(c.scope.Now()/1000) << 1 }

// ifCurrent runs fn on a locked key, if that still holds the item, or the bytes
// that a full store kept in its place. It reports whether it gave up on a held key.
func (c *Keyed[K, V]) ifCurrent(quit <-chan struct{}, name string, it *item[V], fn func(*keyspace.Key)) (held bool) {
	k, err := c.scope.OpenUnless(quit, name, keyspace.Inspect)
	if err != nil {
		return errors.Is(err, keyspace.ErrHeld)
	}
	if e := k.Entry(); e != nil && !c.space.Sealed() {
		if _, encoded := e.Object().(*govalue.Encoded); encoded || e.Object() == it {
			fn(k)
		}
	}
	_ = k.Close(nil) // nothing awaits the log
	return false
}

// slide starts an item's TTL again. That is no write: it tells no watcher, and
// does not wait for the log.
func (c *Keyed[K, V]) slide(key *K, it *item[V], deadline int64) {
	const steps = 128 // so that a hot key seldom takes the lock
	life := it.ttl + c.form.stale
	if it.ttl == 0 || !c.space.Within(deadline, life-it.ttl/steps) {
		return
	}
	if !c.restart(c.term.over, c.name(new(nameBuffer), key), it) {
		return
	}
	if last, now := it.tried.Load(), c.second(); last != now && it.tried.CompareAndSwap(last, now) {
		go c.restartAside(c.Key(*key), it)
	}
}

// restartAside waits for the Compute that a hit must not wait for.
func (c *Keyed[K, V]) restartAside(name string, it *item[V]) {
	defer logListenerPanic()
	c.restart(nil, name, it)
}

func (c *Keyed[K, V]) restart(quit <-chan struct{}, name string, it *item[V]) (held bool) {
	life := it.ttl + c.form.stale
	return c.ifCurrent(quit, name, it, func(k *keyspace.Key) {
		if k.Left() < life {
			_ = k.SetDeadline(number.Deadline(k.Now() + life)) // a box has room for one
			if it.form.codec != nil {
				k.LogAside("PEXPIREAT").Int(k.Deadline())
			}
		}
	})
}

// refresh loads an item again. It has a goroutine from the start, because even
// opening the key may have to wait for a Compute.
func (c *Keyed[K, V]) refresh(ctx context.Context, name string, it *item[V], load loader[K, V]) {
	defer logListenerPanic()
	var f *flight[V]
	c.ifCurrent(nil, name, it, func(k *keyspace.Key) {
		if c.flightOf(k) == nil {
			f = c.newFlight(k)
			f.waiters.Add(1) // so that it is never abandoned
		}
	})
	if f != nil && f.claim() {
		c.counts.refreshes.Add(1)
		c.fly(ctx, load, []*flight[V]{f})
	}
}

// orStale answers for a load that failed: with what the key holds, if that is
// still within StaleFor.
func (c *Keyed[K, V]) orStale(ctx context.Context, name string, err error) (value V, _ error) {
	if c.form.stale == 0 || errors.Is(err, ErrNotFound) || errors.Is(ctx.Err(), context.Canceled) {
		return value, err
	}
	it, left, _ := c.inspect(ctx.Done(), name) // a closed cache has none
	if it == nil {
		return value, err
	}
	if left < c.form.stale { // or else a Set has come meanwhile
		it.tried.Store(c.second() | failed)
		c.counts.stale.Add(1)
	}
	return it.value, nil
}

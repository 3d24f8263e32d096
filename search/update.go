package search

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/pace"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// A backlog holds the changes that came while the index was locked. Their writers
// hold locks of the store, and so must not wait for a long query.
type backlog struct {
	mu      sync.Mutex
	changes []change
	any     atomic.Bool
}

// maxBacklog bounds the memory of a backlog. Past it, writers wait.
const maxBacklog = 4096

// add reports whether there was room.
func (b *backlog) add(keys []keyspace.IndexedKey, names []string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.changes)+len(keys) > maxBacklog {
		return false
	}
	for _, key := range keys {
		c := changeOf(key, names)
		if key.Entry != nil {
			c.name = key.Entry.Name()
		} else {
			c.name = strings.Clone(c.name)
		}
		b.changes = append(b.changes, c)
	}
	b.any.Store(true)
	return true
}

func (b *backlog) take() (changes []change) {
	if !b.any.Load() {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	changes, b.changes = b.changes, nil
	b.any.Store(false)
	return changes
}

// update is the store's call at each commit.
func (x *Index) update(keys []keyspace.IndexedKey) (growth int) {
	if x.mu.TryLock() {
		x.applyAndUnlock(keys)
	} else if !x.backlog.add(keys, x.names) {
		x.mu.Lock()
		x.applyAndUnlock(keys)
	}
	if x.unreported.Load() == 0 {
		return 0
	}
	return int(x.unreported.Swap(0))
}

// applyAndUnlock applies the backlog, and then some more keys.
func (x *Index) applyAndUnlock(keys []keyspace.IndexedKey) {
	defer x.mu.Unlock()
	c := x.contents
	if c == nil {
		return
	}
	earlier := x.backlog.take()
	for i := range earlier {
		c.apply(&earlier[i])
	}
	for _, key := range keys {
		next := changeOf(key, x.names)
		c.apply(&next)
	}
	const fewIDs = 4 * pageLen // whose leftovers are not worth a fresh start
	if c.byName.len == 0 && c.ids > fewIDs {
		x.contents = newContents(&x.schema, x.names)
	}
	if size := c.size(); size != x.size {
		x.unreported.Add(int64(size - x.size))
		x.size = size
	}
}

// A build is a place in a walk over the store. It never changes, so whoever has
// taken a step from it can tell whether anyone else has, or the walk began again.
type build struct{ cursor uint64 }

// reset is the store's call when every key goes at once.
func (x *Index) reset(empty bool) {
	x.resets.Add(1)
	if empty {
		x.replace(newContents(&x.schema, x.names), nil)
		return
	}
	x.replace(newContents(&x.schema, x.names), new(build))
	go x.Wait(context.Background()) //nolint:errcheck // a query meets the same error
}

func (x *Index) replace(c *contents, b *build) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.backlog.take()
	x.contents, x.size = c, 0
	x.unreported.Store(0)
	x.build.Store(b)
}

// feed goes on with the build until it is done. Callers take steps themselves and
// never wait for each other, since one of them may be inside Atomic. A step that is
// taken twice does no harm.
func (x *Index) feed(ctx context.Context, scope *keyspace.Scope) error {
	var pacer pace.Pacer
	for from := x.build.Load(); from != nil; from = x.build.Load() {
		if err := ctx.Err(); err != nil {
			return err
		}
		cursor, err := scope.Feed(&x.hook, from.cursor)
		if err != nil {
			return err
		}
		if cursor == 0 {
			x.build.CompareAndSwap(from, nil)
		} else {
			x.build.CompareAndSwap(from, &build{cursor})
		}
		pacer.Step()
	}
	return nil
}

// lock locks the index for reading, once it has every change so far and, if whole
// is set, every key. It returns how far the contents are built, or nil for all the way.
func (x *Index) lock(scope *keyspace.Scope, whole bool) (*contents, *build, error) {
	for {
		// In this order, since the steps of a build, or what followed a reset, may lie in the backlog.
		ended, b := x.ended.Load(), x.build.Load()
		if whole && b != nil {
			if err := x.feed(context.Background(), scope); err != nil {
				return nil, nil, err
			}
			continue
		}
		if x.backlog.any.Load() {
			x.mu.Lock()
			x.applyAndUnlock(nil)
		}
		x.mu.RLock()
		err := scope.Readable()
		if err == nil && x.contents == nil {
			err = noIndex(x.schema.Name)
		}
		if err == nil && x.resets.Load() == ended {
			return x.contents, b, nil
		}
		x.mu.RUnlock()
		if err == nil {
			err = x.awaitResets(scope)
		}
		if err != nil {
			return nil, nil, err
		}
	}
}

// awaitResets returns once the calls that have reset the index have let go of the store.
func (x *Index) awaitResets(scope *keyspace.Scope) error {
	resets := x.resets.Load()
	_, err := scope.Stats(false) // takes every lock, and unlike a read waits for no Atomic
	x.ended.Store(resets)
	return err
}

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
	bytes   int64 // of their keys and values
	any     atomic.Bool
}

// Past these limits of a backlog, writers wait.
const (
	maxBacklog = 4096
	// The store does not count a backlog, whose words may take twenty times their
	// bytes once they are indexed. This share of MaxMemory keeps that to 1%.
	backlogShare = 2048
)

// add reports whether there was room.
func (b *backlog) add(keys []keyspace.IndexedKey, names []string, maxMemory int64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.changes)+len(keys) > maxBacklog {
		return false
	}
	changes, bytes := b.changes, b.bytes
	for _, key := range keys {
		c := changeOf(key, names)
		if key.Entry != nil {
			c.name = key.Entry.Name()
		} else {
			c.name = strings.Clone(c.name)
		}
		changes, bytes = append(changes, c), bytes+int64(len(c.name)+c.bytes())
	}
	if maxMemory != 0 && bytes > maxMemory/backlogShare {
		clear(changes[len(b.changes):])
		return false
	}
	b.changes, b.bytes = changes, bytes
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
	b.bytes = 0
	b.any.Store(false)
	return changes
}

// update is the store's call at each commit.
func (x *Index) update(keys []keyspace.IndexedKey) (growth int) {
	if x.mu.TryLock() {
		x.applyAndUnlock(keys)
	} else if !x.backlog.add(keys, x.names, x.scope.Keyspace().Settings().MaxMemory) {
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
	own := scope.InBatch() // so it has every key, and sees its own writes
	if own {
		if err := scope.Preview(); err != nil {
			return nil, nil, err
		}
	}
	for {
		// In this order, since the steps of a build, or what followed a preview, may lie in the backlog.
		previews, b := x.hook.Previews(), x.build.Load()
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
		if err == nil && (own || x.hook.Previews() == previews&^1) {
			return x.contents, b, nil
		}
		x.mu.RUnlock()
		if err == nil && previews&1 != 0 {
			err = scope.Preview() // has nothing to show, but waits for the batch that has
		}
		if err != nil {
			return nil, nil, err
		}
	}
}

package cache

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// ErrNotFound means that the source has no such key. It wraps inred.ErrNotFound.
var ErrNotFound = fmt.Errorf("%w", inred.ErrNotFound)

// absent reports whether a loader's error means that there is no such key. A
// wrapped inred.ErrNotFound does not: some other call failed on the way.
func absent(err error) bool {
	return err == inred.ErrNotFound || errors.Is(err, ErrNotFound) //nolint:errorlint // only the bare one counts
}

// A Cache holds values of one type in a Store. It is safe for concurrent use,
// and lasts as long as the store.
type Cache[V any] struct {
	scope     keyspace.Scope
	claimed   keyspace.Prefix
	plain     bool // a live value is served, with nothing else to do
	countHits bool
	stale     int64 // StaleFor in milliseconds

	prefix string
	store  *inred.Store
	opts   Options[V]
	slots  slots // nil without MaxLoads
	term   term
	counts counts

	plan       *plan
	unmeasured atomic.Bool // values were stored while the store had no MaxMemory
	ledger     ledger
}

// unnamed numbers the caches that have no Namespace.
var unnamed atomic.Int64

// New adds a cache to a store.
func New[V any](store *inred.Store, opts Options[V]) (*Cache[V], error) {
	if store == nil {
		return nil, invalid("a cache needs a store")
	}
	if err := opts.check(); err != nil {
		return nil, err
	}
	opts.fillDefaults()
	c := &Cache[V]{
		scope: *bridge.Scope(store), prefix: opts.Namespace + ":", store: store, opts: opts,
		plain: !opts.Sliding && opts.RefreshAhead == 0 && opts.StaleFor == 0,
		stale: opts.StaleFor.Milliseconds(), plan: planOf(reflect.TypeFor[V]()),
	}
	c.ledger.stored = c.stored
	if opts.Namespace == "" {
		c.prefix = ":" + strconv.FormatInt(unnamed.Add(1), 36) + ":"
	}
	if opts.MaxLoads > 0 {
		c.slots = make(slots, opts.MaxLoads)
	}
	ks := c.scope.Keyspace()
	var free bool
	if c.claimed, free = ks.Claim(c.prefix); !free {
		return nil, invalid("the store has a cache with the Namespace " + strconv.Quote(opts.Namespace))
	}
	if opts.hasLoader() {
		if err := ks.MarkCopies(c.prefix); err != nil {
			return nil, err
		}
	}
	open, cancel := context.WithCancel(context.Background())
	c.term.open, c.term.timeout, c.countHits = open, opts.LoadTimeout, ks.Settings().CountHits
	if err := ks.Listen(&keyspace.Listener{Closed: cancel}); err != nil {
		return nil, err
	}
	return c, nil
}

// Key returns the store's name for one of the cache's keys.
func (c *Cache[V]) Key(key string) string { return c.prefix + key }

// Get returns a key's value, and loads it if need be. A hit takes no lock and
// allocates nothing. If ctx ends first, Get returns, and the load goes on for
// the others who wait. A loader's errors, apart from ErrNotFound, are not kept.
//
// To allow that, a load gets a goroutine, unless ctx can never end. Then Get
// calls the loader itself, and returns when that does.
func (c *Cache[V]) Get(ctx context.Context, key string) (V, error) {
	o, left := c.scope.PeekValue(&c.claimed, key)
	if it, ok := o.(*item[V]); ok && (c.plain || c.serves(ctx, key, it, left)) {
		c.hit()
		return it.value, nil
	}
	return c.miss(ctx, key, o)
}

// Peek returns a key's value if that is cached and has not expired. It loads
// nothing, and does not count as a use.
func (c *Cache[V]) Peek(key string) (value V, ok bool) {
	if it, left := c.inspect(c.Key(key)); it != nil && left >= c.stale {
		return it.value, true
	}
	return value, false
}

// Set stores a value with the cache's TTL. No load that began earlier replaces it.
func (c *Cache[V]) Set(key string, value V) error { return c.set(key, &value, 0) }

// SetEx is Set with a TTL, which must be positive, and is not jittered.
func (c *Cache[V]) SetEx(key string, value V, ttl time.Duration) error {
	if ttl <= 0 {
		return inred.ErrInvalidTTL
	}
	return c.set(key, &value, ttl)
}

func (c *Cache[V]) set(key string, value *V, ttl time.Duration) error {
	name := c.Key(key)
	r, _, err := c.record(name, value, ttl)
	if err != nil {
		return err
	}
	defer r.payer.settle()
	c.mayExist(key)
	_, err = c.scope.Update(name, func(k *keyspace.Key) (struct{}, error) { return struct{}{}, r.put(k) })
	return err
}

// Delete forgets keys, and keeps loads of them that began earlier from being
// stored or joined. Call it after any change to the source, an insert included.
func (c *Cache[V]) Delete(keys ...string) error {
	names := make([]string, len(keys))
	for i, key := range keys {
		c.mayExist(key)
		names[i] = c.Key(key)
	}
	_, err := c.store.Del(names...)
	return err
}

// DeletePrefix is Delete for every key that starts with prefix. It walks the
// whole store, a few keys at a time.
func (c *Cache[V]) DeletePrefix(prefix string) error {
	_, err := c.store.DelPrefix(c.Key(prefix))
	return err
}

// Clear is DeletePrefix for every key of the cache.
func (c *Cache[V]) Clear() error { return c.DeletePrefix("") }

func (c *Cache[V]) mayExist(key string) {
	if f := c.opts.Filter; f != nil {
		f.AddStringAtomic(key)
	}
}

// All yields what Peek would return, in no order: each key that is cached
// throughout, once. The loop's body may use the cache. It ends early if the
// store closes.
func (c *Cache[V]) All() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for key := range c.keys() {
			if value, ok := c.Peek(key); ok && !yield(key, value) {
				return
			}
		}
	}
}

// keys yields the cache's keys, under no lock.
func (c *Cache[V]) keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		const step = 256
		var keys []string
		collect := func(e *keyspace.Entry) {
			if key, ok := strings.CutPrefix(e.Name(), c.prefix); ok {
				keys = append(keys, strings.Clone(key))
			}
		}
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			keys = keys[:0]
			cursor, _ = c.scope.Scan(cursor, step, collect) // zero after an error
			for _, key := range keys {
				if !yield(key) {
					return
				}
			}
		}
	}
}

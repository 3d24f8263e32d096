package cache

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/govalue"
)

// ErrNotFound means that the source has no such key. It wraps inred.ErrNotFound.
var ErrNotFound = fmt.Errorf("%w", inred.ErrNotFound)

// absent reports whether a loader's error means that there is no such key. A
// wrapped inred.ErrNotFound does not: some other call failed on the way.
func absent(err error) bool {
	return err == inred.ErrNotFound || errors.Is(err, ErrNotFound) //nolint:errorlint // only the bare one counts
}

// Keyed is a cache of values of one type in a Store. It is safe for concurrent
// use, and lasts until it or the store is closed.
//
// K is a string, an integer, a boolean, or an array or a struct of those.
type Keyed[K comparable, V any] struct {
	space *keyspace.Namespace
	plain bool // a live value is served, with nothing else to do
	keys  spelling
	scope keyspace.Scope
	form  form[V] // of values without tags

	store     *inred.Store
	ownsStore bool
	opts      KeyedOptions[K, V]
	slots     slots // nil without MaxLoads
	term      term
	deletions tagDeletions
	counts    counts

	plan       *plan
	shallow    *shallowPlan // nil unless the values are that simple
	unmeasured atomic.Bool  // values were stored while the store had no MaxMemory
	ledger     ledger
}

// A Cache has keys that are strings.
type Cache[V any] = Keyed[string, V]

// New is NewKeyed for keys that are strings.
func New[V any](store *inred.Store, opts Options[V]) (*Cache[V], error) { return NewKeyed(store, opts) }

// unnamed numbers the caches that have no Namespace.
var unnamed atomic.Int64

// NewKeyed adds a cache to a store. It refuses a type of key that holds a
// pointer, an interface or a float.
func NewKeyed[K comparable, V any](store *inred.Store, opts KeyedOptions[K, V]) (*Keyed[K, V], error) {
	if store == nil {
		return nil, invalid("a cache needs a store; Standalone makes its own")
	}
	if err := opts.check(); err != nil {
		return nil, err
	}
	opts.fillDefaults()
	prefix := opts.Namespace + ":"
	if opts.Namespace == "" {
		prefix = ":" + strconv.FormatInt(unnamed.Add(1), 36) + ":"
	}
	keys, err := spellingOf(reflect.TypeFor[K](), prefix)
	if err != nil {
		return nil, err
	}
	c := &Keyed[K, V]{
		scope: *bridge.Scope(store), keys: keys, store: store, opts: opts, plan: planOf(reflect.TypeFor[V]()),
		plain: !opts.Sliding && opts.RefreshAhead == 0 && opts.StaleFor == 0,
		form:  form[V]{codec: opts.Codec, stale: opts.StaleFor.Milliseconds()},
	}
	c.shallow, c.ledger.stored = shallowPlanOf(c.plan), c.stored
	c.deletions.last.Store(new(tagDeletion))
	c.term.begin(opts.LoadTimeout)
	if opts.MaxLoads > 0 {
		c.slots = make(slots, opts.MaxLoads)
	}
	if err := c.claim(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Keyed[K, V]) claim() (err error) {
	ks, opts := c.scope.Keyspace(), &c.opts
	if (opts.MaxKeys != 0 || opts.MaxMemory != 0) && ks.Pinned(c.keys.prefix) {
		return invalid("a cache that the store pins can have no bound of its own")
	}
	terms := keyspace.NamespaceOptions{
		MaxKeys: int64(opts.MaxKeys), MaxMemory: opts.MaxMemory,
		Copies: opts.hasLoader(), Tagged: opts.Tags != nil, Closed: c.term.end, Owner: c,
	}
	if opts.OnRemove != nil {
		terms.Removed = c.removed
	}
	c.space, err = ks.Claim(c.keys.prefix, terms)
	if errors.Is(err, keyspace.ErrClaimed) {
		return invalid("the store has a cache with the Namespace " + strconv.Quote(opts.Namespace))
	}
	return err
}

// Standalone makes a cache with a store of its own, which Close closes.
func Standalone[K comparable, V any](opts KeyedOptions[K, V]) (*Keyed[K, V], error) {
	store, err := inred.New(inred.Options{MaxKeys: opts.MaxKeys, MaxMemory: opts.MaxMemory})
	if err != nil {
		return nil, err
	}
	opts.MaxKeys, opts.MaxMemory = 0, 0
	c, err := NewKeyed(store, opts)
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	c.ownsStore = true
	return c, nil
}

// Close removes the cache's values, ends its loads and frees its namespace. Later
// calls get inred.ErrClosed, except Close. In a store with a log, values that
// have a codec stay as bytes, for the next cache with the same namespace.
func (c *Keyed[K, V]) Close() error {
	if c.ownsStore {
		return c.store.Close()
	}
	c.space.Seal()
	durable := c.opts.Codec != nil && c.scope.Keyspace().Logged()
	if durable {
		for name := range c.space.Names() {
			c.encodeInPlace(name)
		}
	}
	return c.space.Release(func(e *keyspace.Entry) bool {
		_, encoded := e.Object().(*govalue.Encoded)
		return durable && encoded
	})
}

// Store returns the store that holds the cache, such as the one that Standalone made.
func (c *Keyed[K, V]) Store() *inred.Store { return c.store }

// Key returns the store's name for one of the cache's keys.
func (c *Keyed[K, V]) Key(key K) string { return strings.Clone(c.name(new(nameBuffer), &key)) }

// name is Key that allocates nothing for most keys.
func (c *Keyed[K, V]) name(buf *nameBuffer, key *K) string { return c.keys.name(buf, cellOf(key)) }

// keyOf undoes name. Keys that reach the caller's code are made here, so that
// those which the caller passes in can stay on its stack.
func (c *Keyed[K, V]) keyOf(name string) (key K) {
	c.keys.parse(cellOf(&key), name)
	return key
}

// ownKeyOf is keyOf that reports false for a name which no key has. Only a write
// through the store can make one.
func (c *Keyed[K, V]) ownKeyOf(name string) (K, bool) {
	key := c.keyOf(name)
	return key, c.name(new(nameBuffer), &key) == name
}

// Len returns the number of values in constant time. It counts those that are
// kept for StaleFor, and not the keys that are known to be missing.
func (c *Keyed[K, V]) Len() int { return c.space.Len() }

// Bytes returns the heap that the cache's entries hold, in constant time. What
// pointers lead to is counted only under a MaxMemory, or by Options.Size.
func (c *Keyed[K, V]) Bytes() int64 { return c.space.Bytes() }

// All yields what Peek would return, in no order: each key that is cached
// throughout, once. The loop's body may use the cache. It ends early if the
// cache or the store closes.
func (c *Keyed[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for name := range c.space.Names() {
			value, fresh := c.peekName(name)
			if key, ok := c.ownKeyOf(name); ok && fresh && !yield(key, value) {
				return
			}
		}
	}
}

// removed calls OnRemove for an entry that held a value.
func (c *Keyed[K, V]) removed(e *keyspace.Entry, cause keyspace.Cause) {
	key, ok := c.ownKeyOf(e.Name())
	if !ok {
		return
	}
	switch o := e.Object().(type) {
	case *item[V]:
		c.opts.OnRemove(key, o.value, inred.Cause(cause))
	case *govalue.Encoded:
		if value, _, ok := c.form.unmarshal(o); ok {
			c.opts.OnRemove(key, value, inred.Cause(cause))
		}
	}
}

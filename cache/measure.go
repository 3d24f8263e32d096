package cache

import (
	"errors"
	"strings"

	"github.com/inred-go/inred/internal/engine/keyspace"
)

// ErrUnsized means that a store with MaxMemory was given a value that holds a
// function or an unsafe pointer, behind which reflection cannot see.
var ErrUnsized = errors.New("cache: the value's size cannot be estimated; set Options.Size")

func (c *Cache[V]) bounded() bool { return c.scope.Keyspace().Settings().MaxMemory != 0 }

// measure returns the heap that an item's value points to. The caller must
// settle the payer, which may be nil, once it has stored or dropped the item.
func (c *Cache[V]) measure(name string, it *item[V]) (int64, *payer, error) {
	if c.opts.Size != nil {
		return int64(c.opts.Size(it.value)), nil, nil
	}
	if !c.plan.pointers {
		return 0, nil, nil
	}
	w := walk{name: name}
	if c.bounded() {
		w.ledger = &c.ledger
	} else if w.surface = true; !c.unmeasured.Load() {
		c.unmeasured.Store(true)
	}
	if w.run(cellOf(&it.value), c.plan); w.blind {
		return 0, nil, ErrUnsized
	}
	if w.noted == 0 {
		return w.bytes, nil, nil
	}
	by := &payer{name: strings.Clone(name), item: cellOf(it).address()}
	for _, p := range w.large[:w.noted] {
		c.ledger.enter(p, by)
	}
	return w.bytes, by, nil
}

// stored reports whether a key holds the item at an address.
func (c *Cache[V]) stored(name string, address uintptr) (ok bool) {
	k, err := c.scope.Open(name, keyspace.Inspect)
	if err != nil {
		return false
	}
	if e := k.Entry(); e != nil {
		it, _ := e.Object().(*item[V])
		ok = cellOf(it).address() == address
	}
	_ = k.Close(nil) // nothing awaits the log
	return ok
}

// catchUp measures the values that were stored before the store had a bound.
func (c *Cache[V]) catchUp() {
	if !c.unmeasured.Load() || !c.bounded() || !c.unmeasured.Swap(false) {
		return
	}
	for key := range c.keys() {
		name := c.Key(key)
		it, _ := c.inspect(name)
		if it == nil {
			continue
		}
		if r, _, err := c.newItem(name, &it.value, it.ttl); err == nil {
			c.ifCurrent(name, it, func(k *keyspace.Key) {
				if k.Entry().Object() == it {
					_ = k.Rewrite(r.entry) // a store that may not evict keeps the value as it was counted
				}
			})
			r.payer.settle()
		}
	}
}

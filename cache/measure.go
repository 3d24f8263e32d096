package cache

import (
	"errors"
	"strings"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/govalue"
)

// ErrUnsized means that a store with MaxMemory was given a value that holds a
// function or an unsafe pointer, behind which reflection cannot see.
var ErrUnsized = errors.New("cache: the value's size cannot be estimated; set Options.Size")

// measure returns the heap that an item's value points to. The caller must
// settle the payer, which may be nil, once it has stored or dropped the item.
func (c *Keyed[K, V]) measure(e *keyspace.Entry, it *item[V]) (int64, *payer, error) {
	if c.opts.Size != nil {
		return int64(c.opts.Size(it.value)), nil, nil
	}
	if !c.plan.pointers {
		return 0, nil, nil
	}
	bounded := c.space.CountsBytes()
	if !bounded && !c.unmeasured.Load() {
		c.unmeasured.Store(true)
	}
	if c.shallow != nil {
		if bytes, ok := c.shallow.measure(cellOf(&it.value), bounded); ok {
			return bytes, nil, nil
		}
	}
	return c.ledger.measure(e.Name(), cellOf(it).address(), cellOf(&it.value), c.plan, bounded)
}

// measure walks the value of the item at an address. Unless it is deep, it follows no pointer.
func (l *ledger) measure(name string, item uintptr, value cell, p *plan, deep bool) (int64, *payer, error) {
	w := walk{name: name, surface: !deep}
	if deep {
		w.ledger = l
	}
	if w.run(value, p); w.blind {
		return 0, nil, ErrUnsized
	}
	if w.noted == 0 {
		return w.bytes, nil, nil
	}
	by := &payer{name: strings.Clone(name), item: item}
	for _, p := range w.large[:w.noted] {
		l.enter(p, by)
	}
	return w.bytes, by, nil
}

// stored reports whether a key holds the item at an address.
func (c *Keyed[K, V]) stored(name string, address uintptr) bool {
	info, _ := c.scope.Peek(name, keyspace.Inspect) // a closed store has no entry
	if info.Entry == nil || info.Entry.Kind() != govalue.Kind {
		return false
	}
	it, _ := info.Entry.Object().(*item[V])
	return cellOf(it).address() == address
}

// catchUp measures the values that were stored before the store had a bound.
func (c *Keyed[K, V]) catchUp() {
	if c.unmeasured.Load() && c.space.CountsBytes() && c.unmeasured.Swap(false) {
		for name := range c.space.Names() {
			c.remeasure(name)
		}
	}
}

func (c *Keyed[K, V]) remeasure(name string) {
	it, _, _ := c.inspect(nil, name) // a closed cache has none
	if it == nil {
		return
	}
	var r record[V]
	c.allocate(&r, name)
	r.item.value, r.item.ttl = it.value, it.ttl
	if c.describe(&r) != nil {
		return
	}
	defer r.payer.settle()
	c.ifCurrent(nil, name, it, func(k *keyspace.Key) {
		if k.Entry().Object() == it {
			_ = k.Rewrite(r.entry) // a store that may not evict keeps the value as it was counted
		}
	})
}

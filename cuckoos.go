package inred

import (
	"github.com/inred-go/inred/internal/types/cuckoos"
	"github.com/inred-go/inred/sketch/cuckoo"
)

// CFReserve creates an empty cuckoo filter, which is like a Bloom filter that can
// also remove items. The key must not exist.
func (c *commands) CFReserve(key string, opts cuckoo.Options) error {
	return cuckoos.Reserve(&c.scope, key, opts)
}

// CFInsertArgs are the options of CFInsert and CFInsertNX.
type CFInsertArgs struct {
	Options  cuckoo.Options // for a filter that does not exist yet
	NoCreate bool           // a missing filter is ErrNotFound
}

// A CFOutcome is what became of an item that was offered to a cuckoo filter.
type CFOutcome int8

// The outcomes, with Redis's numbers.
const (
	CFNoRoom  CFOutcome = cuckoos.NoRoom
	CFPresent CFOutcome = cuckoos.Present
	CFAdded   CFOutcome = cuckoos.Added
)

// CFInsert adds one copy of each item to a cuckoo filter. If there is no room for
// some, it adds the others, and returns the outcomes with cuckoo.ErrFull.
func (c *commands) CFInsert(key string, args CFInsertArgs, items ...string) ([]CFOutcome, error) {
	how := cuckoos.Insertion{Options: args.Options, NoCreate: args.NoCreate}
	return cuckoos.Insert(&c.scope, make([]CFOutcome, len(items)), key, how, items)
}

// CFInsertNX is CFInsert that leaves out the items that the filter seems to have.
// One that is left out was never added, so do not remove it later.
func (c *commands) CFInsertNX(key string, args CFInsertArgs, items ...string) ([]CFOutcome, error) {
	how := cuckoos.Insertion{Options: args.Options, NoCreate: args.NoCreate, Unique: true}
	return cuckoos.Insert(&c.scope, make([]CFOutcome, len(items)), key, how, items)
}

// CFAdd is CFInsert for one item, with the default options.
func (c *commands) CFAdd(key, item string) error {
	return only(cuckoos.Insert(&c.scope, make([]CFOutcome, 1), key, cuckoos.Insertion{}, []string{item}))
}

// CFAddNX is CFInsertNX for one item, and reports whether it added it.
func (c *commands) CFAddNX(key, item string) (bool, error) {
	outcomes, err := cuckoos.Insert(&c.scope, make([]CFOutcome, 1), key, cuckoos.Insertion{Unique: true}, []string{item})
	return len(outcomes) == 1 && outcomes[0] == CFAdded, err
}

// CFDel removes one copy of an item from a cuckoo filter, and reports whether it
// found one. The item must have been added, or this may remove another. A
// missing key is ErrNotFound.
func (c *commands) CFDel(key, item string) (bool, error) { return cuckoos.Remove(&c.scope, key, item) }

// CFExists reports whether an item may be in a cuckoo filter.
func (c *commands) CFExists(key, item string) (bool, error) {
	return c.scope.ViewObject(key, nil, func(f cuckoos.Filter) (bool, error) { return f.Contains(item), nil })
}

// CFMExists is CFExists for several items.
func (c *commands) CFMExists(key string, items ...string) ([]bool, error) {
	results := make([]bool, len(items))
	return results, only(c.scope.ViewObject(key, nil, func(f cuckoos.Filter) ([]bool, error) {
		return f.ContainsBatch(results[:0], items), nil
	}))
}

// CFCount estimates the copies of an item in a cuckoo filter. It is never too low.
func (c *commands) CFCount(key, item string) (int, error) {
	return c.scope.ViewObject(key, nil, func(f cuckoos.Filter) (int, error) { return f.Count(item), nil })
}

// CFCompact frees the layers that a cuckoo filter no longer needs after removals.
func (c *commands) CFCompact(key string) error { return cuckoos.Compact(&c.scope, key) }

// CFInfo describes a key's cuckoo filter.
func (c *commands) CFInfo(key string) (cuckoo.Info, error) {
	return c.scope.ViewObject(key, ErrNotFound, func(f cuckoos.Filter) (cuckoo.Info, error) { return f.Info(), nil })
}

// CFScanDump returns a whole cuckoo filter in the byte form of package cuckoo.
func (c *commands) CFScanDump(key string) ([]byte, error) { return cuckoos.Dump(&c.scope, key) }

// CFLoadChunk creates a cuckoo filter from the bytes that CFScanDump returns. The key
// must not exist.
func (c *commands) CFLoadChunk(key string, data []byte) error {
	return cuckoos.Load(&c.scope, key, data)
}

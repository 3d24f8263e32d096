package inred

import (
	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/internal/types/filter"
)

// BFReserve creates an empty Bloom filter. The key must not exist.
func (c *commands) BFReserve(key string, opts bloom.Options) error {
	return filter.Reserve(&c.scope, key, opts)
}

// BFInsertArgs are the options of BFInsert.
type BFInsertArgs struct {
	Options  bloom.Options // for a filter that does not exist yet
	NoCreate bool          // a missing filter is ErrNotFound
}

// BFInsert adds items to a Bloom filter, and reports for each whether it was
// new. If a non-scaling filter fills up, it stops with bloom.ErrFull, and the
// results are those of the items that it did add.
func (c *commands) BFInsert(key string, args BFInsertArgs, items ...string) ([]bool, error) {
	if len(items) == 0 {
		return nil, errNoElements
	}
	create := &args.Options
	if args.NoCreate {
		create = nil
	}
	return filter.Insert(&c.scope, make([]bool, 0, len(items)), key, create, items)
}

// BFMAdd is BFInsert with the defaults: a filter that starts with room for 100
// items, and keeps false positives within 1% as it grows.
func (c *commands) BFMAdd(key string, items ...string) ([]bool, error) {
	return c.BFInsert(key, BFInsertArgs{}, items...)
}

// BFAdd is BFMAdd for one item.
func (c *commands) BFAdd(key, item string) (bool, error) {
	results, err := filter.Insert(&c.scope, make([]bool, 0, 1), key, new(bloom.Options), []string{item})
	return len(results) == 1 && results[0], err
}

// BFExists reports whether an item may have been added to a Bloom filter.
func (c *commands) BFExists(key, item string) (bool, error) {
	return c.scope.ViewObject(key, nil, func(f *filter.Bloom) (bool, error) { return f.ContainsString(item), nil })
}

// BFMExists is BFExists for several items.
func (c *commands) BFMExists(key string, items ...string) ([]bool, error) {
	results := make([]bool, len(items))
	return results, only(c.scope.ViewObject(key, nil, func(f *filter.Bloom) ([]bool, error) { return f.ContainsBatch(results[:0], items), nil }))
}

// BFCard returns how many items a Bloom filter has taken as new.
func (c *commands) BFCard(key string) (int, error) {
	return c.scope.ViewObject(key, nil, func(f *filter.Bloom) (int, error) { return f.Len(), nil })
}

// BFInfo describes a Bloom filter.
type BFInfo struct {
	Options  bloom.Options
	Capacity int64 // of all layers
	Bytes    int
	Layers   int
	Items    int
}

// BFInfo describes a key's Bloom filter.
func (c *commands) BFInfo(key string) (BFInfo, error) {
	return c.scope.ViewObject(key, ErrNotFound, func(f *filter.Bloom) (BFInfo, error) {
		return BFInfo{Options: f.Options(), Capacity: f.Cap(), Bytes: f.Size(), Layers: f.Layers(), Items: f.Len()}, nil
	})
}

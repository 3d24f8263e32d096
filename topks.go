package inred

import (
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/top"
	"github.com/inred-go/inred/sketch/topk"
)

// An Increment is an item of a sketch, and how often to count it.
type Increment struct {
	Item string
	By   int64
}

var _ = types.Increment(Increment{}) // so that slices of the two can be viewed as each other

// TopKReserve creates a sketch that keeps the k most frequent items. The key must
// not exist. For all other TopK calls a missing key is ErrNotFound.
func (c *commands) TopKReserve(key string, k int) error {
	if k < 1 {
		return invalid("k must be positive")
	}
	return top.Reserve(&c.scope, key, top.Defaults(k))
}

// TopKReserveWithOptions is TopKReserve for a sketch of any shape.
func (c *commands) TopKReserveWithOptions(key string, opts topk.Options) error {
	return top.Reserve(&c.scope, key, opts)
}

// TopKAdd counts each item once, and returns for each the item that it expelled
// from the top, if any.
func (c *commands) TopKAdd(key string, items ...string) ([]Maybe[string], error) {
	return c.topKAdd(make([]Maybe[string], len(items)), key, items)
}

// topKAdd lets TopKAdd be inlined, so that a short result is not allocated.
func (c *commands) topKAdd(expelled []Maybe[string], key string, items []string) ([]Maybe[string], error) {
	return maybes(top.Add(&c.scope, view.As[types.Maybe[string]](expelled), key, items))
}

// TopKIncrBy is TopKAdd with a count, from 0 to 100,000, for each item.
func (c *commands) TopKIncrBy(key string, items ...Increment) ([]Maybe[string], error) {
	return maybes(top.IncrBy(&c.scope, make([]types.Maybe[string], len(items)), key, view.As[types.Increment](items)))
}

// TopKQuery reports for each item whether it is in the top.
func (c *commands) TopKQuery(key string, items ...string) ([]bool, error) {
	return top.Query(&c.scope, make([]bool, len(items)), key, items)
}

// TopKCount estimates how often each item was added. Outside the top, an estimate
// is often far too low, or zero.
func (c *commands) TopKCount(key string, items ...string) ([]int64, error) {
	return top.Count(&c.scope, make([]int64, len(items)), key, items)
}

// TopKList returns the top items, the most frequent first.
func (c *commands) TopKList(key string) ([]string, error) {
	items, err := c.TopKListWithCount(key)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.Name
	}
	return names, nil
}

// TopKListWithCount is TopKList with the counts.
func (c *commands) TopKListWithCount(key string) ([]topk.Item, error) {
	return c.scope.ViewObject(key, ErrNotFound, func(t top.Sketch) ([]topk.Item, error) { return t.List(), nil })
}

// TopKInfo returns the shape of a key's sketch.
func (c *commands) TopKInfo(key string) (topk.Options, error) {
	return c.scope.ViewObject(key, ErrNotFound, func(t top.Sketch) (topk.Options, error) { return t.Options(), nil })
}

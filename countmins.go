package inred

import (
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/frequency"
	"github.com/inred-go/inred/sketch/countmin"
)

// CMSInitByDim creates a count-min sketch of depth rows of width counters. The
// key must not exist. For the calls that use a sketch, a missing key is ErrNotFound.
func (c *commands) CMSInitByDim(key string, width, depth int) error {
	if width < 1 || depth < 1 {
		return invalid("width and depth must be positive")
	}
	return frequency.Init(&c.scope, key, countmin.Options{Width: width, Depth: depth})
}

// CMSInitByProb creates a count-min sketch for an error bound, which is errorRate
// times the total of all counts. An estimate exceeds the true count by more than that
// bound with at most the given probability.
func (c *commands) CMSInitByProb(key string, errorRate, probability float64) error {
	return frequency.InitFor(&c.scope, key, errorRate, probability)
}

// CMSIncrBy adds to the counts of items, and returns their new estimates.
func (c *commands) CMSIncrBy(key string, items ...Increment) ([]int64, error) {
	return c.cmsIncrBy(make([]int64, len(items)), key, items)
}

// cmsIncrBy lets CMSIncrBy be inlined, so that a short result is not allocated.
func (c *commands) cmsIncrBy(counts []int64, key string, items []Increment) ([]int64, error) {
	return frequency.IncrBy(&c.scope, counts, key, view.As[types.Increment](items))
}

// CMSQuery estimates how often each item was counted. No estimate is too low.
func (c *commands) CMSQuery(key string, items ...string) ([]int64, error) {
	return frequency.Query(&c.scope, make([]int64, len(items)), key, items)
}

// CMSMerge replaces the counts of dst with the sums of those of the sources, which
// may include dst. All must exist and have one shape. dst keeps its TTL.
func (c *commands) CMSMerge(dst string, sources ...string) error {
	return frequency.Merge(&c.scope, dst, sources, nil)
}

// CMSMergeWithWeight is CMSMerge that multiplies each source by its weight, as
// [countmin.Sum] does. A count that would be negative is ErrOverflow.
func (c *commands) CMSMergeWithWeight(dst string, sources []string, weights []int64) error {
	if len(weights) != len(sources) {
		return invalid("want one weight for each source")
	}
	return frequency.Merge(&c.scope, dst, sources, weights)
}

// CMSInfo describes a count-min sketch.
type CMSInfo struct {
	Width, Depth int
	Count        int64 // the total of all counts
}

// CMSInfo describes a key's sketch.
func (c *commands) CMSInfo(key string) (CMSInfo, error) {
	return c.scope.ViewObject(key, ErrNotFound, func(s frequency.Sketch) (CMSInfo, error) {
		return CMSInfo{s.Options().Width, s.Options().Depth, int64(s.Total())}, nil
	})
}

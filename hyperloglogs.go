package inred

import (
	"github.com/inred-go/inred/internal/types/str"
)

// PFAdd adds elements to a HyperLogLog, and reports whether that created or
// changed it. The sketch is a string with Redis's own bytes. A damaged one
// gives hll.ErrCorrupt.
func (c *commands) PFAdd(key string, elements ...string) (bool, error) {
	return str.PFAdd(&c.scope, key, elements)
}

// PFCount estimates how many distinct elements were added to the keys together,
// with a standard error of 0.81%.
func (c *commands) PFCount(keys ...string) (uint64, error) { return str.PFCount(&c.scope, keys) }

// PFMerge adds the elements of the keys' HyperLogLogs to that of dst.
func (c *commands) PFMerge(dst string, keys ...string) error { return str.PFMerge(&c.scope, dst, keys) }

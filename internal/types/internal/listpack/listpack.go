// Package listpack reads and builds the listpacks of small collections in bulk.
package listpack

import (
	"slices"

	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/ziplist"
)

const (
	// MaxBytes bounds a compact collection whatever the limits say.
	MaxBytes = 1 << 30
	// entryOverhead is the most that an entry takes beyond its text.
	entryOverhead = 10
)

// Of returns a list of strings, or false if one is longer than limit or
// they are too many bytes.
func Of(all []string, limit int) (list ziplist.List, ok bool) {
	values, size := slices.Grow(make([]ziplist.Value, 0, 64), len(all)), 0
	for _, s := range all {
		size += len(s) + entryOverhead
		if len(s) > limit || size > MaxBytes {
			return nocopy.Move(&list), false
		}
		values = append(values, ziplist.String(s))
	}
	list.Append(values...)
	list.Clip()
	return nocopy.Move(&list), true
}

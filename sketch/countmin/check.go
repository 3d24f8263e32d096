package countmin

import (
	"fmt"
	"slices"
)

// check returns the first broken invariant, or nil.
func (t *state) check() error {
	if err := t.Options.check(); err != nil || len(t.counters) != t.Width*t.Depth {
		return fmt.Errorf("invariant 1: %d counters for %+v", len(t.counters), t.Options)
	}
	for row := range slices.Chunk(t.counters, t.Width) {
		left := t.total
		for _, count := range row {
			if count > left {
				return fmt.Errorf("invariant 2: a row sums to more than %d", t.total)
			}
			left -= count
		}
		if left > 0 || t.total > MaxTotal {
			return fmt.Errorf("invariant 2: a row sums to %d, and the total is %d", t.total-left, t.total)
		}
	}
	return nil
}

package skiplist

import (
	"math"
	"math/bits"
)

// unused fills the slots past a block's last entry. No score maps to it.
const unused = math.MaxUint64

// A column is a block's scores or counts, ascending and padded with unused.
type column [64]uint64

// belowPlain counts the values less than v. It reads the last value of each cache
// line at once, so that the misses overlap, and then the one line that matters.
func (c *column) belowPlain(v uint64) int {
	i := 8 * (less(c[7], v) + less(c[15], v) + less(c[23], v) + less(c[31], v) +
		less(c[39], v) + less(c[47], v) + less(c[55], v)) & 56
	return int(i + less(c[i], v) + less(c[i+1], v) + less(c[i+2], v) + less(c[i+3], v) +
		less(c[i+4], v) + less(c[i+5], v) + less(c[i+6], v))
}

func less(a, b uint64) uint64 {
	_, borrow := bits.Sub64(a, b, 0)
	return borrow
}

// insertPlain puts v at i, where it belongs among the first n values.
func (c *column) insertPlain(i, n int, v uint64) {
	copy(c[i+1:], c[i:n])
	c[i] = v
}

// deletePlain removes value i of the first n.
func (c *column) deletePlain(i, n int) { copy(c[i:], c[i+1:n+1]) }

// addPlain adds delta to the values from i up to n.
func (c *column) addPlain(i, n, delta int) {
	values := c[i:n]
	for j := range values {
		values[j] += uint64(delta)
	}
}

func (c *column) pad(from, to int) {
	for i := from; i < to; i++ {
		c[i] = unused
	}
}

package intset

import (
	"math"

	"github.com/inred-go/inred/internal/base/alloc"
)

// Past this size a search mostly waits for memory.
const cachedBytes = 1 << 20

// bit turns a comparison into a number without a branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// search returns how many values are less than v, and whether v is among them.
//
// It has no branch that depends on the data. Each round reads three values at
// once and keeps a quarter, so that cache misses overlap.
func search[T member](values []T, v int64) (int, bool) {
	n := len(values)
	if n == 0 {
		return 0, false
	}
	// If any value is at most v, the last such lies in values[base:base+n].
	base := 0
	if n >= cachedBytes/alloc.Sizeof[T]() {
		base, n = guess(values, v)
	}
	for n >= 4 {
		q := n >> 2
		base += q * (bit(int64(at(values, base+q)) <= v) +
			bit(int64(at(values, base+2*q)) <= v) +
			bit(int64(at(values, base+3*q)) <= v))
		n -= 3 * q
	}
	for ; n > 1; n-- {
		base += bit(int64(at(values, base+1)) <= v)
	}
	last := int64(at(values, base))
	return base + bit(last < v), last == v
}

// guess returns a run of values that holds the last one that is at most v, if
// any is. When values are evenly spread, as hashes and serial numbers are, three
// reads find a short run. Otherwise the run is all of them.
func guess[T member](values []T, v int64) (base, n int) {
	const reach = 16
	n = len(values)
	slope := float64(n-1) / (float64(values[n-1]) - float64(values[0]))
	distance := func(from int, to float64) float64 { return (to - float64(values[from])) * slope }
	if !(math.Abs(distance(0, float64(values[n/3]))-float64(n/3)) < float64(n/128)) {
		return 0, n
	}
	i := 0
	for range 3 {
		i = min(max(i+int(distance(i, float64(v))), reach), n-1-reach)
	}
	if int64(values[i-reach]) <= v && v < int64(values[i+reach]) {
		return i - reach, 2 * reach
	}
	return 0, n
}

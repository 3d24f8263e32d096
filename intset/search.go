package intset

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

package tdigest

import (
	"errors"
	"fmt"
	"math"
)

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// check returns the first broken invariant, or nil.
func (d *Digest) check() error {
	if c := d.Compression(); c < 1 || c > MaxCompression {
		return fmt.Errorf("invariant 1: compression %d", c)
	}
	if cap(d.buffer) > d.bufferLen() {
		return fmt.Errorf("invariant 2: a buffer of %d values", cap(d.buffer))
	}
	for _, v := range d.buffer {
		if !finite(v) {
			return fmt.Errorf("invariant 2: %v is buffered", v)
		}
	}
	var weight int64
	for i, c := range d.centroids {
		if !finite(c.Mean) || (i > 0 && c.Mean < d.centroids[i-1].Mean) {
			return fmt.Errorf("invariant 3: mean %d is %v", i, c.Mean)
		}
		if c.Weight < 1 || c.Weight > MaxLen-weight {
			return fmt.Errorf("invariant 4: weight %d is %d", i, c.Weight)
		}
		weight += c.Weight
	}
	if weight != d.weight {
		return fmt.Errorf("invariant 4: weights add up to %d, not %d", weight, d.weight)
	}
	if n := len(d.centroids); n > 0 && (d.centroids[0].Weight != 1 || d.centroids[n-1].Weight != 1) {
		return errors.New("invariant 5: an end is no single value")
	}
	return nil
}

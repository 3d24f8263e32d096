package bloom

import (
	"fmt"
	"math/bits"
)

// check returns the first broken invariant, or nil.
func (f *Filter) check() error {
	if bits.OnesCount8(f.width) != 1 || f.width > lineWords || f.rounds < 1 || f.rounds > maxRounds {
		return fmt.Errorf("invariant 1: %d blocks of %d words", f.rounds, f.width)
	}
	if n := len(f.words); n == 0 || n%lineWords != 0 || n > maxWords {
		return fmt.Errorf("invariant 2: %d words", n)
	}
	return nil
}

// check returns the first broken invariant, or nil.
func (s *Scalable) check() error {
	o := s.Options()
	if _, err := o.planLayer(0, 0); err != nil {
		return fmt.Errorf("invariant 3: %w", err)
	}
	if len(s.layers) > o.maxLayers() {
		return fmt.Errorf("invariant 3: %d layers", len(s.layers))
	}
	for i, l := range s.layers {
		if err := l.check(); err != nil {
			return fmt.Errorf("layer %d: %w", i, err)
		}
		least := l.capacity
		if i == len(s.layers)-1 {
			least = 0
		}
		if l.capacity < 1 || l.capacity > l.Bits() || l.count < least || l.count > l.capacity {
			return fmt.Errorf("invariant 4: layer %d has %d of %d keys in %d bits", i, l.count, l.capacity, l.Bits())
		}
	}
	return nil
}

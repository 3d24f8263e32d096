package cuckoo

import "fmt"

// check returns the first broken invariant, or nil.
func (f *Filter) check() error {
	o := f.Options()
	if err := o.check(); err != nil {
		return fmt.Errorf("invariant 1: %w", err)
	}
	if n := len(f.layers); n > maxLayers || (o.NonScaling && n > 1) || f.words() > maxWords {
		return fmt.Errorf("invariant 2: %d layers of %d words", n, f.words())
	}
	least := int(o.firstWords())
	for i, l := range f.layers {
		n := len(l.words)
		if n < least || n&(n-1) != 0 || (i == 0 && n != least) {
			return fmt.Errorf("invariant 3: layer %d has %d words", i, n)
		}
		if taken := l.taken(); taken != l.count {
			return fmt.Errorf("invariant 4: layer %d counts %d keys, and has %d", i, l.count, taken)
		}
		least = n
	}
	return nil
}

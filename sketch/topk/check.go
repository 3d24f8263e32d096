package topk

import "fmt"

// check returns the first broken invariant, or nil.
func (t *state) check() error {
	if err := t.Options.check(); err != nil || len(t.buckets) != t.Width*t.Depth {
		return fmt.Errorf("invariant 1: %d buckets for %+v", len(t.buckets), t.Options)
	}
	for i, s := range t.slots {
		if (s.Count > 0) != (i < t.used) || s.Count > MaxCount {
			return fmt.Errorf("invariant 2: slot %d counts %d, with %d in use", i, s.Count, t.used)
		}
		if s.Count > 0 && t.find(s.Name, s.hash) != i {
			return fmt.Errorf("invariant 3: the item of slot %d is found in %d", i, t.find(s.Name, s.hash))
		}
		if t.tree[t.K+i]>>slotBits > s.Count || (i > 0 && t.tree[i] != min(t.tree[2*i], t.tree[2*i+1])) {
			return fmt.Errorf("invariant 4: at slot or node %d", i)
		}
	}
	return nil
}

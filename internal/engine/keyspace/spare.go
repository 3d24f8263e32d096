package keyspace

import (
	"fmt"

	"github.com/inred-go/inred/internal/engine/evict"
)

func (s *Settings) mayEvict() bool {
	return s.Policy != evict.NoEviction && (s.MaxMemory != 0 || s.MaxKeys != 0)
}

// Spare reports whether the keys under a prefix will never be evicted. If that is
// only because the settings evict nothing, Configure refuses any that do from now on.
func (ks *Keyspace) Spare(prefix string) bool {
	if ks.Pinned(prefix) {
		return true
	}
	ks.shards[0].mu.Lock() // keeps Configure out
	defer ks.shards[0].mu.Unlock()
	if ks.config.Load().mayEvict() {
		return false
	}
	ks.spared.CompareAndSwap(nil, &prefix)
	return true
}

// checkSpared refuses settings that break a promise of Spare, also a sibling's.
func (ks *Keyspace) checkSpared(settings *Settings) error {
	all := []*Keyspace{ks}
	if siblings := ks.siblings.Load(); siblings != nil {
		all = *siblings
	}
	for _, each := range all {
		if prefix := each.spared.Load(); prefix != nil && settings.mayEvict() {
			return fmt.Errorf("inred: the keys under %q must not be evicted: pin them, or use the policy noeviction", *prefix)
		}
	}
	return nil
}

package evict

import (
	"fmt"

	"github.com/inred-go/inred/internal/base/alloc"
)

// check returns the first broken invariant, or nil. The caller holds mu.
func (p *Policy) check() error {
	judged := p.judged.Load()
	if arrivals := p.arrivals.Load(); judged > arrivals {
		return fmt.Errorf("invariant 1: %d of %d arrivals judged", judged, arrivals)
	}
	size := alloc.Slice(p.queue.cells)
	if h := p.history.Load(); h != nil {
		for i := range h.chunks {
			if there := h.chunks[i].Load() != nil; there != (i < p.chunks) {
				return fmt.Errorf("invariant 2: chunk %d is there: %t, with %d allocated", i, there, p.chunks)
			}
		}
		if keys := int(p.keys.Load()); !h.suits(keys) {
			return fmt.Errorf("invariant 3: planned for %d keys, counted %d", h.keys, keys)
		}
		size += h.size(p.chunks)
	}
	if size != p.Size() {
		return fmt.Errorf("invariant 4: holds %d bytes, reports %d", size, p.Size())
	}
	return nil
}

package evict

import "sync/atomic"

type adaptive struct {
	arrivals atomic.Uint64
	size     atomic.Int64
}

func (p *Policy) uses(word uint32) int { return int(word & 15) }

func (p *Policy) hit(word uint32) uint32 { return p.current.Load()<<8 | min(word&15+1, 15) }

func (p *Policy) arrive(uint64) uint32 {
	if p.arrivals.Add(1)%64 == 0 {
		p.current.Store((p.current.Load() + 1) & (1<<22 - 1))
	}
	return (p.current.Load() - 1) & (1<<22 - 1) << 8
}

func (p *Policy) choose(spare func(*Word) bool) (*Word, uint64) {
	w := p.lowest(8, spare, func(w *Word) int64 { return int64(w.Load()>>8 + w.Load()&15*16) })
	if w == nil {
		return nil, 0
	}
	return w, p.space.Hash(w)
}

// Size returns the heap that the policy holds beyond its own struct.
func (p *Policy) Size() int { return int(p.size.Load()) }

// Fit shrinks the policy's state to suit the number of resident keys.
func (p *Policy) Fit() {}

package evict

const (
	// The window is counted in fractions of a key, so that it can move slowly
	// in a small store.
	windowUnit = 256

	// reach is the ticks of its clock for which a ghost can move the window.
	// A load that needs a window longer by more epochs than this goes unnoticed.
	reach = 4
)

// A cause says which way the window should move if an evicted key is missed.
type cause uint8

const (
	young cause = iota // a longer window would have kept it
	old                // a shorter one would have left room for it
)

// clock ticks once for each epoch's worth of evictions with this cause.
func (p *Policy) clock(c cause) uint32 { return uint32(p.clocks[c].Load() >> 32) }

// Miss records a read of a key that is not there. Such a key may never be
// written again, so its ghost cannot wait for Insert to move the window.
func (p *Policy) Miss(hash uint64) {
	switch h := p.history.Load(); {
	case h == nil:
	case h.watches(hash):
		at, ok := h.find(hash)
		if ok && p.learn(h, at.ghost(), p.current.Load()) {
			h.replace(at, at.ghost().silenced(p.clock(at.ghost().cause())))
		}
	default:
		h.prefetchGhosts(hash) // an Insert is likely
	}
}

// learn moves the window for a ghost that is wanted again, and reports whether
// it was recent enough. Both causes are watched over equally many evictions, so
// their misses compare what more room would earn on either side.
func (p *Policy) learn(h *history, g ghost, epoch uint32) bool {
	ticks := g.ticks(p.clock(g.cause()))
	if ticks > reach || (g.cause() == young && looping(g.score(epoch), ticks)) {
		return false
	}
	step := min(3*windowUnit, p.keys.Load()*windowUnit/64) * int64(h.stride)
	if ticks > 1 { // this hit would have cost more room
		step /= 2 * int64(ticks)
	}
	if g.cause() == old {
		step = -step
	}
	p.setWindow(p.window.Load() + step)
	return true
}

// looping reports whether a young ghost may come from a loop, which no window
// could hold. Its clock may have wrapped, but its score gives that away. After
// the first tick, only a key that was used once, within the turn, is trusted.
func looping(score, ticks int) bool {
	return score <= -clockMask || (ticks > 1 && (score > 0 || score <= -epochsPerTurn*3/4))
}

func (p *Policy) setWindow(window int64) {
	all := p.keys.Load() * windowUnit
	p.window.Store(max(min(window, all), all/100, windowUnit))
}

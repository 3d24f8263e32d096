package evict

import "math/rand/v2"

const (
	// Redis looks at five keys and remembers the best in a pool. A pool would
	// keep dead entries alive, so look at more.
	redisSamples = 16

	lruMark = 1 << 31
	lruTick = 4 // milliseconds; the clock wraps after 99 days

	lfuMark      = 1 << 30
	lfuTick      = 60_000 // milliseconds for the counter to lose one
	lfuInitial   = 5
	lfuLogFactor = 10
	lfuMax       = 255
)

func lruWord(now int64) uint32 { return lruMark | uint32(now/lruTick) }

// idle counts a word of another policy as unused since this one took over.
func (p *Policy) idle(word uint32, now int64) int64 {
	if word&lruMark == 0 {
		return max(now-p.born, 0)
	}
	// A hit may have read the clock after the caller did, or the clock may
	// have been set back. The last day of the range stands for that future.
	const future = 86_400_000 / lruTick
	ticks := (lruWord(now) - word + future) &^ lruMark
	return max(int64(ticks)-future, 0) * lruTick
}

// Idle returns the milliseconds since the last hit, which only the LRU
// policies keep.
func (p *Policy) Idle(w *Word) (ms int64, ok bool) {
	if !p.kind.LRU() {
		return 0, false
	}
	return p.idle(w.Load(), p.space.Now()), true
}

// SetIdle backdates the last hit, by 90 days at most. It does nothing unless
// the policy is an LRU one.
func (p *Policy) SetIdle(w *Word, ms int64) {
	if p.kind.LRU() {
		w.Store(lruWord(p.space.Now() - min(max(ms, 0), 90*86_400_000)))
	}
}

func lfuWord(counter int, now int64) uint32 {
	return lfuMark | uint32(uint16(now/lfuTick))<<8 | uint32(counter)
}

// lfuCounter returns the counter less one for each minute since the last hit.
func lfuCounter(word uint32, now int64) int {
	if word&(lruMark|lfuMark) != lfuMark {
		return lfuInitial
	}
	// As in idle, the last day of the range is the future.
	const future = 24 * 60
	minutes := int(uint16(now/lfuTick)-uint16(word>>8)+future) - future
	return max(int(word&lfuMax)-max(minutes, 0), 0)
}

// lfuHit raises the counter with a chance that falls as the counter grows.
func lfuHit(word uint32, now int64) uint32 {
	counter := lfuCounter(word, now)
	if counter < lfuMax && rand.IntN(max(counter-lfuInitial, 0)*lfuLogFactor+1) == 0 {
		counter++
	}
	return lfuWord(counter, now)
}

// Frequency returns Redis's logarithmic counter under the LFU policies, and otherwise 0.
func (p *Policy) Frequency(w *Word) int {
	if !p.kind.LFU() {
		return 0
	}
	return lfuCounter(w.Load(), p.space.Now())
}

// SetFrequency sets the counter, clamped to 0 to 255. It does nothing unless
// the policy is an LFU one.
func (p *Policy) SetFrequency(w *Word, n int) {
	if p.kind.LFU() {
		w.Store(lfuWord(min(max(n, 0), lfuMax), p.space.Now()))
	}
}

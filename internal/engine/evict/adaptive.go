package evict

import (
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/base/publish"
)

const (
	samplesPerVictim = 8
	retryOdds        = 4

	// Among fewer keys a sample sees nearly all, and a history would cost more
	// than the keys.
	minHistoryKeys = 16

	arrivalsPerChunk = 8

	// Fewer keys stay in the processor's cache anyway.
	minPrefetchKeys = 4096

	// Shorter epochs would make a small store forget a key's uses too soon.
	minEpoch = 6

	// sheltered lifts a rank above every score.
	sheltered = 1 << 30
)

type cacheLine [64]byte

// adaptive is the state of the default policy.
type adaptive struct {
	history atomic.Pointer[history] // nil until the first eviction
	size    atomic.Int64
	keys    atomic.Int64  // resident when last counted
	perKey  atomic.Uint64 // the part of an epoch that one key makes, in 1/2^32
	due     atomic.Uint64 // the arrival that next calls maintain

	large      atomic.Int64 // an entry of more bytes than this is large
	epochBytes atomic.Int64 // the growth of large entries that makes an epoch

	// Hits read the lines above; every miss writes this one.
	_        cacheLine
	arrivals atomic.Uint64
	judged   atomic.Uint64    // arrivals that have left the window
	window   atomic.Int64     // in windowUnits
	weakest  atomic.Uint32    // the word that the last sample found
	clocks   [2]atomic.Uint64 // evictions by cause, in steps of perKey
	grown    atomic.Int64     // bytes of large entries, towards the next epoch
	_        cacheLine

	mu        sync.Mutex // guards the rest, and changes to the first group
	nextEpoch uint64     // the arrival that ends this epoch
	chunks    int        // allocated so far
	queue     largeQueue
}

// arrive returns the word for a new key.
func (p *Policy) arrive(hash uint64) uint32 {
	n := p.arrivals.Add(1)
	if n >= p.due.Load() {
		p.maintain(n)
	}
	epoch, h := p.current.Load(), p.history.Load()
	if h == nil {
		return epoch << 8
	}
	h.store(h.slot(n-1), hash)
	g, ok := h.revive(hash)
	if !ok {
		return epoch << 8
	}
	if h.watches(hash) {
		p.learn(h, g, epoch)
	}
	return used(g.score(epoch), epoch)
}

// choose returns the default policy's victim.
func (p *Policy) choose(spare func(*Word) bool) (w *Word, hash uint64) {
	h := p.history.Load()
	if h == nil {
		h = p.begin()
	}
	epoch, window, perKey := p.current.Load(), uint64(p.window.Load()/windowUnit), p.perKey.Load()
	shelter := int(window * perKey >> 32)
	if wait := min(shelter, maxLargeShelter); p.queue.due(epoch, wait) {
		w, hash = p.largeVictim(epoch, wait, spare)
		if w != nil {
			if h != nil { // the window had no part in this
				h.bury(hash, newGhost(score(w.Load(), epoch), epoch, old, 0).silenced(p.clock(old)))
			}
			return w, hash
		}
	}
	if h != nil && window < uint64(h.ring) {
		w, hash = p.candidate(h, window, spare)
	}
	if w == nil || p.contends(w.Load(), epoch, shelter) {
		rival := p.lowest(samplesPerVictim, spare, func(w *Word) int64 { return rank(w.Load(), epoch, shelter) })
		if rival != nil {
			word := rival.Load()
			p.weakest.Store(word)
			if w == nil || claim(w.Load(), epoch) > rank(word, epoch, shelter) {
				w, hash = rival, p.space.Hash(rival)
			}
		}
	}
	if w != nil && h != nil {
		word, c := w.Load(), young
		if age(word, epoch) > shelter+2 {
			c = old
		}
		clock := p.clocks[c].Load() + perKey // a step lost in a race does no harm
		publish.Uint64(&p.clocks[c], clock)
		h.bury(hash, newGhost(score(word, epoch), epoch, c, uint32(clock>>32)))
	}
	return w, hash
}

// contends reports whether a candidate is worth a sample. One that was used
// only once is not, and one that would have lost the last contest seldom is.
func (p *Policy) contends(word, epoch uint32, shelter int) bool {
	if credit(word) == 0 {
		return false
	}
	return claim(word, epoch) > rank(p.weakest.Load(), epoch, shelter) || rand.Uint32()%retryOdds == 0
}

// rank orders entries by score, but puts those used within the window above
// all others, in LRU order.
func rank(word, epoch uint32, shelter int) int64 {
	age := age(word, epoch)
	if age <= shelter {
		return int64(sheltered - age)
	}
	return int64(credit(word) - age)
}

// claim is a candidate's score without its last use. Every candidate was used
// just now, so counting that would let a loop flush the store.
func claim(word, epoch uint32) int64 { return int64(int(earlier[credit(word)]) - age(word, epoch)) }

// candidate returns the next entry to leave the window, or nil if the window
// has room.
func (p *Policy) candidate(h *history, window uint64, spare func(*Word) bool) (*Word, uint64) {
	for range maxBuckets {
		judged, arrivals := p.judged.Load(), p.arrivals.Load()
		if arrivals-judged <= window {
			break
		}
		next := arrivals - min(arrivals-judged, uint64(h.ring))
		if !p.judged.CompareAndSwap(judged, next+1) {
			continue
		}
		hash := h.load(h.slot(next))
		if next%LookAhead == 0 && h.keys >= minPrefetchKeys {
			p.lookAhead(h, next)
		}
		if w := p.space.Find(hash); w != nil && (spare == nil || !spare(w)) {
			return w, hash
		}
	}
	return nil, 0
}

// lookAhead loads what the next candidates will need, so that they wait for
// memory once and not in turn.
func (p *Policy) lookAhead(h *history, candidate uint64) {
	var hashes [LookAhead]uint64
	for i := range hashes {
		hashes[i] = h.load(h.slot(candidate + uint64(i)))
	}
	for _, hash := range hashes {
		h.prefetchGhosts(hash)
	}
	p.space.Prefetch(hashes)
}

// begin starts the history, if there are keys enough.
func (p *Policy) begin() *history {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fit(true)
	return p.history.Load()
}

// maintain runs on the arrivals that end an epoch or earn a chunk.
func (p *Policy) maintain(arrival uint64) {
	if !p.mu.TryLock() {
		return
	}
	defer p.mu.Unlock()
	if arrival >= p.nextEpoch {
		p.tick()
		p.nextEpoch = math.MaxUint64
	}
	p.fit(false)
}

// tick ends an epoch. It needs mu.
func (p *Policy) tick() {
	p.current.Store((p.current.Load() + 1) & epochMask)
	// A loop longer than the ghosts remember gives no sign that the window
	// is too long, so it shrinks by a tenth each turn.
	window, turn := p.window.Load(), max(p.keys.Load()*int64(p.perKey.Load())>>32, 1)
	p.window.Store(window - window/(10*turn))
	// Keys that came while there was room need not be judged. Half of them
	// are, because large and small values take turns to need room.
	judged := p.judged.Load()
	if waiting := int64(p.arrivals.Load()-judged) - window/windowUnit; waiting > 1 {
		p.judged.CompareAndSwap(judged, judged+uint64(waiting/2))
	}
}

// Fit shrinks the policy's state to suit the number of resident keys.
func (p *Policy) Fit() {
	if p.kind == Default {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.fit(false)
	}
}

// fit derives all that depends on the number of keys, and adds one chunk to a
// history that lacks some.
func (p *Policy) fit(begin bool) {
	keys, arrivals := p.space.Len(), p.arrivals.Load()
	epochLen := uint64(max(keys/epochsPerTurn, min(keys/5, minEpoch), 1))
	p.keys.Store(int64(keys))
	p.perKey.Store(1 << 32 / epochLen)
	p.setWindow(p.window.Load())
	p.nextEpoch = min(p.nextEpoch, arrivals+epochLen)

	p.fitLarge(keys)

	h, due := p.history.Load(), p.nextEpoch
	switch {
	case keys < minHistoryKeys:
		h, p.chunks = nil, 0
	case h == nil && begin, h != nil && !h.suits(keys):
		// What the old chunks say is void, but reusing them keeps Size steady.
		was := h
		h = newHistory(keys, arrivals)
		p.chunks = min(p.chunks, len(h.chunks))
		for i := range p.chunks {
			h.chunks[i].Store(was.chunks[i].Load())
		}
		p.judged.Store(arrivals)
	}
	if h != nil && p.chunks < len(h.chunks) {
		h.chunks[p.chunks].Store(new(chunk))
		p.chunks++
		due = min(due, arrivals+arrivalsPerChunk)
	}
	p.history.Store(h)
	p.account()
	p.due.Store(due)
	if invariants.Enabled {
		invariants.Must(p.check())
	}
}

// account needs mu.
func (p *Policy) account() {
	size := alloc.Slice(p.queue.cells)
	if h := p.history.Load(); h != nil {
		size += h.size(p.chunks)
	}
	p.size.Store(int64(size))
}

// Size returns the heap that the policy holds beyond its own struct.
func (p *Policy) Size() int { return int(p.size.Load()) }

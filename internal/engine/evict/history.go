package evict

import (
	"math"
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/prefetch"
	"github.com/inred-go/inred/internal/base/publish"
)

const (
	chunkCells = 64

	// A small store has more ghosts for each key, in two chunks.
	minBuckets = 112
)

type chunk [chunkCells]atomic.Uint64

// history is what the default policy keeps outside the entries: a ring of the
// hashes that arrived last, then buckets of ghosts. It is only ever a hint, so
// racing writers may overwrite each other. Its chunks come one at a time, lest
// a single write evict many keys to pay for them.
type history struct {
	chunks  []atomic.Pointer[chunk]
	keys    int    // the resident keys that it was planned for
	start   uint64 // the arrival in the ring's first cell
	inverse uint64 // 2^64 / ring, rounded up
	ring    uint32 // cells
	buckets uint32
	stride  uint32 // one key in so many moves the window; a power of two
}

// newHistory plans for this many keys, at 5.5 bytes each.
func newHistory(keys int, start uint64) *history {
	ring, buckets := keys/8+2, max(keys/2+keys/16, min(3*keys, minBuckets))
	return &history{
		chunks:  make([]atomic.Pointer[chunk], (ring+buckets+chunkCells-1)/chunkCells),
		keys:    keys,
		start:   start,
		stride:  1 << min(bits.Len(uint(keys/minPrefetchKeys)), 4),
		inverse: math.MaxUint64/uint64(ring) + 1,
		ring:    uint32(ring),
		buckets: uint32(buckets),
	}
}

// suits reports whether the plan is still good for this many keys.
func (h *history) suits(keys int) bool { return keys >= h.keys-h.keys/9 && keys <= h.keys+h.keys/3 }

// size returns the heap held when this many chunks are there.
func (h *history) size(chunks int) int {
	return alloc.Of[history]() + alloc.Slice(h.chunks) + chunks*alloc.Sizeof[chunk]()
}

func (h *history) load(i uint32) uint64 {
	if c := h.chunks[i/chunkCells].Load(); c != nil {
		return c[i%chunkCells].Load()
	}
	return 0
}

func (h *history) store(i uint32, v uint64) {
	if c := h.chunks[i/chunkCells].Load(); c != nil {
		publish.Uint64(&c[i%chunkCells], v)
	}
}

func (h *history) prefetchGhosts(hash uint64) {
	i, _ := h.place(hash)
	if c := h.chunks[i/chunkCells].Load(); c != nil {
		prefetch.Line(unsafe.Pointer(&c[i%chunkCells]))
	}
}

// slot returns the ring's cell for an arrival: its remainder by the ring's
// length, found without a division (Lemire, Kaser and Kurz).
func (h *history) slot(arrival uint64) uint32 {
	cell, _ := bits.Mul64(h.inverse*uint64(uint32(arrival-h.start)), uint64(h.ring))
	return uint32(cell)
}

// A ghost is what is left of an evicted key. A bucket holds three, the newest
// in the low bits.
//
//	20     14 | 13    9 | 8   | 7         0
//	score / 4   clock     old   fingerprint, never zero
type ghost uint32

const (
	ghostBits = 21
	ghostMask = 1<<ghostBits - 1
	clockMask = 31

	// A ghost keeps its score modulo 512 epochs. These bounds leave it 14 turns
	// before the score wraps.
	minGhostScore = -8 * epochsPerTurn
	maxGhostScore = 10 * epochsPerTurn
)

func newGhost(score int, epoch uint32, c cause, clock uint32) ghost {
	at := epoch + uint32(min(max(score, minGhostScore), maxGhostScore))
	return ghost(at>>2&127<<14 | clock&clockMask<<9 | uint32(c)<<8)
}

func (g ghost) score(epoch uint32) int {
	return maxGhostScore - int((epoch+maxGhostScore-uint32(g)>>14<<2)&511)
}

func (g ghost) cause() cause { return cause(g >> 8 & 1) }

// ticks returns how often the clock of g's cause has ticked since its eviction.
func (g ghost) ticks(clock uint32) int { return int((clock - uint32(g)>>9) & clockMask) }

// silenced returns g with a time of eviction too long ago to move the window.
func (g ghost) silenced(clock uint32) ghost {
	return g&^(clockMask<<9) | ghost((clock-reach-1)&clockMask<<9)
}

// watches reports whether a key is among those whose ghosts move the window.
// A large store watches few, so that most misses need not wait for memory.
func (h *history) watches(hash uint64) bool { return uint32(hash>>20)&(h.stride-1) == 0 }

// place mixes the hash again, so that it does not matter which of its bits
// the keyspace has used up.
func (h *history) place(hash uint64) (cell uint32, fingerprint uint64) {
	hash *= 0x9e3779b97f4a7c15
	return h.ring + uint32(hash>>32*uint64(h.buckets)>>32), max(hash>>24&255, 1)
}

// bury adds a ghost. In a full bucket it pushes out either of the older two,
// so that some ghosts last long enough to reveal a long loop.
func (h *history) bury(hash uint64, g ghost) {
	cell, fingerprint := h.place(hash)
	const last = ghostMask << (2 * ghostBits)
	bucket := h.load(cell)
	// The coin is tossed without a branch, which could not be predicted.
	oldest, keep := bucket&last, (hash>>40^bucket)&1
	if oldest*keep == 0 {
		oldest = bucket << ghostBits & last
	}
	h.store(cell, oldest|bucket&ghostMask<<ghostBits|uint64(g)|fingerprint)
}

// A grave is where a ghost lies.
type grave struct {
	bucket uint64
	cell   uint32
	shift  int
}

func (at grave) ghost() ghost { return ghost(at.bucket >> at.shift & ghostMask) }

// find looks for the ghost of a hash. About one stranger in a hundred gets
// someone else's.
func (h *history) find(hash uint64) (grave, bool) {
	cell, fingerprint := h.place(hash)
	bucket := h.load(cell)
	const each = 1 | 1<<ghostBits | 1<<(2*ghostBits)
	// A fingerprint that differs carries into the bit above it.
	same := ^((bucket^fingerprint*each)&(255*each) + 255*each) & (256 * each)
	return grave{bucket, cell, bits.TrailingZeros64(same) - 8}, same != 0
}

func (h *history) replace(at grave, g ghost) {
	h.store(at.cell, at.bucket&^(ghostMask<<at.shift)|uint64(g)<<at.shift)
}

// revive removes and returns the ghost of a hash.
func (h *history) revive(hash uint64) (ghost, bool) {
	at, ok := h.find(hash)
	if !ok {
		return 0, false
	}
	newer := uint64(1)<<at.shift - 1
	h.store(at.cell, at.bucket&newer|at.bucket>>ghostBits&^newer)
	return at.ghost(), true
}

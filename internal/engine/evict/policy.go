package evict

import (
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/publish"
)

// Word is the policy's state in an entry.
type Word struct{ atomic.Uint32 }

// LookAhead is how many candidates for eviction are loaded from memory together.
const LookAhead = 16

// Space is what a policy sees of the keyspace. Every method is safe for
// concurrent use and waits for no lock.
type Space interface {
	// Len returns the number of evictable keys.
	Len() int
	// Bytes returns about what they take, or 0 if keys are scarcer than bytes.
	Bytes() int64
	// Size returns the bytes that an entry takes, or 0 if it cannot tell now.
	Size(w *Word) int
	// Find returns the evictable entry with this hash, or nil.
	Find(hash uint64) *Word
	// Sample appends the evictable entries of one random bucket.
	Sample(dst []*Word) []*Word
	// Hash returns the hash of an entry's key.
	Hash(w *Word) uint64
	// Deadline returns an entry's deadline in Unix milliseconds, or 0.
	Deadline(w *Word) int64
	// Now returns the time in Unix milliseconds.
	Now() int64
	// Prefetch loads the buckets and entries of several hashes at once.
	Prefetch(hashes [LookAhead]uint64)
}

// Policy ranks the entries of one Space. It is safe for concurrent use.
type Policy struct {
	// A word that has this above its low byte learns nothing from a hit.
	current atomic.Uint32
	kind    Kind
	space   Space
	born    int64 // Unix milliseconds; Redis's policies only
	adaptive
}

// New returns a policy that knows nothing about the space's entries yet.
func New(kind Kind, space Space) *Policy {
	if kind == Adaptive {
		kind = Default
	}
	p := &Policy{kind: kind, space: space}
	p.large.Store(math.MaxInt64)
	if kind.LRU() || kind.LFU() {
		p.current.Store(math.MaxUint32)
		p.born = space.Now()
	}
	return p
}

// Touch records a hit.
func (p *Policy) Touch(w *Word) {
	if p.Stale(w) {
		p.touch(w)
	}
}

// Stale reports whether Touch has anything to do.
func (p *Policy) Stale(w *Word) bool { return w.Load()>>8 != p.current.Load() }

// touch may lose one of two hits that race, which no ranking notices.
func (p *Policy) touch(w *Word) {
	old := w.Load()
	var word uint32
	switch {
	case p.kind == Default:
		epoch := p.current.Load()
		word = used(score(old, epoch), epoch)
	case p.kind.LRU():
		word = lruWord(p.space.Now())
	case p.kind.LFU():
		word = lfuHit(old, p.space.Now())
	}
	if word != old {
		publish.Uint32(&w.Uint32, word) // a barrier would keep the next read from starting
	}
}

// Insert records a new key, before other goroutines can see its entry.
func (p *Policy) Insert(w *Word, hash uint64) {
	switch {
	case p.kind == Default:
		publish.Uint32(&w.Uint32, p.arrive(hash))
	case p.kind.LRU():
		w.Store(lruWord(p.space.Now()))
	case p.kind.LFU():
		w.Store(lfuWord(lfuInitial, p.space.Now()))
	}
}

// Victim returns the entry to evict and its hash, never one that spare (which
// may be nil) accepts. It returns nil if a bounded search found none.
func (p *Policy) Victim(spare func(*Word) bool) (w *Word, hash uint64) {
	switch {
	case p.kind == Default:
		return p.choose(spare)
	case p.kind.LRU():
		now := p.space.Now()
		w = p.lowest(redisSamples, spare, func(w *Word) int64 { return -p.idle(w.Load(), now) })
	case p.kind.LFU():
		now := p.space.Now()
		w = p.lowest(redisSamples, spare, func(w *Word) int64 { return int64(lfuCounter(w.Load(), now)) })
	case p.kind == VolatileTTL:
		w = p.lowest(redisSamples, spare, p.space.Deadline)
	case p.kind != NoEviction:
		w = p.lowest(1, spare, func(*Word) int64 { return rand.Int64() })
	}
	if w == nil {
		return nil, 0
	}
	return w, p.space.Hash(w)
}

// maxBuckets bounds the search of a space in which few entries are evictable.
const maxBuckets = 64

// samples holds buffers, which would escape through Space.Sample.
var samples = sync.Pool{New: func() any { return new([64]*Word) }}

// lowest returns the entry of lowest rank among n or a few more random ones.
func (p *Policy) lowest(n int, spare func(*Word) bool, rank func(*Word) int64) (best *Word) {
	buf := samples.Get().(*[64]*Word)
	least := int64(math.MaxInt64)
	for buckets := 0; best == nil && buckets < maxBuckets; {
		// Gather first, so that the cache misses on the entries overlap.
		found := buf[:0]
		for ; len(found) < n && buckets < maxBuckets; buckets++ {
			found = p.space.Sample(found)
		}
		for _, w := range found {
			if r := rank(w); (r < least || best == nil) && (spare == nil || !spare(w)) {
				best, least = w, r
			}
		}
		clear(buf[:min(len(found), len(buf))])
	}
	samples.Put(buf)
	return best
}

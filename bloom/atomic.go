package bloom

import (
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
)

// AddAtomic is [Filter.Add] for many goroutines at once, without a lock. It may
// run alongside the other Atomic methods only.
//
// Of all the calls with one key, at most one reports it as new. None does if
// the key is a false positive, which includes the case that another key sets
// its last missing bit during the call.
func (f *Filter) AddAtomic(key []byte) bool { return f.addAtomic(xxhash.Sum64(key)) }

// AddStringAtomic is [Filter.AddAtomic] for a string.
func (f *Filter) AddStringAtomic(key string) bool { return f.addAtomic(xxhash.Sum64String(key)) }

// ContainsAtomic is [Filter.Contains] for use alongside [Filter.AddAtomic].
func (f *Filter) ContainsAtomic(key []byte) bool { return f.containsAtomic(xxhash.Sum64(key)) }

// ContainsStringAtomic is [Filter.ContainsAtomic] for a string.
func (f *Filter) ContainsStringAtomic(key string) bool {
	return f.containsAtomic(xxhash.Sum64String(key))
}

// addAtomic looks for missing bits from first to last, but sets the first one
// that it found after all the others, and the call that flips that bit wins. A
// rival either misses the same bit and loses the flip, or sees it set and then
// finds nothing missing.
func (f *Filter) addAtomic(h uint64) bool {
	f.mustHaveRoom()
	var decider *uint64
	var deciding uint64
	for range f.rounds {
		block, picks := f.block(h), stir(h)
		h = stir(picks)
		for i := range block {
			word, b := &block[i], bit(picks)
			picks >>= 8
			switch {
			case atomic.LoadUint64(word)&b != 0:
			case decider == nil:
				decider, deciding = word, b
			case word != decider || b != deciding: // two rounds can pick the same bit
				atomic.OrUint64(word, b)
			}
		}
	}
	return decider != nil && atomic.OrUint64(decider, deciding)&deciding == 0
}

func (f *Filter) containsAtomic(h uint64) bool {
	all := uint64(min(f.rounds, 1))
	for range f.rounds {
		block, picks := f.block(h), stir(h)
		h = stir(picks)
		for i := range block {
			all &= atomic.LoadUint64(&block[i]) >> (picks & 63)
			picks >>= 8
		}
	}
	return all != 0
}

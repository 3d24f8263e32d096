package dict

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"reflect"
)

// A hasher hashes a Dict's keys with a random seed.
type hasher[K comparable] struct {
	seed         maphash.Seed
	salt, factor uint64
	integer      bool // keys go through mix, which needs no call
}

// init draws the seed once, so that a cursor outlives Clear.
func (h *hasher[K]) init() {
	if h.seed == (maphash.Seed{}) {
		kind := reflect.TypeFor[K]().Kind()
		h.seed, h.salt, h.factor = maphash.MakeSeed(), rand.Uint64(), rand.Uint64()|1
		h.integer = reflect.Int <= kind && kind <= reflect.Uintptr
	}
}

func (h *hasher[K]) hash(key K) uint64 {
	if h.integer {
		return h.mix(word(key))
	}
	return h.general(key)
}

func (h *hasher[K]) general(key K) uint64 { return maphash.Comparable(h.seed, key) }

// mix is two rounds of the folded multiplication that wyhash made known.
func (h *hasher[K]) mix(x uint64) uint64 {
	hi, lo := bits.Mul64(x^h.salt, h.factor)
	hi, lo = bits.Mul64(hi^lo, 0x9e3779b97f4a7c15)
	return hi ^ lo
}

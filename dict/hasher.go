package dict

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"reflect"

	"github.com/inred-go/inred/internal/view"
)

// A hasher hashes a Dict's keys with a random seed. The calls on the way to
// maphash cost more than hashing an integer or a short string, so those get
// the folded multiplications of wyhash, as in Go's runtime without AES.
type hasher[K comparable] struct {
	seed         maphash.Seed
	salt, factor uint64
	kind         keyKind
}

type keyKind uint8

const (
	otherKeys keyKind = iota + 1
	integerKeys
	stringKeys
)

const (
	maxShortKey = 48
	golden      = 0x9e3779b97f4a7c15
)

// init draws the seed once, so that a cursor outlives Clear.
func (h *hasher[K]) init() {
	if h.kind != 0 {
		return
	}
	*h = hasher[K]{maphash.MakeSeed(), rand.Uint64(), rand.Uint64() | 1, otherKeys}
	switch kind := reflect.TypeFor[K]().Kind(); {
	case kind == reflect.String:
		h.kind = stringKeys
	case reflect.Int <= kind && kind <= reflect.Uintptr:
		h.kind = integerKeys
	}
}

func (h *hasher[K]) hash(key K) uint64 {
	switch h.kind {
	case integerKeys:
		return h.mix(word(key))
	case otherKeys:
		return maphash.Comparable(h.seed, key)
	}
	le, s := binary.LittleEndian, view.Bytes(text(key))
	state := h.factor
	var a, b uint64
	switch n := len(s); {
	case n > maxShortKey:
		return maphash.Bytes(h.seed, s)
	case n > 16:
		for rest := s; len(rest) > 16; rest = rest[16:] {
			state = fold(le.Uint64(rest)^h.salt, le.Uint64(rest[8:])^state)
		}
		a, b = le.Uint64(s[n-16:]), le.Uint64(s[n-8:])
	case n >= 8:
		a, b = le.Uint64(s), le.Uint64(s[n-8:])
	case n >= 4:
		a, b = uint64(le.Uint32(s)), uint64(le.Uint32(s[n-4:]))
	case n > 0:
		a = uint64(s[0]) | uint64(s[n/2])<<8 | uint64(s[n-1])<<16
	}
	return fold(fold(a^h.salt, b^state)^uint64(len(s)), golden)
}

func (h *hasher[K]) mix(x uint64) uint64 { return fold(fold(x^h.salt, h.factor), golden) }

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

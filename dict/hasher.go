package dict

import (
	"reflect"

	"github.com/inred-go/inred/internal/base/hashing"
)

// A hasher hashes a Dict's keys with a random seed.
type hasher[K comparable] struct {
	seed hashing.Seed
	kind keyKind
}

type keyKind uint8

const (
	otherKeys keyKind = iota + 1
	integerKeys
	stringKeys
)

// init draws the seed once, so that a cursor outlives Clear.
func (h *hasher[K]) init() {
	if h.kind != 0 {
		return
	}
	*h = hasher[K]{hashing.NewSeed(), otherKeys}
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
		return h.seed.Word(word(key))
	case stringKeys:
		return h.seed.String(text(key))
	}
	return hashing.Comparable(&h.seed, key)
}

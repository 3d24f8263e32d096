// Package hashing hashes keys that come from outsiders, under a random seed.
//
// The calls on the way to hash/maphash cost more than hashing an integer or a
// short string, so those get the folded multiplications of wyhash, as in Go's
// runtime on processors without AES. Longer strings go to maphash.
package hashing

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"

	"github.com/inred-go/inred/internal/base/view"
)

const (
	maxShort = 48
	golden   = 0x9e3779b97f4a7c15
)

// A Seed picks one of many hash functions. Make one with NewSeed.
type Seed struct {
	salt, factor uint64
	long         maphash.Seed
}

// NewSeed returns a random seed.
func NewSeed() Seed { return Seed{rand.Uint64(), rand.Uint64() | 1, maphash.MakeSeed()} }

// Fixed returns a seed that hashes integers the same in every run, for tests.
// Zero makes them all collide.
func Fixed(factor uint64) Seed { return Seed{1, factor, maphash.MakeSeed()} }

// String hashes a string.
func (seed *Seed) String(key string) uint64 {
	le, s := binary.LittleEndian, view.Bytes(key)
	state := seed.factor
	var a, b uint64
	switch n := len(s); {
	case n >= 8 && n <= 16:
		a, b = view.Ends(key)
	case n > maxShort:
		return maphash.Bytes(seed.long, s)
	case n > 16:
		for rest := s; len(rest) > 16; rest = rest[16:] {
			state = fold(le.Uint64(rest)^seed.salt, le.Uint64(rest[8:])^state)
		}
		a, b = le.Uint64(s[n-16:]), le.Uint64(s[n-8:])
	case n >= 4:
		a, b = uint64(le.Uint32(s)), uint64(le.Uint32(s[n-4:]))
	case n > 0:
		a = uint64(s[0]) | uint64(s[n/2])<<8 | uint64(s[n-1])<<16
	}
	return mix(a^seed.salt, b^state, len(s))
}

// Ends is String for a key of n bytes, from 8 to 16, given by its view.Ends. It
// is small enough to inline.
func (seed *Seed) Ends(a, b uint64, n int) uint64 { return mix(a^seed.salt, b^seed.factor, n) }

// Halves is String for a key of n bytes, from 17 to 32, given by its first 16
// bytes and its last 16.
func (seed *Seed) Halves(a, b, c, d uint64, n int) uint64 {
	return mix(c^seed.salt, d^fold(a^seed.salt, b^seed.factor), n)
}

// Thirds is String for a key of n bytes, from 33 to 48, given by its first 32
// bytes and its last 16.
func (seed *Seed) Thirds(a, b, c, d, y, z uint64, n int) uint64 {
	return mix(y^seed.salt, z^fold(c^seed.salt, d^fold(a^seed.salt, b^seed.factor)), n)
}

func mix(a, b uint64, n int) uint64 { return fold(fold(a, b)^uint64(n), golden) }

// Word hashes an integer.
func (seed *Seed) Word(x uint64) uint64 { return fold(fold(x^seed.salt, seed.factor), golden) }

// Comparable hashes a key of any other type.
func Comparable[K comparable](seed *Seed, key K) uint64 { return maphash.Comparable(seed.long, key) }

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

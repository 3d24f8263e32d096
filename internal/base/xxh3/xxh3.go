// Package xxh3 computes the 64-bit XXH3 hash with no seed, as the xxHash
// specification defines it. DIGEST must give Redis's value, cuckoo filters store
// bits of it, and the core takes no library for those.
package xxh3

import (
	"encoding/binary"
	"math/bits"

	"github.com/inred-go/inred/internal/base/view"
)

const (
	prime32a, prime32b, prime32c = 0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D
	prime64a, prime64b, prime64c = 0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9
	prime64d, prime64e           = 0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5
	primeMix                     = 0x9FB21C651E98DF25

	secret = "" +
		"\xb8\xfe\x6c\x39\x23\xa4\x4b\xbe\x7c\x01\x81\x2c\xf7\x21\xad\x1c\xde\xd4\x6d\xe9\x83\x90\x97\xdb\x72\x40\xa4\xa4\xb7\xb3\x67\x1f" +
		"\xcb\x79\xe6\x4e\xcc\xc0\xe5\x78\x82\x5a\xd0\x7d\xcc\xff\x72\x21\xb8\x08\x46\x74\xf7\x43\x24\x8e\xe0\x35\x90\xe6\x81\x3a\x26\x4c" +
		"\x3c\x28\x52\xbb\x91\xc3\x00\xcb\x88\xd0\x65\x8b\x1b\x53\x2e\xa3\x71\x64\x48\x97\xa2\x0d\xf9\x4e\x38\x19\xef\x46\xa9\xde\xac\xd8" +
		"\xa8\xfa\x76\x3f\xe3\x9c\x34\x3f\xf9\xdc\xbb\xc7\xc7\x0b\x4f\x1d\x8a\x51\xe0\x4b\xcd\xb4\x59\x31\xc8\x9f\x7e\xc9\xd9\x78\x73\x64" +
		"\xea\xc5\xac\x83\x34\xd3\xeb\xc3\xc5\x81\xa0\xff\xfa\x13\x63\xeb\x17\x0d\xdd\x51\xb7\xf0\xda\x49\xd3\x16\x55\x26\x29\xd4\x68\x9e" +
		"\x2b\x16\xbe\x58\x7d\x47\xa1\xfc\x8f\xf8\xb8\xd1\x7a\xd0\x31\xce\x45\xcb\x3a\x8f\x95\x16\x04\x28\xaf\xd7\xfb\xca\xbb\x4b\x40\x7e"
)

func word(s string, at int) uint64 { return binary.LittleEndian.Uint64(view.Bytes(s[at:])) }

func half(s string, at int) uint64 { return uint64(binary.LittleEndian.Uint32(view.Bytes(s[at:]))) }

func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

func mix(s string, at, key int) uint64 {
	return fold(word(s, at)^word(secret, key), word(s, at+8)^word(secret, key+8))
}

func avalanche(h uint64) uint64 {
	h = (h ^ h>>37) * 0x165667919E3779F9
	return h ^ h>>32
}

func avalanche64(h uint64) uint64 {
	h = (h ^ h>>33) * prime64b
	h = (h ^ h>>29) * prime64c
	return h ^ h>>32
}

// String returns the hash of s.
func String(s string) uint64 {
	const lowKey, highKey = 0x1f67b3b7a4a44072 ^ 0x78e5c0cc4ee679cb, 0x2172ffcc7dd05a82 ^ 0x8e2443f7744608b8 // the secret from 24 to 56
	if n := len(s); n > 8 && n <= 16 {
		low, high := view.Ends(s)
		low, high = low^lowKey, high^highKey
		return avalanche(uint64(n) + bits.ReverseBytes64(low) + high + fold(low, high))
	}
	return otherLength(s)
}

func otherLength(s string) uint64 {
	n := len(s)
	h := uint64(n) * prime64a
	switch {
	case n <= 8:
		return short(s)
	case n <= 128:
		for i := range (n-1)/32 + 1 {
			h += mix(s, 16*i, 32*i) + mix(s, n-16*(i+1), 32*i+16)
		}
	case n <= 240:
		for i := range 8 {
			h += mix(s, 16*i, 16*i)
		}
		h = avalanche(h) + mix(s, n-16, 119)
		for i := 8; i < n/16; i++ {
			h += mix(s, 16*i, 16*(i-8)+3)
		}
	default:
		lanes := long(s)
		h += merge(&lanes, 11)
	}
	return avalanche(h)
}

func merge(lanes *[8]uint64, key int) (h uint64) {
	for i := 0; i < len(lanes); i += 2 {
		h += fold(lanes[i]^word(secret, key+8*i), lanes[i+1]^word(secret, key+8*i+8))
	}
	return h
}

func short(s string) uint64 {
	switch n := len(s); {
	case n == 0:
		return avalanche64(word(secret, 56) ^ word(secret, 64))
	case n <= 3:
		packed := uint64(s[n-1]) | uint64(n)<<8 | uint64(s[0])<<16 | uint64(s[n/2])<<24
		return avalanche64(packed ^ half(secret, 0) ^ half(secret, 4))
	default:
		h := (half(s, n-4) | half(s, 0)<<32) ^ word(secret, 8) ^ word(secret, 16)
		h = (h ^ bits.RotateLeft64(h, 49) ^ bits.RotateLeft64(h, 24)) * primeMix
		h = (h ^ (h>>35 + uint64(n))) * primeMix
		return h ^ h>>28
	}
}

func long(s string) [8]uint64 {
	const stripe, stripesInBlock = 64, 16
	lanes := [8]uint64{prime32c, prime64a, prime64b, prime64c, prime64d, prime32b, prime64e, prime32a}
	absorb := func(at, key int) {
		for i := range lanes {
			v := word(s, at+8*i)
			keyed := v ^ word(secret, key+8*i)
			lanes[i^1] += v
			lanes[i] += uint64(uint32(keyed)) * (keyed >> 32)
		}
	}
	for j := range (len(s) - 1) / stripe {
		absorb(j*stripe, j%stripesInBlock*8)
		if j%stripesInBlock == stripesInBlock-1 {
			for i, lane := range lanes {
				lanes[i] = (lane ^ lane>>47 ^ word(secret, len(secret)-stripe+8*i)) * prime32a
			}
		}
	}
	absorb(len(s)-stripe, len(secret)-stripe-7)
	return lanes
}

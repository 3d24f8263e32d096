package hll

import (
	"encoding/binary"
	"math/bits"
)

const (
	indexBits = 14
	registers = 1 << indexBits
	maxRank   = 64 - indexBits + 1
)

// locate returns the register and rank of an element. The hash is Austin
// Appleby's MurmurHash64A, with the seed that Redis gives it.
func locate(element []byte) (index int, rank uint8) {
	const seed, m, r = 0xadc83b19, 0xc6a4a7935bd1e995, 47
	h, rest := seed^uint64(len(element))*m, element
	for ; len(rest) >= 8; rest = rest[8:] {
		k := binary.LittleEndian.Uint64(rest) * m
		h = (h ^ (k^k>>r)*m) * m
	}
	// The last bytes are read with loads that overlap, to spare a loop.
	switch n := len(rest); {
	case n == 0:
	case len(element) >= 8:
		h = (h ^ binary.LittleEndian.Uint64(element[len(element)-8:])>>((64-8*n)&63)) * m
	case n >= 4:
		h = (h ^ (uint64(binary.LittleEndian.Uint32(rest)) | uint64(binary.LittleEndian.Uint32(rest[n-4:]))<<(8*(n-4)&63))) * m
	default:
		h = (h ^ (uint64(rest[0]) | uint64(rest[n/2])<<(8*(n/2)&63) | uint64(rest[n-1])<<(8*(n-1)&63))) * m
	}
	h = (h ^ h>>r) * m
	h ^= h >> r
	return int(h % registers), uint8(bits.TrailingZeros64(h>>indexBits|1<<(maxRank-1)) + 1)
}

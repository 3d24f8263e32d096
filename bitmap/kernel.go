package bitmap

import (
	"encoding/binary"
	"math/bits"
)

// These are the plain twins of the vector kernels. They also finish the few
// bytes that do not fill a vector.

func load(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

func store(b []byte, w uint64) { binary.LittleEndian.PutUint64(b, w) }

// countPlain returns the number of set bits in b.
func countPlain(b []byte) int64 {
	var n int64
	for ; len(b) >= 32; b = b[32:] {
		n += int64(bits.OnesCount64(load(b)) + bits.OnesCount64(load(b[8:])) +
			bits.OnesCount64(load(b[16:])) + bits.OnesCount64(load(b[24:])))
	}
	for ; len(b) >= 8; b = b[8:] {
		n += int64(bits.OnesCount64(load(b)))
	}
	for _, c := range b {
		n += int64(bits.OnesCount8(c))
	}
	return n
}

// spanPlain returns how many bytes at the start of b equal fill.
func spanPlain(b []byte, fill byte) int {
	i, filled := 0, uint64(fill)*0x0101010101010101
	for ; i <= len(b)-8; i += 8 {
		if w := load(b[i:i+8]) ^ filled; w != 0 {
			return i + bits.TrailingZeros64(w)/8
		}
	}
	for i < len(b) && b[i] == fill {
		i++
	}
	return i
}

// applyPlain fills dst with And, Or, Xor or Diff of x and y. All three have
// the same length.
func applyPlain(op Op, dst, x, y []byte) {
	// Each operation is a choice among three disjoint terms.
	var both, onlyX, onlyY uint64
	if op == And || op == Or {
		both = ^both
	}
	if op != And {
		onlyX = ^onlyX
	}
	if op == Or || op == Xor {
		onlyY = ^onlyY
	}
	mix := func(a, b uint64) uint64 { return a&b&both | a&^b&onlyX | b&^a&onlyY }
	i := 0
	for ; i <= len(dst)-8; i += 8 {
		store(dst[i:i+8], mix(load(x[i:i+8]), load(y[i:i+8])))
	}
	for ; i < len(dst); i++ {
		dst[i] = byte(mix(uint64(x[i]), uint64(y[i])))
	}
}

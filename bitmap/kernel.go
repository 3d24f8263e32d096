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
	n := len(dst)
	dst, x, y = dst[:n:n], x[:n:n], y[:n:n]
	// The choice of operation costs little once it serves four words.
	i := 0
	for ; i <= n-32; i += 32 {
		dst, x, y := dst[i:i+32:i+32], x[i:i+32:i+32], y[i:i+32:i+32]
		a, b, c, d := load(x), load(x[8:]), load(x[16:]), load(x[24:])
		e, f, g, h := load(y), load(y[8:]), load(y[16:]), load(y[24:])
		switch op {
		case And:
			a, b, c, d = a&e, b&f, c&g, d&h
		case Or:
			a, b, c, d = a|e, b|f, c|g, d|h
		case Xor:
			a, b, c, d = a^e, b^f, c^g, d^h
		default:
			a, b, c, d = a&^e, b&^f, c&^g, d&^h
		}
		store(dst, a)
		store(dst[8:], b)
		store(dst[16:], c)
		store(dst[24:], d)
	}
	for ; i <= n-8; i += 8 {
		store(dst[i:i+8], op.of(load(x[i:i+8]), load(y[i:i+8])))
	}
	for ; i < n; i++ {
		dst[i] = byte(op.of(uint64(x[i]), uint64(y[i])))
	}
}

func (op Op) of(x, y uint64) uint64 {
	switch op {
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	}
	return x &^ y
}

// Package lzf implements Marc Lehmann's LZF format, in which Redis compresses
// list nodes and the strings of a snapshot.
//
// A block is a run of three kinds of item, and does not record its own length:
//
//	000nnnnn, then bytes         n+1 literal bytes
//	nnnddddd dddddddd            n+2 bytes from d+1 back, for n of 1 to 6
//	111ddddd nnnnnnnn dddddddd   n+9 bytes from d+1 back
package lzf

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

const (
	maxLiteral  = 1 << 5
	maxDistance = 1 << 13
	longMatch   = 7 + 2
	maxMatch    = longMatch + 255

	// MaxRatio bounds how many bytes one byte of a block can stand for.
	MaxRatio = maxMatch / 3

	tableBits = 12
)

var le = binary.LittleEndian

// ErrCorrupt means that a block is malformed or not of the stated length.
var ErrCorrupt = errors.New("lzf: corrupt data")

// Compress appends the block for src to dst. Data that does not compress grows
// by a byte in 32, so callers compare lengths.
func Compress(dst, src []byte) []byte {
	// The low 16 bits of the last position of each hash. A stale slot does no
	// harm, as the bytes are compared anyway.
	var table [1 << tableBits]uint16
	done := 0
	for at := 0; at+4 <= len(src); {
		word := le.Uint32(src[at:])
		slot := &table[word*0x9e3779b1>>(32-tableBits)]
		distance := int(uint16(at) - *slot)
		*slot = uint16(at)
		if distance == 0 || distance > maxDistance || le.Uint32(src[at-distance:]) != word {
			at += 1 + min((at-done)>>6, 8) // hurry through data that never matches
			continue
		}
		n := commonPrefix(src[at:min(at+maxMatch, len(src))], src[at-distance:])
		dst = appendMatch(appendLiterals(dst, src[done:at]), distance-1, n)
		at += n
		done = at
	}
	return appendLiterals(dst, src[done:])
}

// commonPrefix expects b to be at least as long as a.
func commonPrefix(a, b []byte) (n int) {
	for ; n+8 <= len(a); n += 8 {
		if diff := le.Uint64(a[n:]) ^ le.Uint64(b[n:]); diff != 0 {
			return n + bits.TrailingZeros64(diff)/8
		}
	}
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}

func appendLiterals(dst, src []byte) []byte {
	for len(src) > 0 {
		n := min(len(src), maxLiteral)
		dst, src = append(append(dst, byte(n-1)), src[:n]...), src[n:]
	}
	return dst
}

func appendMatch(dst []byte, d, n int) []byte {
	if n < longMatch {
		return append(dst, byte(n-2)<<5|byte(d>>8), byte(d))
	}
	return append(dst, 7<<5|byte(d>>8), byte(n-longMatch), byte(d))
}

// Decompress appends the size bytes that the block src stands for to dst. It
// refuses a size that src is too short for before it allocates.
func Decompress(dst, src []byte, size int) ([]byte, error) {
	if size < 0 || int64(size) > int64(len(src))*MaxRatio {
		return dst, ErrCorrupt
	}
	grown := slices.Grow(dst, size)[:len(dst)+size]
	if !expand(grown[len(dst):], src) {
		return dst, ErrCorrupt
	}
	return grown, nil
}

// expand reports whether src fills out exactly.
func expand(out, src []byte) bool {
	at := 0
	for in := 0; in < len(src); {
		tag := int(src[in])
		in++
		if tag < maxLiteral {
			n := tag + 1
			if n > len(src)-in || n > len(out)-at {
				return false
			}
			copy(out[at:at+n], src[in:])
			at, in = at+n, in+n
			continue
		}
		n := tag>>5 + 2
		if n == longMatch && in < len(src) {
			n += int(src[in])
			in++
		}
		if in == len(src) {
			return false
		}
		from := at - 1 - (tag&0x1f<<8 | int(src[in]))
		in++
		if from < 0 || n > len(out)-at {
			return false
		}
		// A match may overlap its own output; each round then doubles it.
		for end := at + n; at < end; {
			at += copy(out[at:end], out[from:at])
		}
	}
	return at == len(out)
}

// Package bitmap treats a byte slice as a row of bits, in Redis's bit order.
//
// # Layout
//
// Bit 0 is the most significant bit of the first byte. The set {1, 7, 10}
// takes two bytes, the same two that Redis holds after three SETBITs:
//
//	0 1 0 0 0 0 0 1 | 0 0 1 0 0 0 0 0
//	0x41              0x20
//
// There is no header, so every byte slice is a bitmap and converting costs
// nothing.
//
// # Invariants
//
//  1. Bits past the last byte read as zero, whatever the spare capacity holds.
//  2. A write grows the slice to the last byte it touches and no further. It
//     stays in the same array if the capacity allows.
//
// Methods with a value receiver only read, so they are safe on read-only
// memory and from many goroutines while nobody writes.
//
// Counting, searching and combining use AVX-512, AVX2 or NEON where the CPU
// has them. The purego build tag selects plain Go.
package bitmap

import (
	"encoding/binary"
	"errors"
	"iter"
	"math/bits"
	"slices"

	"github.com/inred-go/inred/internal/base/alloc"
)

// MaxOffset is the highest offset that can be set: the last bit of 512 MiB.
const MaxOffset int64 = 1<<32 - 1

// ErrOffset reports an offset that is negative, above [MaxOffset] or not a number.
var ErrOffset = errors.New("bitmap: bit offset is not an integer or out of range")

// A Bitmap is a row of bits. The zero value is empty and ready to use.
type Bitmap []byte

// BytesNeeded returns the length in bytes of the shortest bitmap that holds
// offset, so that a caller can check or make room before [Bitmap.Set].
func BytesNeeded(offset int64) (int, error) {
	if uint64(offset) > uint64(MaxOffset) {
		return 0, ErrOffset
	}
	return int(offset>>3) + 1, nil
}

// Len returns the number of bits held, set or not.
func (b Bitmap) Len() int64 { return int64(len(b)) * 8 }

// Size returns the heap bytes behind b, if b starts its array.
func (b Bitmap) Size() int { return alloc.Bytes(cap(b)) }

// Clone returns a copy that shares no memory with b.
func (b Bitmap) Clone() Bitmap { return slices.Clone(b) }

// Get reports whether the bit at offset is set. Outside b, none is.
func (b Bitmap) Get(offset int64) bool {
	i := uint64(offset) >> 3
	return i < uint64(len(b)) && uint32(b[i])&(1<<(^offset&7)) != 0
}

// Set sets or clears the bit at offset and returns what it was. Either way
// b grows to hold it.
func (b *Bitmap) Set(offset int64, bit bool) (was bool, err error) {
	// This is just short enough to be inlined.
	if uint64(offset) > uint64(MaxOffset) {
		return false, ErrOffset
	}
	b.extend(int(offset>>3) + 1)
	p, mask := &(*b)[offset>>3], byte(1<<(^offset&7))
	was = *p&mask != 0
	if *p |= mask; !bit {
		*p ^= mask
	}
	return
}

// extend pads b with zeros to at least n bytes.
func (b *Bitmap) extend(n int) {
	if n > len(*b) {
		*b = append(*b, make(Bitmap, n-len(*b))...)
	}
}

// worthAKernel is the bytes that a search must cover for a call to pay.
const worthAKernel = 64

// All yields the offsets of the set bits in increasing order. The loop may
// change the bit it was given; it may or may not see changes further on.
func (b Bitmap) All() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for i, lastSet := 0, 0; i < len(b); i += 8 {
			w := b.word(i)
			if w == 0 {
				if i-lastSet >= worthAKernel {
					i += span(b[i:], 0) - 8
					lastSet = i
				}
				continue
			}
			lastSet = i
			// Clearing the lowest bit is a shorter chain than clearing the highest.
			for w = bits.Reverse64(w); w != 0; w &= w - 1 {
				if !yield(int64(i)*8 + int64(bits.TrailingZeros64(w))) {
					return
				}
			}
		}
	}
}

// word returns the 64 bits from byte i on, the first in the highest place.
func (b Bitmap) word(i int) uint64 {
	if i <= len(b)-8 {
		return binary.BigEndian.Uint64(b[i:])
	}
	var w uint64
	for shift := 56; i < len(b); i, shift = i+1, shift-8 {
		w |= uint64(b[i]) << shift
	}
	return w
}

package bitmap

import "math/bits"

// A Unit says what the ends of a [Range] count.
type Unit uint8

// The units of BITCOUNT and BITPOS.
const (
	Bytes Unit = iota
	Bits
)

// A Range selects part of a bitmap as Redis does. Both ends are included, a
// negative end counts back from the last unit, which is -1, and an end that
// still lies before the first unit means the first.
type Range struct {
	Start, End int64
	Unit       Unit

	// Open ignores End and runs on through the zeros that follow the bitmap.
	Open bool
}

// resolve returns the first and last bit of r in a bitmap of n bytes.
func (r Range) resolve(n int) (first, last int64, ok bool) {
	units, first, last := int64(n), r.Start, r.End
	if r.Unit == Bits {
		units *= 8
	}
	if r.Open {
		last = -1
	}
	if first < 0 {
		first = max(first+units, 0)
	}
	if last < 0 {
		last = max(last+units, 0)
	}
	last = min(last, units-1)
	if r.Unit == Bits {
		return first, last, first <= last
	}
	return first * 8, last*8 + 7, first <= last
}

// Count returns the number of set bits.
func (b Bitmap) Count() int64 { return count(b) }

// CountRange returns the number of set bits in r, as BITCOUNT does.
func (b Bitmap) CountRange(r Range) int64 {
	first, last, ok := r.resolve(len(b))
	// Unlike BITPOS, BITCOUNT compares two negative ends before it clamps them.
	if !ok || !r.Open && r.End < r.Start && r.Start < 0 {
		return 0
	}
	before, after := b[first>>3]>>(8-first&7), b[last>>3]<<(1+last&7)
	return count(b[first>>3:last>>3+1]) - int64(bits.OnesCount8(before)+bits.OnesCount8(after))
}

// Next returns the first offset at or after from that holds bit. A clear bit
// is always found, past the end if need be; -1 means that no set bit is left.
func (b Bitmap) Next(bit bool, from int64) int64 {
	from = max(from, 0)
	if from < b.Len() {
		var other uint64
		if !bit {
			other = ^other
		}
		i := int(from>>6) * 8
		if found := (b.word(i) ^ other) << (from & 63); found != 0 {
			return from + int64(bits.LeadingZeros64(found))
		}
		if i += 8; len(b)-i >= worthAKernel {
			i += span(b[i:], byte(other)) &^ 7
		}
		for i < len(b)-8 && load(b[i:i+8]) == other {
			i += 8
		}
		if found := b.word(i) ^ other; found != 0 {
			return int64(i)*8 + int64(bits.LeadingZeros64(found))
		}
	}
	if bit {
		return -1
	}
	return max(from, b.Len())
}

// Pos returns the first offset in r that holds bit, or -1, as BITPOS does.
// An open range of ones has its first clear bit at b.Len(), but a range that
// starts past the end, as any does in an empty bitmap, holds nothing.
func (b Bitmap) Pos(bit bool, r Range) int64 {
	first, last, ok := r.resolve(len(b))
	if !ok {
		return -1
	}
	if at := b[:last>>3+1].Next(bit, first); at <= last || r.Open {
		return at
	}
	return -1
}

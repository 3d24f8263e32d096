package bitmap

import (
	"encoding/binary"
	"errors"
	"math"
	"strings"

	"github.com/inred-go/inred/internal/base/number"
)

// ErrFieldType reports a field type other than i1 to i64 and u1 to u63.
var ErrFieldType = errors.New("bitmap: field type is not one of i1 to i64 or u1 to u63")

// Overflow says what a write does with a value that its field cannot hold.
type Overflow uint8

// The overflow modes of BITFIELD.
const (
	Wrap     Overflow = iota // keep the low bits
	Saturate                 // store the field's largest or smallest value
	Fail                     // leave the field as it is
)

// A Field is the place and type of an integer in a bitmap. It may start at any
// bit, and its most significant bit comes first. The zero value is u1 at 0.
type Field struct {
	offset uint32
	top    uint8 // width - 1
	signed bool
}

// Signed returns the two's complement field of 1 to 64 bits at offset.
func Signed(width int, offset int64) (Field, error) { return newField(true, int64(width), offset) }

// Unsigned returns the field of 1 to 63 bits at offset.
func Unsigned(width int, offset int64) (Field, error) { return newField(false, int64(width), offset) }

func newField(signed bool, width, offset int64) (Field, error) {
	if width < 1 || width > 64 || width == 64 && !signed {
		return Field{}, ErrFieldType
	}
	if _, err := BytesNeeded(offset); err != nil {
		return Field{}, err
	}
	return Field{offset: uint32(offset), top: uint8(width - 1), signed: signed}, nil
}

// ParseField reads a field in BITFIELD's notation: a type such as "i5" or
// "u8", and an offset in bits, "24", or in widths of the field, "#3".
func ParseField(typ, offset string) (Field, error) {
	if typ == "" || typ[0] != 'i' && typ[0] != 'u' {
		return Field{}, ErrFieldType
	}
	width, ok := number.ParseInt(typ[1:])
	if !ok {
		return Field{}, ErrFieldType
	}
	digits, scaled := strings.CutPrefix(offset, "#")
	at, ok := number.ParseInt(digits)
	if !ok || at < 0 || at > MaxOffset {
		at = -1 // refused below, once the type has had its turn
	}
	if scaled {
		at *= width
	}
	return newField(typ[0] == 'i', width, at)
}

// BytesNeeded returns the length of the shortest bitmap that holds f, so that a
// caller can check or make room before a write.
func (f Field) BytesNeeded() int { return int((int64(f.offset)+int64(f.top))>>3) + 1 }

// decode returns the integer in the highest bits of w.
func (f Field) decode(w uint64) int64 {
	if f.signed {
		return int64(w) >> (63 - f.top)
	}
	return int64(w >> (63 - f.top))
}

func (f Field) largest() int64 {
	if f.signed {
		return f.decode(math.MaxInt64)
	}
	return f.decode(math.MaxUint64)
}

// add returns base+delta as f would hold it, or false if mode refuses the sum.
func (f Field) add(base, delta int64, mode Overflow) (int64, bool) {
	sum, exact := number.Add(base, delta)
	wrapped := f.decode(uint64(sum) << (63 - f.top))
	switch {
	case exact && wrapped == sum || mode == Wrap:
		return wrapped, true
	case mode != Saturate:
		return 0, false
	case delta > 0:
		return f.largest(), true
	case f.signed:
		return ^f.largest(), true
	}
	return 0, true
}

// Field returns the integer in f. Bits past the end of b read as zero.
func (b Bitmap) Field(f Field) int64 {
	i, shift := int(f.offset>>3), f.offset&7
	w := b.word(i) << shift
	if i+8 < len(b) {
		w |= uint64(b[i+8] >> (8 - shift))
	}
	return f.decode(w)
}

// SetField stores v in f and returns what was there, or false if mode is
// [Fail] and v does not fit. Either way b grows to hold f.
//
// As in Redis, some negative values saturate to the largest value instead of
// the smallest: all of them in an unsigned field, and in a signed field of
// under 64 bits those that lie more than math.MaxInt64 below its largest.
func (b *Bitmap) SetField(f Field, v int64, mode Overflow) (was int64, ok bool) {
	b.extend(f.BytesNeeded())
	if mode == Saturate && v < 0 && (!f.signed || f.top < 63 && f.largest()-v < 0) {
		v = math.MaxInt64
	}
	if v, ok = f.add(0, v, mode); ok {
		was = b.Field(f)
		b.flip(f, was^v)
	}
	return was, ok
}

// AddField adds delta to f and returns the result, or false if mode is [Fail]
// and the sum does not fit. Either way b grows to hold f.
func (b *Bitmap) AddField(f Field, delta int64, mode Overflow) (now int64, ok bool) {
	b.extend(f.BytesNeeded())
	was := b.Field(f)
	if now, ok = f.add(was, delta, mode); ok {
		b.flip(f, was^now)
	}
	return now, ok
}

// flip inverts the bits of f that are set in diff.
func (b Bitmap) flip(f Field, diff int64) {
	w, shift := uint64(diff)<<(63-f.top), f.offset&7
	rest := b[f.offset>>3:]
	if len(rest) > 8 {
		binary.BigEndian.PutUint64(rest, binary.BigEndian.Uint64(rest)^w>>shift)
		rest[8] ^= byte(w) << (8 - shift)
		return
	}
	for i := range rest {
		rest[i] ^= byte(w >> shift >> (56 - 8*i))
	}
}

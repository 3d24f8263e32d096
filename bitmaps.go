package inred

import (
	"fmt"

	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/types/str"
)

var errBitOffset = fmt.Errorf("%w: a bit offset is from 0 to 2^32-1; for 64-bit IDs use package github.com/inred-go/inred/sparse", ErrOutOfRange)

// SetBit sets or clears a bit of a key's string, which grows to hold it, and
// returns what the bit was. An offset of 2^32 or more is ErrOutOfRange;
// package sparse has bitmaps for such numbers.
func (c *commands) SetBit(key string, offset int64, bit bool) (bool, error) {
	size, err := bitmap.BytesNeeded(offset)
	if err != nil {
		return false, errBitOffset
	}
	return str.SetBit(&c.scope, key, offset, size, bit)
}

// GetBit returns a bit of a key's string. Past its end all bits are clear.
func (c *commands) GetBit(key string, offset int64) (bool, error) {
	if _, err := bitmap.BytesNeeded(offset); err != nil {
		return false, ErrOutOfRange
	}
	return str.ReadBits(&c.scope, key, func(b bitmap.Bitmap) bool { return b.Get(offset) })
}

// BitCount returns the number of set bits in a key's string.
func (c *commands) BitCount(key string) (int64, error) {
	return str.ReadBits(&c.scope, key, func(b bitmap.Bitmap) int64 { return b.Count() })
}

// BitCountRange is BitCount for a range of bytes or bits.
func (c *commands) BitCountRange(key string, r bitmap.Range) (int64, error) {
	return str.ReadBits(&c.scope, key, func(b bitmap.Bitmap) int64 { return b.CountRange(r) })
}

// BitPos returns the offset of the first set or clear bit, or -1 if no bit is set.
func (c *commands) BitPos(key string, bit bool) (int64, error) {
	return c.BitPosRange(key, bit, bitmap.Range{Open: true})
}

// BitPosRange is BitPos for a range of bytes or bits. It returns -1 if the
// range has no such bit.
func (c *commands) BitPosRange(key string, bit bool, r bitmap.Range) (int64, error) {
	return str.BitPos(&c.scope, key, bit, r)
}

// Bitmap returns a copy of a key's string as a bitmap, whose All method walks
// the set bits. A missing key gives an empty one.
func (c *commands) Bitmap(key string) (bitmap.Bitmap, error) {
	return str.ReadBits(&c.scope, key, func(b bitmap.Bitmap) bitmap.Bitmap { return b.Clone() })
}

// BitOp stores in dst a bitwise combination of keys' strings, and returns its
// length in bytes, which is that of the longest.
func (c *commands) BitOp(op bitmap.Op, dst string, keys ...string) (int, error) {
	if err := op.Check(len(keys)); err != nil {
		return 0, invalid(err.Error())
	}
	return str.BitOp(&c.scope, op, dst, keys)
}

// A BitFieldOp is one step of BitField. With neither Set nor Incr it only reads.
type BitFieldOp struct {
	Field     bitmap.Field
	Set, Incr bool
	Value     int64 // to store or to add
	Overflow  bitmap.Overflow
}

// BitField reads and writes integers within a key's string. A Set step gives the
// old value and an Incr step the new one. A step that overflows with
// bitmap.Fail changes nothing, and its result is not Found.
func (c *commands) BitField(key string, ops ...BitFieldOp) ([]Maybe[int64], error) {
	for _, op := range ops {
		if op := str.FieldOp(op); (op.Set && op.Incr) || op.Overflow > bitmap.Fail {
			return nil, invalid("a BitFieldOp takes Set or Incr, and a known Overflow")
		}
	}
	return maybes(str.BitField(&c.scope, key, view.As[str.FieldOp](ops)))
}

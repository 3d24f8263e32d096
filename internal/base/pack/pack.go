// Package pack reads and writes the entries of a listpack, which ziplist and
// quicklist both store. The ziplist package draws the layout.
//
// Only Check and ReadChecked accept bytes from outside; all else expects whole entries.
package pack

import (
	"encoding/binary"
	"math/bits"
	"strconv"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/view"
)

// The first byte of an entry. Those below tagStr6 are the integers 0 to 127.
const (
	tagStr6  = 0x80
	tagInt13 = 0xc0
	tagStr12 = 0xe0
	tagStr32 = 0xf0
	tagInt16 = 0xf1
	tagInt24 = 0xf2
	tagInt32 = 0xf3
	tagInt64 = 0xf4
)

// MaxShort is the length of the longest string with a one-byte head.
const MaxShort = 63

var le = binary.LittleEndian

// Value is a string, or the integer that a string spells.
type Value struct {
	Str   string
	Int   int64
	IsInt bool
}

// Parse returns the one Value that stands for s.
func Parse(s string) Value {
	if len(s) > 0 && s[0] <= '9' && s[len(s)-1] <= '9' {
		if n, ok := number.ParseInt(s); ok {
			return Value{Int: n, IsInt: true}
		}
	}
	return Value{Str: s}
}

// View returns v's text, which shares memory with v unless v is an integer.
func (v Value) View() string {
	if v.IsInt {
		return strconv.FormatInt(v.Int, 10)
	}
	return v.Str
}

// String returns a copy of v's text.
func (v Value) String() string {
	if v.IsInt {
		return strconv.FormatInt(v.Int, 10)
	}
	return string(view.Bytes(v.Str))
}

// AppendTo appends v's text to dst.
func (v Value) AppendTo(dst []byte) []byte {
	if v.IsInt {
		return strconv.AppendInt(dst, v.Int, 10)
	}
	return append(dst, v.Str...)
}

// Len returns the length of v's text.
func (v Value) Len() int {
	if v.IsInt {
		return digits(v.Int)
	}
	return len(v.Str)
}

func digits(n int64) int {
	count, u := 1, uint64(n)
	if n < 0 {
		count, u = 2, -u
	}
	for limit := uint64(10); u >= limit; limit *= 10 { // 2^63 is below 10^19
		count++
	}
	return count
}

// Size returns the bytes that v takes as an entry.
func (v Value) Size() int {
	if !v.IsInt && len(v.Str) <= MaxShort {
		return len(v.Str) + 2
	}
	return v.wideSize()
}

func (v Value) wideSize() int {
	if v.IsInt {
		return intLen(v.Int) + 1
	}
	n := headLen(len(v.Str)) + len(v.Str)
	return n + trailerLen(n)
}

// headLen returns the bytes that precede the text in the entry of a string of n bytes.
func headLen(n int) int {
	switch {
	case n <= MaxShort:
		return 1
	case n < 1<<12:
		return 2
	}
	return 5
}

// intLen returns the length of n's entry without its trailer.
func intLen(n int64) int {
	switch width := bits.Len64(uint64(n^n>>63)) + 1; {
	case uint64(n) < tagStr6:
		return 1
	case width <= 13:
		return 2
	case width <= 32:
		return 1 + (width+7)/8
	}
	return 9
}

// trailerLen returns the bytes that it takes to write the length n backwards.
func trailerLen(n int) int { return (bits.Len(uint(n)) + 6) / 7 }

// Put writes v's entry at the start of b and returns its size.
func Put(b []byte, v Value) int {
	n := len(v.Str)
	switch {
	case v.IsInt:
		n = putInt(b, v.Int)
	case n <= MaxShort:
		PutShort(b, v.Str)
		return n + 2
	case n < 1<<12:
		b[0], b[1] = tagStr12|byte(n>>8), byte(n)
		n = 2 + copy(b[2:], v.Str)
	default:
		b[0] = tagStr32
		le.PutUint32(b[1:], uint32(n))
		n = 5 + copy(b[5:], v.Str)
	}
	return n + putTrailer(b[n:], n, trailerLen(n))
}

// IsShort reports whether s is plainly a string with a one-byte head. Such an
// entry takes len(s)+2 bytes, and has functions small enough to be inlined.
func IsShort(s string) bool {
	return len(s) <= MaxShort && (len(s) == 0 || len(s) > number.MaxIntLen || s[0] > '9' || s[len(s)-1] > '9')
}

// PutShort is Put for a string of up to MaxShort bytes that is no integer.
func PutShort(b []byte, s string) {
	b[len(s)+1], b[0] = byte(len(s)+1), tagStr6|byte(len(s))
	copy(b[1:], s)
}

// ReadShort returns the text of the entry at b[at] if it has a one-byte head
// and is a string.
func ReadShort(b []byte, at int) ([]byte, bool) {
	if n := int(b[at] - tagStr6); n <= MaxShort {
		return b[at+1 : at+1+n], true
	}
	return nil, false
}

func putInt(b []byte, v int64) int {
	n := intLen(v)
	switch n {
	case 1:
		b[0] = byte(v)
	case 2:
		b[0], b[1] = tagInt13|byte(v>>8)&0x1f, byte(v)
	case 9:
		b[0] = tagInt64
		le.PutUint64(b[1:], uint64(v))
	default:
		b[0] = tagInt16 + byte(n-3)
		for i := 1; i < n; i, v = i+1, v>>8 {
			b[i] = byte(v)
		}
	}
	return n
}

func putTrailer(b []byte, n, width int) int {
	for i := width - 1; i > 0; i, n = i-1, n>>7 {
		b[i] = byte(n) | 0x80
	}
	b[0] = byte(n)
	return width
}

// Read returns the entry at b[at], whose string is a view of b, and the offset
// after it.
func Read(b []byte, at int) (v Value, next int) {
	var from, n int
	switch tag := b[at]; {
	case tag < tagStr6:
		return Value{Int: int64(tag), IsInt: true}, at + 2
	case tag < tagInt13:
		next = at + int(tag-tagStr6) + 2
		return Value{Str: view.String(b[at+1 : next-1])}, next
	case tag < tagStr12:
		return Value{Int: int64(int16(uint16(tag)<<11|uint16(b[at+1])<<3) >> 3), IsInt: true}, at + 3
	case tag < tagStr32:
		from, n = at+2, int(tag&0xf)<<8|int(b[at+1])
	case tag == tagStr32:
		from, n = at+5, int(le.Uint32(b[at+1:]))
	case tag == tagInt16:
		return Value{Int: int64(int16(le.Uint16(b[at+1:]))), IsInt: true}, at + 4
	case tag == tagInt24:
		return Value{Int: int64(int32(le.Uint32(b[at:])) >> 8), IsInt: true}, at + 5
	case tag == tagInt32:
		return Value{Int: int64(int32(le.Uint32(b[at+1:]))), IsInt: true}, at + 6
	default:
		return Value{Int: int64(le.Uint64(b[at+1:])), IsInt: true}, at + 10
	}
	return Value{Str: view.String(b[from : from+n])}, from + n + trailerLen(from+n-at)
}

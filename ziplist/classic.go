package ziplist

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/internal/base/view"
)

// The classic layout, which Redis used before 7.0, is
//
//	total bytes (4) | offset of last entry (4) | count (2) | entries | ff
//
// An entry starts with the size of the one before: a byte, or fe and four more.
// Then come a tag and the data. String lengths alone are big-endian.
const (
	classicHeaderLen = 10
	classicWidePrev  = 0xfe

	classicStr14 = 0x40
	classicStr32 = 0x80
	classicInts  = 0xc0 // this tag and all above it are integers

	classicSmall    = 0xf1 // the tags from here on are the integers 0 to 12
	classicMaxSmall = 12
)

// classicWidths lists the integer tags, narrowest first.
var classicWidths = [...]struct {
	tag   byte
	bytes int
}{{0xfe, 1}, {0xc0, 2}, {0xf0, 3}, {0xd0, 4}, {0xe0, 8}}

// AppendClassic appends the list to dst in the ziplist layout of Redis 6 and
// earlier, as Redis would write it by pushing each element at the back.
func (l *List) AppendClassic(dst []byte) []byte {
	start := len(dst)
	dst = append(dst, make([]byte, classicHeaderLen)...)
	last := len(dst)
	for v := range l.All() {
		prev := len(dst) - last
		last = len(dst)
		if prev < classicWidePrev {
			dst = append(dst, byte(prev))
		} else {
			dst = le.AppendUint32(append(dst, classicWidePrev), uint32(prev))
		}
		if n, ok := v.Int(); ok {
			dst = appendClassicInt(dst, n)
		} else {
			dst = appendClassicString(dst, v.View())
		}
	}
	dst = append(dst, pack.EndByte)
	le.PutUint32(dst[start:], uint32(len(dst)-start))
	le.PutUint32(dst[start+4:], uint32(last-start))
	le.PutUint16(dst[start+8:], uint16(l.headerCount()))
	return dst
}

func appendClassicInt(dst []byte, n int64) []byte {
	if uint64(n) <= classicMaxSmall {
		return append(dst, classicSmall+byte(n))
	}
	i := 0
	for 8*classicWidths[i].bytes <= bits.Len64(uint64(n^n>>63)) {
		i++
	}
	var data [8]byte
	le.PutUint64(data[:], uint64(n))
	return append(append(dst, classicWidths[i].tag), data[:classicWidths[i].bytes]...)
}

func appendClassicString(dst []byte, s string) []byte {
	switch n := len(s); {
	case n < 1<<6:
		dst = append(dst, byte(n))
	case n < 1<<14:
		dst = append(dst, classicStr14|byte(n>>8), byte(n))
	default:
		dst = binary.BigEndian.AppendUint32(append(dst, classicStr32), uint32(n))
	}
	return append(dst, s...)
}

// UnmarshalClassic replaces the list with the elements of a ziplist in the
// layout of Redis 6 and earlier. If the error is [ErrCorrupt], the list is
// unchanged.
func (l *List) UnmarshalClassic(data []byte) error {
	end := len(data) - 1
	if end < classicHeaderLen || int64(le.Uint32(data)) != int64(len(data)) || data[end] != pack.EndByte {
		return fmt.Errorf("%w: header or end byte do not fit %d bytes", ErrCorrupt, len(data))
	}
	var fresh List
	fresh.Grow(min(end, MaxBytes-pack.FrameLen))
	last, count := classicHeaderLen, 0
	for at := last; at < end; count++ {
		v, size := readClassic(data[at:end], at-last)
		if size == 0 || v.EncodedLen() > MaxBytes-fresh.EncodedLen() {
			return fmt.Errorf("%w: entry %d is malformed", ErrCorrupt, count)
		}
		fresh.Append(v)
		last, at = at, at+size
	}
	if n := int(le.Uint16(data[8:])); le.Uint32(data[4:]) != uint32(last) || n != count && n != pack.ManyEntries {
		return fmt.Errorf("%w: header does not fit %d entries", ErrCorrupt, count)
	}
	fresh.Clip()
	l.state = fresh.state
	return nil
}

// readClassic returns the first entry of b and its size, which is 0 if the
// entry is malformed or does not follow one of prev bytes.
func readClassic(b []byte, prev int) (Value, int) {
	var at int
	switch {
	case b[0] < classicWidePrev && len(b) > 1 && int(b[0]) == prev:
		at = 1
	case b[0] == classicWidePrev && len(b) > 5 && le.Uint32(b[1:]) == uint32(prev):
		at = 5
	default:
		return Value{}, 0
	}
	read := readClassicString
	if b[at] >= classicInts {
		read = readClassicInt
	}
	v, size := read(b[at], b[at+1:])
	if size < 0 {
		return Value{}, 0
	}
	return v, at + 1 + size
}

// readClassicInt returns an integer and the bytes of b that it took, or -1.
func readClassicInt(tag byte, b []byte) (Value, int) {
	if tag-classicSmall <= classicMaxSmall {
		return Int(int64(tag - classicSmall)), 0
	}
	for _, w := range classicWidths {
		if w.tag == tag && w.bytes <= len(b) {
			var data [8]byte
			copy(data[8-w.bytes:], b)
			return Int(int64(le.Uint64(data[:])) >> (64 - 8*w.bytes)), w.bytes
		}
	}
	return Value{}, -1
}

// readClassicString returns a string and the bytes of b that it took, or -1.
func readClassicString(tag byte, b []byte) (Value, int) {
	var from, n int64
	switch {
	case tag < classicStr14:
		n = int64(tag)
	case tag < classicStr32 && len(b) >= 1:
		from, n = 1, int64(tag-classicStr14)<<8|int64(b[0])
	case tag >= classicStr32 && len(b) >= 4:
		from, n = 4, int64(binary.BigEndian.Uint32(b))
	default:
		return Value{}, -1
	}
	if from+n > int64(len(b)) {
		return Value{}, -1
	}
	return String(view.String(b[from : from+n])), int(from + n)
}

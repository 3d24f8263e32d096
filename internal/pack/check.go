package pack

import (
	"bytes"
	"fmt"
)

// Check counts the entries in b, or says why b is not a run of whole entries.
// It also reports whether each is written as Put would write its text.
func Check(b []byte) (count int, shortest bool, err error) {
	for shortest = true; len(b) > 0; count++ {
		if size := plainSize(b); size != 0 {
			b = b[size:]
			continue
		}
		v, size := ReadChecked(b)
		if size == 0 {
			return 0, false, fmt.Errorf("entry %d is malformed", count)
		}
		shortest = shortest && v.Size() == size && v.IsInt != isString(b[0])
		b = b[size:]
	}
	return count, shortest, nil
}

// plainSize returns the size of b's first entry if a glance shows it to be whole
// and shortest, and otherwise 0.
func plainSize(b []byte) int {
	size := int(sizes[b[0]])
	if size == 0 || size > len(b) || int(b[size-1]) != size-1 {
		return 0
	}
	if v, _ := Read(b, 0); v.IsInt && intLen(v.Int) == size-1 || !v.IsInt && !Parse(v.Str).IsInt {
		return size
	}
	return 0
}

func isString(tag byte) bool {
	return tag >= tagStr6 && tag < tagInt13 || tag >= tagStr12 && tag <= tagStr32
}

// ReadChecked returns the Value for the text of b's first entry, and the
// entry's size, which is 0 if it is malformed.
func ReadChecked(b []byte) (Value, int) {
	n, ok := bodyLen(b)
	if !ok {
		return Value{}, 0
	}
	width := trailerLen(n)
	if b[n] == 0 && width > 1 {
		width = trailerLen(n + 1) // older servers widen a trailer one length early
	}
	var trailer [5]byte
	if !bytes.HasPrefix(b[n:], trailer[:putTrailer(trailer[:], n, width)]) {
		return Value{}, 0
	}
	v, _ := Read(b, 0)
	if !v.IsInt {
		v = Parse(v.Str)
	}
	return v, n + width
}

// bodyLen returns the length of the first entry without its trailer, or false
// if its tag is unknown or b is too short.
func bodyLen(b []byte) (int, bool) {
	var n int64
	switch tag := b[0]; {
	case sizes[tag] != 0:
		n = int64(sizes[tag]) - 1
	case tag < tagStr32 && len(b) >= 2:
		n = 2 + (int64(tag&0xf)<<8 | int64(b[1]))
	case tag == tagStr32 && len(b) >= 5:
		n = 5 + int64(le.Uint32(b[1:]))
	default:
		return 0, false
	}
	return int(n), n < int64(len(b))
}

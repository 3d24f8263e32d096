package pack

import (
	"bytes"
	"fmt"

	"github.com/inred-go/inred/internal/base/number"
)

// Check counts the entries in b, or says why b is not a run of whole entries.
// It also reports whether each is written as Put would write its text.
func Check(b []byte) (count int, shortest bool, err error) {
	shortest = true
	for at := 0; ; count++ {
		var plain int
		if at, plain = skipPlain(b, at); at == len(b) {
			return count + plain, shortest, nil
		}
		count += plain
		v, size := ReadChecked(b[at:])
		if size == 0 {
			return 0, false, fmt.Errorf("entry %d is malformed", count)
		}
		shortest = shortest && v.Size() == size && v.IsInt != isString(b[at])
		at += size
	}
}

// skipPlain counts off the entries that a glance shows to be whole and shortest.
// It makes no calls, so that its variables stay in registers.
func skipPlain(b []byte, at int) (next, count int) {
	for ; at < len(b); count++ {
		tag := b[at]
		size := shortSize(tag)
		last := at + size - 1
		if size == 0 || last >= len(b) || int(b[last]) != size-1 {
			break
		}
		plain := true
		switch {
		case tag < tagStr6:
		case tag < tagInt13:
			plain = b[at+1] > '9' || b[last-1] > '9' || size-2 > number.MaxIntLen
		case tag < tagStr12:
			plain = tag != tagInt13 || b[at+1] >= tagStr6
		case tag == tagInt16:
			plain = int8(b[last-1])>>4 != int8(b[last-1])>>7
		case tag == tagInt64:
			n := int64(le.Uint64(b[at+1:]))
			plain = n != int64(int32(n))
		default: // the top byte must be more than the sign of the next
			plain = int8(b[last-1]) != int8(b[last-2])>>7
		}
		if !plain {
			break
		}
		at += size
	}
	return at, count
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

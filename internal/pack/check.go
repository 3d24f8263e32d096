package pack

import (
	"bytes"
	"fmt"
)

// Check counts the entries in b, or says why b is not a run of whole entries.
// It also reports whether each is written as Put would write its text.
func Check(b []byte) (count int, canonical bool, err error) {
	canonical = true
	for at := 0; at < len(b); count++ {
		n, ok := bodyLen(b[at:])
		var trailer [5]byte
		if !ok || !bytes.HasPrefix(b[at+n:], trailer[:putTrailer(trailer[:], n)]) {
			return 0, false, fmt.Errorf("entry %d is malformed", count)
		}
		v, next := Read(b, at)
		canonical = canonical && v.Size() == next-at && (v.IsInt || !Parse(v.Str).IsInt)
		at = next
	}
	return count, canonical, nil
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

package pack

// Find looks for v in the entry at b[at] and in every stride-th after it. It
// returns the offset of the first match, or -1. As in a listpack, at least
// HeaderLen bytes must come before at.
func Find(b []byte, at int, v Value, stride int) int {
	want, mask := ending(v)
	for at < len(b) {
		if at = scan(b, at, want, mask, stride); at >= len(b) {
			break
		}
		got, next := Read(b, at)
		if got == v {
			return at
		}
		at = Skip(b, next, stride-1)
	}
	return -1
}

// ending returns the word in which v's entry ends, if its size is in the table,
// and a mask of the bytes that belong to the entry. The end tells names such as
// "user:17" and "user:18" apart, and its last byte is the length.
func ending(v Value) (word, mask uint64) {
	if len(v.Str) > MaxShort {
		return 1, 0 // equals nothing
	}
	var buf [8 + MaxShort + 2]byte
	size := Put(buf[8:], v)
	return le.Uint64(buf[size:]), ^uint64(0) << (8 * uint(8-min(size, 8)))
}

// scan advances by strides to an entry that needs a closer look, or to the end.
// It makes no calls, so that its variables stay in registers.
func scan(b []byte, at int, want, mask uint64, stride int) int {
	for at < len(b) {
		next := at + shortSize(b[at])
		if next == at || le.Uint64(b[next-8:next])&mask == want {
			break
		}
		for n := stride; n > 1 && next < len(b); n-- {
			size := shortSize(b[next])
			if size == 0 {
				return at
			}
			next += size
		}
		at = next
	}
	return at
}

// shortSize is sizes[tag]. Each step of a walk waits for the one before, so the
// commonest case spares it the second load.
func shortSize(tag byte) int {
	if tag&0xc0 == tagStr6 {
		return int(tag) - (tagStr6 - 2)
	}
	return int(sizes[tag])
}

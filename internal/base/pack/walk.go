package pack

// sizes holds the size of an entry by its first byte, or 0 if that takes more.
var sizes = func() (s [256]uint8) {
	for tag := range tagStr12 {
		switch {
		case tag < tagStr6:
			s[tag] = 2
		case tag < tagInt13:
			s[tag] = uint8(tag-tagStr6) + 2
		default:
			s[tag] = 3
		}
	}
	s[tagInt16], s[tagInt24], s[tagInt32], s[tagInt64] = 4, 5, 6, 10
	return s
}()

// shortSize is sizes[tag]. Each step of a walk waits for the one before, so the
// commonest case spares it the second load.
func shortSize(tag byte) int {
	if tag&0xc0 == tagStr6 {
		return int(tag) - (tagStr6 - 2)
	}
	return int(sizes[tag])
}

// A rhythm is the shape of one entry or of two in a row. Neighbours often have
// the same, and while they do, a step need not wait for the byte that confirms it.
type rhythm struct {
	firstSize int
	lastAt    int // zero for one entry
	lastSize  int // zero if a size is not in the table
}

// minRun is the fewest repeats that make it worth looking for another rhythm.
const minRun = 4

func rhythmAt(b []byte, at, entries int) (r rhythm) {
	r.firstSize = int(sizes[b[at]])
	if r.lastAt = r.firstSize * (entries - 1); at+r.lastAt < len(b) {
		r.lastSize = int(sizes[b[at+r.lastAt]])
	}
	return r
}

func (r rhythm) size() int { return r.lastAt + r.lastSize }

func (r rhythm) holds(b []byte, at int) bool {
	return uint(at+r.lastAt) < uint(len(b)) && int(sizes[b[at+r.lastAt]]) == r.lastSize && int(sizes[b[at]]) == r.firstSize
}

// Next returns the offset after the entry at b[at].
func Next(b []byte, at int) int {
	if size := sizes[b[at]]; size != 0 {
		return at + int(size)
	}
	return nextWide(b, at)
}

//go:noinline
func nextWide(b []byte, at int) int {
	_, at = Read(b, at)
	return at
}

// Prev returns the offset of the entry that ends before b[end].
func Prev(b []byte, end int) int {
	n := 0
	for shift := uint(0); ; shift += 7 {
		end--
		n |= int(b[end]&0x7f) << (shift & 31)
		if b[end] < 0x80 {
			return end - n
		}
	}
}

// Skip returns the offset n entries after at, or len(b) if there are fewer.
func Skip(b []byte, at, n int) int {
	for n >= 4*minRun && at < len(b) {
		r, before := rhythmAt(b, at, 2), n
		for r.lastSize != 0 && n >= 2 && r.holds(b, at) {
			at, n = at+r.size(), n-2
		}
		if before-n < 2*minRun {
			break
		}
	}
	return walk(b, at, n)
}

// walk is Skip, one entry at a time.
func walk(b []byte, at, n int) int {
	for ; n > 0 && at < len(b); n-- {
		if size := shortSize(b[at]); size != 0 {
			at += size
		} else {
			_, at = Read(b, at)
		}
	}
	return at
}

// Seek returns the offset of entry i of the count entries in b[from:], walking
// from the nearer end. An i of count gives len(b).
func Seek(b []byte, from, i, count int) int {
	if i <= count/2 {
		return Skip(b, from, i)
	}
	at := len(b)
	for ; i < count; i++ {
		at = Prev(b, at)
	}
	return at
}

// Count returns the number of entries in b.
func Count(b []byte) (n int) {
	for at := 0; at < len(b); at = Next(b, at) {
		n++
	}
	return n
}

package pack

import "github.com/inred-go/inred/internal/base/view"

// Find looks for v in the entry at b[at] and in every stride-th after it. It
// returns the offset of the first match, or -1, and the strides that led there.
func Find(b []byte, at int, v Value, stride int) (found, strides int) {
	var p probe
	p.set(v)
	for ; at < len(b); strides++ {
		// A probe reads the word that ends with an entry, so it cannot take the first bytes.
		if at >= HeaderLen && sizes[b[at]] != 0 {
			if stride <= 2 {
				at, strides = p.gallop(b, at, stride, strides)
			}
			if at, strides = p.scan(b, at, stride, strides); at == len(b) {
				break
			}
		}
		got, next := Read(b, at)
		if got == v {
			return at, strides
		}
		if at = next; stride > 1 {
			at = walk(b, at, stride-1)
		}
	}
	return -1, strides
}

// probe holds the two ends of an entry whose size is in the table. The last
// word includes the length and tells "user:17" from "user:18"; the first tells
// apart names that end alike, such as mail addresses.
type probe struct {
	last, mask uint64 // the mask covers the bytes that belong to the entry
	first      uint64 // zero if the entry is too short to need it
}

func (p *probe) set(v Value) {
	s := view.Bytes(v.Str)
	switch n := len(s); {
	case v.IsInt:
		var buf [8 + 10]byte
		size := Put(buf[8:], v)
		p.last, p.mask = le.Uint64(buf[size:]), lastBytes(min(size, 8))
	case n < 8:
		word := uint64(tagStr6|n) << 56
		for _, c := range s {
			word = word>>8 | uint64(c)<<56
		}
		p.last, p.mask = word>>8|uint64(n+1)<<56, lastBytes(min(n+2, 8))
	case n <= MaxShort:
		p.last, p.mask = le.Uint64(s[n-8:])>>8|uint64(n+1)<<56, lastBytes(8)
		p.first = le.Uint64(s)<<8 | uint64(tagStr6|n)
	default:
		p.last = 1 // with no mask, it equals nothing
	}
}

func lastBytes(n int) uint64 { return ^uint64(0) << (uint(64-8*n) & 63) }

// gallop is scan for a stride of 1 or 2, as far as the strides keep a rhythm.
func (p *probe) gallop(b []byte, at, stride, strides int) (int, int) {
	last, mask := p.last, p.mask
	for at < len(b) {
		r, before := rhythmAt(b, at, stride), strides
		if r.lastSize == 0 {
			break
		}
		for ; r.holds(b, at); at, strides = at+r.size(), strides+1 {
			if end := at + r.firstSize; le.Uint64(b[end-8:end:len(b)])&mask == last {
				return at, strides
			}
		}
		if strides-before < minRun {
			break
		}
	}
	return at, strides
}

// scan advances by strides to an entry that needs a closer look, or to the end.
// It makes no calls, so that its variables stay in registers.
func (p *probe) scan(b []byte, at, stride, strides int) (int, int) {
	for ; at < len(b); strides++ {
		next := at + shortSize(b[at])
		if next == at {
			break
		}
		if le.Uint64(b[next-8:next])&p.mask == p.last && (p.first == 0 || next-at >= 8 && le.Uint64(b[at:]) == p.first) {
			break
		}
		for n := stride; n > 1 && next < len(b); n-- {
			size := shortSize(b[next])
			if size == 0 {
				return at, strides
			}
			next += size
		}
		at = next
	}
	return at, strides
}

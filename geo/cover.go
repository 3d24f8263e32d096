package geo

import (
	"cmp"
	"math/bits"
	"slices"
)

// A span is a range of hashes, ends included.
type span struct{ first, last uint64 }

// scores returns the same range in scores. The 1 takes in fractions, which a
// caller's own scores may have.
func (s span) scores() (low, high float64) {
	return float64(int64(s.first)), float64(int64(s.last + 1))
}

// A rect is a range of steps in both directions, ends included.
type rect struct{ x0, x1, y0, y1 uint32 }

func (r rect) cells() uint64 { return uint64(r.x1-r.x0+1) * uint64(r.y1-r.y0+1) }

// cover appends to dst, in order, disjoint spans that hold all of the area.
func (s *sieve) cover(dst []span) []span {
	clamp := func(v float64) uint32 { return uint32(min(max(v, 0), steps)) }
	x, y := s.x+0.5, s.y+0.5
	west, east := x-s.reachX, x+s.reachX
	r := rect{clamp(west), clamp(east), clamp(y - s.reachY), clamp(y + s.reachY)}

	// Each span costs a seek and each needless cell a look at its places. A
	// slack that follows the longer side keeps the spans few for a thin box.
	side := uint64(2*max(s.reachX, min(s.reachY, steps/2))) + 2
	slack := max(r.cells()/8, side*side/64)

	dst = r.split(dst, slack)
	if west <= 0 {
		dst = rect{clamp(west + steps), steps, r.y0, r.y1}.split(dst, slack)
	}
	if east >= steps {
		dst = rect{0, clamp(east - steps), r.y0, r.y1}.split(dst, slack)
	}
	slices.SortFunc(dst, func(a, b span) int { return cmp.Compare(a.first, b.first) })

	// Gaps of a few hashes always close, because scores above 2^53 are rounded.
	merged := dst[:1]
	for _, next := range dst[1:] {
		if open := &merged[len(merged)-1]; next.first <= open.last+8 {
			open.last = max(open.last, next.last)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// split appends spans that cover r, each with at most slack cells outside it.
// The hashes of a rect lie between those of its corners, and the longest run of
// strangers among them is where the corners' highest differing bit flips.
func (r rect) split(dst []span, slack uint64) []span {
	first, last := interleave(r.x0, r.y0), interleave(r.x1, r.y1)
	if last-first+1-r.cells() <= slack {
		return append(dst, span{first, last})
	}
	bit := bits.Len64(first^last) - 1
	below := uint32(1)<<(bit/2) - 1
	low, high := r, r
	if bit%2 == 1 {
		low.x1, high.x0 = r.x0|below, r.x1&^below
	} else {
		low.y1, high.y0 = r.y0|below, r.y1&^below
	}
	return high.split(low.split(dst, slack), slack)
}

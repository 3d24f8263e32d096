package geo

import (
	"math"
	"math/bits"
)

// The bits of a hash that hold each coordinate. Masking keeps their order, so
// coordinates compare without being decoded.
const xBits, yBits = 0xaaaaaaaaaaaaaaaa, 0x5555555555555555

const noHash = math.MaxUint64

// A rect is a range of steps in both directions, given by the hashes of its
// south-west and north-east cells. All its hashes lie between those two.
type rect struct{ first, last uint64 }

// next returns the least hash in r that is at least hash, or noHash. It halves r
// where the corners' highest differing bit flips, and follows the half that
// reaches far enough.
func (r rect) next(hash uint64) uint64 {
	if hash > r.last {
		return noHash
	}
	for hash > r.first {
		at := (bits.Len64(r.first^r.last) - 1) & 63
		bit := uint64(1) << at
		below := yBits << (at & 1) & (bit - 1)
		if lowLast := r.last&^bit | below; hash <= lowLast {
			r.last = lowLast
		} else {
			r.first = r.first&^below | bit
		}
	}
	return r.first
}

// A cover is the bounds of an area. They may run east across longitude 180, and
// then make two rects.
type cover struct {
	west, width, south, height uint64 // masked like a hash
	rects                      [2]rect
	wraps                      bool
	// tile is the low bits of a hash that vary within a square a few times as
	// large as the bounds. What lies in another is far away in score.
	tile uint64
}

func (s *sieve) cover() cover {
	x, y := s.x+0.5, s.y+0.5
	from, to := x-s.reachX, x+s.reachX
	switch {
	case to-from > steps-2:
		from, to = 0, steps
	case from <= 0:
		from += steps
	case to >= steps:
		to -= steps
	}
	masked := func(v float64) uint64 { return spread(uint32(min(max(int64(v), 0), steps))) }
	west, east, south, north := masked(from)<<1, masked(to)<<1, masked(y-s.reachY), masked(y+s.reachY)
	c := cover{west, east - west, south, north - south, [2]rect{{west | south, east | north}}, west > east, 0}
	c.tile = 1<<(2*bits.Len64(uint64(int64(2*max(s.reachX, s.reachY))))+2) - 1
	if c.wraps {
		c.rects = [2]rect{{west | south, 2*steps*steps | north}, {south, east | north}}
	}
	return c
}

func (c *cover) has(hash uint64) bool {
	return one(hash&xBits-c.west <= c.width)&one(hash&yBits-c.south <= c.height) != 0
}

// next returns the least hash in c that is at least hash, or noHash.
func (c *cover) next(hash uint64) uint64 {
	if c.wraps {
		return min(c.rects[0].next(hash), c.rects[1].next(hash))
	}
	return c.rects[0].next(hash)
}

// pieceEnd returns the greatest hash of c in the tile that holds a hash of c.
func (c *cover) pieceEnd(hash uint64) uint64 {
	corner, last := hash|c.tile, c.rects[0].last
	return min(corner&xBits, last&xBits) | min(corner&yBits, last&yBits)
}

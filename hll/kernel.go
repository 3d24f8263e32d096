package hll

import (
	"encoding/binary"
	"math/bits"
)

// These are the plain twins of the vector kernels.

const (
	smallRank  = 31 // the highest rank that a tally takes
	countShift = 48
)

// A tally sums up registers: its high bits count the empty ones, and to its low
// bits each of the others adds 2^(smallRank-rank).
type tally uint64

func (t tally) sum() int64 { return int64(t & (1<<countShift - 1)) }
func (t tally) count() int { return int(t >> countShift) }

// weights holds the tally of one register, by rank.
var weights = func() (w [64]tally) {
	w[0] = 1 << countShift
	for rank := 1; rank <= smallRank; rank++ {
		w[rank] = 1 << (smallRank - rank)
	}
	return w
}()

// The top bit of each register in three consecutive words.
const top0, top1, top2 = 0x0820820820820820, 0x2082082082082082, 0x8208208208208208

func words(b []byte) (w0, w1, w2 uint64) {
	return binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:]), binary.LittleEndian.Uint64(b[16:])
}

// tallyPlain returns the tally of d, or false if a rank is above smallRank.
func tallyPlain(d *dense) (t tally, ok bool) {
	eight := func(w uint64) tally {
		return weights[w&63] + weights[w>>6&63] + weights[w>>12&63] + weights[w>>18&63] +
			(weights[w>>24&63] + weights[w>>30&63] + weights[w>>36&63] + weights[w>>42&63])
	}
	var seen uint64
	for i := 0; i <= denseLen-12; i += 12 {
		lo, hi := binary.LittleEndian.Uint64(d[i:i+8]), binary.LittleEndian.Uint64(d[i+4:i+12])>>16
		t += eight(lo) + eight(hi)
		seen |= lo | hi
	}
	return t, seen&top0 == 0
}

// mergePlain lifts each register of dst to that of src.
func mergePlain(dst, src *dense) {
	const group = 24 // bytes in three words, which hold 32 registers
	for at := mergeSmall(dst, src, 0); at < denseLen; at = mergeSmall(dst, src, at+group) {
		for index := at * 8 / 6; index < (at+group)*8/6; index++ {
			dst.raise(index, src.get(index))
		}
	}
}

// mergeSmall merges from byte at on, and returns where a rank above smallRank
// stopped it. It treats three words as one number and never unpacks them.
func mergeSmall(dst, src *dense, at int) int {
	for ; uint(at) <= denseLen-24; at += 24 {
		out := dst[at : at+24 : at+24]
		a0, a1, a2 := words(out)
		b0, b1, b2 := words(src[at : at+24 : at+24])
		if (a0|b0)&top0|(a1|b1)&top1|(a2|b2)&top2 != 0 {
			break
		}

		// A top bit that survives the subtraction marks a >= b.
		d0, borrow := bits.Sub64(a0|top0, b0, 0)
		d1, borrow := bits.Sub64(a1|top1, b1, borrow)
		d2, _ := bits.Sub64(a2|top2, b2, borrow)
		g0, g1, g2 := d0&top0, d1&top1, d2&top2

		// Each mark becomes a mask that keeps a-b, to be added to b.
		m0, borrow := bits.Sub64(g0, g0>>5|g1<<59, 0)
		m1, borrow := bits.Sub64(g1, g1>>5|g2<<59, borrow)
		m2, _ := bits.Sub64(g2, g2>>5, borrow)
		b0, carry := bits.Add64(b0, d0&m0, 0)
		b1, carry = bits.Add64(b1, d1&m1, carry)
		b2, _ = bits.Add64(b2, d2&m2, carry)

		binary.LittleEndian.PutUint64(out, b0)
		binary.LittleEndian.PutUint64(out[8:], b1)
		binary.LittleEndian.PutUint64(out[16:], b2)
	}
	return at
}

// skipPlain passes over whole words of s while they hold no more than limit
// registers, 16,384 at most. It returns the start of a run and the registers
// before it.
func skipPlain(s sparse, limit int) (at, passed int) {
	const low, even = 0x0101010101010101, 0x00ff00ff00ff00ff
	var split uint64 // 0xff if the word starts with the second byte of a run
	for ; at <= len(s)-8; at += 8 {
		w := binary.LittleEndian.Uint64(s[at : at+8])

		// In a row of bytes that all look like the start of a long run, every
		// other one is. Adding one to the rows that start at odd places clears
		// them, and so tells them from those that start at even places.
		alike := (w >> 6 &^ (w >> 7) & low) * 0xff &^ split
		follows := alike<<8 | split
		evenRows := alike + alike&^follows&(low&^even)
		second := (even ^ evenRows<<8) & follows
		long := alike &^ second

		ranked := w >> 7 & low
		lengths := (w&(0x3f*low)&^(ranked*0x3c)&^long+low)&^second | w&second
		high := w & (0x3f * low) & long
		n := passed + sumBytes(lengths) + sumBytes(high)<<8
		if n > limit {
			break
		}
		passed, split = n, long>>56
	}
	if split != 0 {
		return at - 1, passed - (int(s[at-1]&0x3f)<<8 + 1)
	}
	return at, passed
}

func sumBytes(w uint64) int {
	const even = 0x00ff00ff00ff00ff
	return int((w&even + w>>8&even) * 0x0001000100010001 >> 48)
}

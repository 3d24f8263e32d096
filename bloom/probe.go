package bloom

import "math/bits"

// Where a hash puts its bits is part of the byte form. For each round, the high
// bits of h pick the block; byte i of stir(h), modulo 64, picks the bit in word
// i; and stir(stir(h)) is the next round's h.

const golden = 0x9e3779b97f4a7c15

func stir(h uint64) uint64 { return (h ^ h>>32) * golden }

func bit(picks uint64) uint64 { return 1 << (picks & 63) }

// block returns the words that h picks.
func (f *Filter) block(h uint64) []uint64 { return f.words[f.blockStart(h):][:f.width] }

func (f *Filter) blockStart(h uint64) int {
	word, _ := bits.Mul64(h, uint64(len(f.words)))
	return int(word) & -int(f.width)
}

func (f *Filter) mustHaveRoom() {
	if f.words == nil {
		panic("bloom: add to a Filter that did not come from New")
	}
}

// addPlain sets h's bits and reports whether any was missing.
func (f *Filter) addPlain(h uint64) bool {
	f.mustHaveRoom()
	all := uint64(1)
	for range f.rounds {
		block, picks := f.block(h), stir(h)
		h = stir(picks)
		for i, w := range block {
			all &= w >> (picks & 63)
			block[i] = w | bit(picks)
			picks >>= 8
		}
	}
	return all == 0
}

// containsPlain reports whether all of h's bits are set. It does not branch on
// single bits, so the processor can start on the next key while this one loads.
func (f *Filter) containsPlain(h uint64) bool {
	for rounds := f.rounds; rounds > 0; rounds-- {
		block, picks := f.block(h), stir(h)
		h = stir(picks)
		all := uint64(1)
		for _, w := range block {
			all &= w >> (picks & 63)
			picks >>= 8
		}
		if rounds == 1 || all == 0 {
			return all != 0
		}
	}
	return false
}

// touch starts the loads of all the hashes' first blocks at once, since Go has
// no prefetch.
//
//go:noinline
func (f *Filter) touch(hashes []uint64) (sum uint64) { //nolint:unparam // the result keeps the loads
	for _, h := range hashes {
		if word, _ := bits.Mul64(h, uint64(len(f.words))); word < uint64(len(f.words)) {
			sum += f.words[word]
		}
	}
	return sum
}

func (f *Filter) addAllPlain(hashes []uint64, added []bool) {
	f.touch(hashes)
	for i, h := range hashes {
		added[i] = f.addPlain(h)
	}
}

func (f *Filter) containsAllPlain(hashes []uint64, found []bool) {
	f.touch(hashes)
	for i, h := range hashes {
		found[i] = f.containsPlain(h)
	}
}

package bloom

import "math/bits"

// Where a hash puts its bits is part of the byte form. For each round, the high
// bits of h pick the block; byte i of stir(h), modulo 64, picks the bit in word
// i; and stir(stir(h)) is the next round's h.

const golden = 0x9e3779b97f4a7c15

func stir(h uint64) uint64 { return (h ^ h>>32) * golden }

func bit(picks uint64) uint64 { return 1 << (picks & 63) }

// start returns the index of the first word of h's block.
func (f *Filter) start(h uint64) int {
	word, _ := bits.Mul64(h, uint64(len(f.words)))
	return int(word) &^ (int(f.width) - 1)
}

func (f *Filter) block(h uint64) []uint64 { return f.words[f.start(h):][:f.width] }

func (f *Filter) mustHaveRoom() {
	if f.words == nil {
		panic("bloom: add to a Filter that did not come from New")
	}
}

func (f *Filter) add(h uint64) bool {
	f.mustHaveRoom()
	var missing uint64
	for range f.rounds {
		block, picks := f.block(h), stir(h)
		h = stir(picks)
		for i, w := range block {
			missing |= bit(picks) &^ w
			block[i] = w | bit(picks)
			picks >>= 8
		}
	}
	return missing != 0
}

func (f *Filter) contains(h uint64) bool {
	all := uint64(min(f.rounds, 1))
	for range f.rounds {
		block, picks := f.block(h), stir(h)
		h = stir(picks)
		for _, w := range block {
			all &= w >> (picks & 63)
			picks >>= 8
		}
	}
	return all != 0
}

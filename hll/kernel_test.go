package hll

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// ranks is the model of a sketch: one byte for each register.
type ranks [registers]uint8

// packInto writes the ranks one bit at a time.
func (r *ranks) packInto(d *dense) *dense {
	clear(d[:])
	for bit := range 6 * registers {
		d[bit/8] |= r[bit/6] >> (bit % 6) & 1 << (bit % 8)
	}
	return d
}

func randomRanks(rng *rand.Rand, below int) *ranks {
	var r ranks
	for i := range r {
		r[i] = uint8(rng.IntN(below))
	}
	return &r
}

func (r *ranks) tally() (t tally) {
	for _, rank := range r {
		if rank == 0 {
			t += 1 << countShift
		} else {
			t += 1 << (smallRank - rank)
		}
	}
	return t
}

func TestTallyKernel(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	buf := make([]byte, denseLen+64)
	for shift := range 64 {
		// Equal ranks drive one partial sum to its highest value.
		r := randomRanks(rng, smallRank+1)
		for i := range registers * (shift % 2) {
			r[i] = uint8(shift / 2)
		}
		d := r.packInto((*dense)(buf[shift:]))
		eachKernel(t, func(t *testing.T) {
			got, ok := tallyOf(d)
			require.True(t, ok)
			require.Equal(t, r.tally(), got, "shift %d", shift)
		})
	}
}

func TestTallyKernelNoticesEveryLargeRank(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for i := range 512 {
			for _, index := range []int{i, registers - 1 - i} {
				var d dense
				d.raise(index, uint8(smallRank+1+i%32))
				_, ok := tallyOf(&d)
				require.False(t, ok, "register %d", index)
				if i%32 == 31 || i < 32 {
					d.raise(index, maxRank+1)
					require.ErrorIs(t, d.check(), ErrCorrupt, "register %d", index)
				}
			}
		}
	})
}

func TestMergeKernel(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	src := make([]byte, denseLen+64)
	for shift := range 64 {
		a, b := randomRanks(rng, 64>>(shift%3)), randomRanks(rng, 64>>(shift%4))
		a[rng.IntN(registers)], b[rng.IntN(registers)] = maxRank, smallRank+1
		before, want := make([]byte, denseLen+128), make([]byte, denseLen+128)
		a.packInto((*dense)(before[shift:]))
		other := b.packInto((*dense)(src[shift*7%64:]))
		for i := range a {
			a[i] = max(a[i], b[i])
		}
		a.packInto((*dense)(want[shift:]))
		eachKernel(t, func(t *testing.T) {
			got := append([]byte(nil), before...)
			d := (*dense)(got[shift:])
			merge(d, other)
			require.Equal(t, want, got, "shift %d", shift)
			merge(d, d)
			require.Equal(t, want, got, "with itself, shift %d", shift)
		})
	}
}

func TestSkipKernel(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 3))
		data := make(sparse, 300+64+1)
		for shift := range 64 {
			// More and more bytes look like the start of a long run.
			for i := range data {
				if data[i] = byte(rng.Uint32()); rng.IntN(63) < shift {
					data[i] = data[i]&0x3f | longBit
				}
				// Few are very long, or a search would end in the first vector.
				if opcodes[data[i]].long != 0 && rng.IntN(200) > 0 {
					data[i] = longBit
				}
			}
			var starts []cursor
			for c := (cursor{}); c.at <= 300; {
				starts = append(starts, c)
				_, length, width := data[shift:].run(c.at)
				c = cursor{c.at + width, c.index + length}
			}
			for n := range 300 {
				edge := starts[rng.IntN(len(starts))].index
				for _, limit := range []int{max(edge-1, 0), edge, registers} {
					checkSkip(t, data[shift:][:n], starts, min(limit, registers))
				}
			}
		}
	})
}

// checkSkip requires skip to stop at the start of a run within the limit, and
// less than two words from the last such run.
func checkSkip(t *testing.T, s sparse, starts []cursor, limit int) {
	at, passed := skip(s, limit)
	found, last := false, 0
	for _, c := range starts {
		if c.at > len(s) || c.index > limit {
			break
		}
		found, last = found || c == cursor{at, passed}, c.at
	}
	if !found || last-at >= 16 {
		require.Failf(t, "wrong stop", "byte %d, register %d for limit %d in %x", at, passed, limit, s)
	}
}

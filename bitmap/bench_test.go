package bitmap

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/benchtest"
)

func BenchmarkOps(b *testing.B) { ops.Run(b) }
func TestOps(t *testing.T)      { require.NoError(t, ops.Check()) }

type step = benchtest.Step

// words is the baseline: bit i is 1<<(i%64) of word i/64.
type words []uint64

func wordsOf(b Bitmap) words {
	w := make(words, len(b)/8)
	for i := range w {
		w[i] = bits.Reverse64(binary.BigEndian.Uint64(b[8*i:]))
	}
	return w
}

func (w words) get(at int) bool { return at>>6 < len(w) && w[at>>6]&(1<<(at&63)) != 0 }

func (w words) count() (n int) {
	for _, x := range w {
		n += bits.OnesCount64(x)
	}
	return n
}

func (w words) next(from int) int {
	if x := w[from>>6] >> (from & 63); x != 0 {
		return from + bits.TrailingZeros64(x)
	}
	for i := from>>6 + 1; i < len(w); i++ {
		if w[i] != 0 {
			return i*64 + bits.TrailingZeros64(w[i])
		}
	}
	return -1
}

func (w words) field(at, width int) int {
	x := w[at>>6] >> (at & 63)
	if at&63+width > 64 {
		x |= w[at>>6+1] << (64 - at&63)
	}
	return int(x & (1<<width - 1))
}

func (w words) setField(at, width, v int) (was int) {
	was = w.field(at, width)
	diff := uint64(was^v) & (1<<width - 1)
	if w[at>>6] ^= diff << (at & 63); at&63+width > 64 {
		w[at>>6+1] ^= diff >> (64 - at&63)
	}
	return was
}

// row gives setup the same n bytes in both forms.
func row(op, shape string, setup func(b Bitmap, w words, bits int) (_, _ step)) benchtest.Row {
	return benchtest.Row{Op: op, Shape: shape, Setup: func(n int) (_, _ step) {
		b := make(Bitmap, n)
		switch shape {
		case "random":
			b = random(1, n)
		case "last":
			b[n-1] = 1
		case "sparse":
			for i := range n/100 + 1 {
				b[benchtest.Pick(i, n)] = 8
			}
		}
		return setup(b, wordsOf(b), 8*n)
	}}
}

func walk(b Bitmap, w words, _ int) (_, _ step) {
	return func(int) int { return sumBits(b) }, func(int) int { return sumWords(w) }
}

//go:noinline
func sumBits(b Bitmap) (sum int) {
	for at := range b.All() {
		sum += int(at)
	}
	return sum
}

//go:noinline
func sumWords(w words) (sum int) {
	for i, x := range w {
		for ; x != 0; x &= x - 1 {
			sum += i*64 + bits.TrailingZeros64(x)
		}
	}
	return sum
}

func inPlace(op string, ours func(*Bitmap, Bitmap), plain func(w, other words)) benchtest.Row {
	return row(op, "random", func(b Bitmap, w words, _ int) (_, _ step) {
		other := Bitmap(random(2, len(b)))
		otherWords := wordsOf(other)
		return func(i int) int { ours(&b, other); return benchtest.Bit(b.Get(int64(i & 255))) },
			func(i int) int { plain(w, otherWords); return benchtest.Bit(w.get(i & 255)) }
	})
}

func union(shape string, sources int) benchtest.Row {
	return row("Combine", shape, func(b Bitmap, w words, _ int) (_, _ step) {
		ours, plain := make([]Bitmap, sources), make([]words, sources)
		for i := range sources {
			ours[i] = random(byte(i), len(b))
			plain[i] = wordsOf(ours[i])
		}
		return func(i int) int {
				b, _ = Combine(b, Xor, ours...)
				return benchtest.Bit(b.Get(int64(i & 255)))
			}, func(i int) int {
				copy(w, plain[0])
				for _, other := range plain[1:] {
					xorWords(w, other)
				}
				return benchtest.Bit(w.get(i & 255))
			}
	})
}

func xorWords(w, other words) {
	for i, x := range other[:len(w)] {
		w[i] ^= x
	}
}

const width = 13

func fieldAt(i, bits int) int { return benchtest.Pick(i, bits/width) * width }

func field(i, bits int) Field {
	f, _ := Unsigned(width, int64(fieldAt(i, bits)))
	return f
}

// n is a length in bytes.
var ops = benchtest.Table{
	Package: "bitmap",
	Types:   []any{new(Bitmap), new(Field), new(Op)},
	Exempt:  []string{"Len", "Size", "Field.BytesNeeded", "Op.Check"},
	Sizes:   []int{48, 1000, 1 << 20},
	Rows: []benchtest.Row{
		row("Get", "random", func(b Bitmap, w words, n int) (_, _ step) {
			return func(i int) int { return benchtest.Bit(b.Get(int64(benchtest.Pick(i, n)))) },
				func(i int) int { return benchtest.Bit(w.get(benchtest.Pick(i, n))) }
		}),
		row("Set", "random", func(b Bitmap, w words, n int) (_, _ step) {
			return func(i int) int {
					was, _ := b.Set(int64(benchtest.Pick(i, n)), i&1 == 0)
					return benchtest.Bit(was)
				}, func(i int) int {
					at := benchtest.Pick(i, n)
					for at>>6 >= len(w) {
						w = append(w, 0)
					}
					was := w.get(at)
					if i&1 == 0 {
						w[at>>6] |= 1 << (at & 63)
					} else {
						w[at>>6] &^= 1 << (at & 63)
					}
					return benchtest.Bit(was)
				}
		}),
		row("Count", "random", func(b Bitmap, w words, _ int) (_, _ step) {
			return func(int) int { return int(b.Count()) }, func(int) int { return w.count() }
		}),
		row("CountRange", "random", func(b Bitmap, w words, n int) (_, _ step) {
			return func(i int) int {
					return int(b.CountRange(Range{Start: int64(i & 63), End: int64(n - 1 - i&31), Unit: Bits}))
				}, func(i int) int {
					first, last := i&63, n-1-i&31
					outside := bits.OnesCount64(w[first>>6]&(1<<(first&63)-1)) + bits.OnesCount64(w[last>>6]>>(last&63)>>1)
					return w[first>>6:last>>6+1].count() - outside
				}
		}),
		row("Next", "last", func(b Bitmap, w words, _ int) (_, _ step) {
			return func(i int) int { return int(b.Next(true, int64(i&7))) }, func(i int) int { return w.next(i & 7) }
		}),
		row("Next", "random", func(b Bitmap, w words, n int) (_, _ step) {
			return func(i int) int { return int(b.Next(true, int64(benchtest.Pick(i, n)))) },
				func(i int) int { return w.next(benchtest.Pick(i, n)) }
		}),
		row("Pos", "last", func(b Bitmap, w words, _ int) (_, _ step) {
			return func(i int) int { return int(b.Pos(true, Range{Start: int64(i & 7), End: -1})) },
				func(i int) int { return w.next(i & 7 * 8) }
		}),
		row("All", "random", walk),
		row("All", "sparse", walk),
		inPlace("And", (*Bitmap).And, func(w, other words) {
			for i, x := range other[:len(w)] {
				w[i] &= x
			}
		}),
		inPlace("Or", (*Bitmap).Or, func(w, other words) {
			for i, x := range other[:len(w)] {
				w[i] |= x
			}
		}),
		inPlace("Xor", (*Bitmap).Xor, xorWords),
		inPlace("Diff", (*Bitmap).Diff, func(w, other words) {
			for i, x := range other[:len(w)] {
				w[i] &^= x
			}
		}),
		union("two", 2),
		union("seven", 7),
		row("Clone", "random", func(b Bitmap, w words, _ int) (_, _ step) {
			return func(int) int { b = b.Clone(); return len(b) }, func(int) int { w = slices.Clone(w); return 8 * len(w) }
		}),
		row("Unsigned+Field", "zeros", func(b Bitmap, w words, n int) (_, _ step) {
			for i := range 100 {
				b.SetField(field(i, n), int64(i), Wrap)
				w.setField(fieldAt(i, n), width, i)
			}
			return func(i int) int { return int(b.Field(field(i, n))) }, func(i int) int { return w.field(fieldAt(i, n), width) }
		}),
		row("Unsigned+SetField", "zeros", func(b Bitmap, w words, n int) (_, _ step) {
			return func(i int) int { was, _ := b.SetField(field(i, n), int64(i), Wrap); return int(was) },
				func(i int) int { return w.setField(fieldAt(i, n), width, i) }
		}),
		row("Unsigned+AddField", "zeros", func(b Bitmap, w words, n int) (_, _ step) {
			return func(i int) int { now, _ := b.AddField(field(i, n), 1, Saturate); return int(now) },
				func(i int) int {
					at := fieldAt(i, n)
					now := min(w.field(at, width)+1, 1<<width-1)
					w.setField(at, width, now)
					return now
				}
		}),
	},
}

package bitmap

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var opNames = [...]string{And: "AND", Or: "OR", Xor: "XOR", Diff: "DIFF", Diff1: "DIFF1", AndOr: "ANDOR", One: "ONE", Not: "NOT"}

// byCounting combines sources one bit at a time.
func byCounting(op Op, sources []Bitmap) Bitmap {
	out := Bitmap{}
	for at := int64(0); ; at++ {
		n, inside := 0, false
		for _, s := range sources {
			if inside = inside || at < s.Len(); s.Get(at) {
				n++
			}
		}
		if !inside {
			return out
		}
		first := sources[0].Get(at)
		_, _ = out.Set(at, [...]bool{
			And: n == len(sources), Or: n > 0, Xor: n%2 == 1, One: n == 1, Not: !first,
			Diff: first && n == 1, Diff1: !first && n > 0, AndOr: first && n > 1,
		}[op])
	}
}

func randomSources(rng *rand.Rand, n int) []Bitmap {
	sources := make([]Bitmap, n)
	for i := range sources {
		lengths := []int{0, rng.IntN(9), rng.IntN(200), block - 1 + rng.IntN(3), rng.IntN(2*block + 99)}
		sources[i] = dirty(random(byte(rng.Uint32()), lengths[rng.IntN(len(lengths))]), rng.IntN(2)*3*block)
	}
	return sources
}

func TestCombine(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 4))
		for round := range 240 {
			op, sources := Op(round%8), randomSources(rng, 1+round/8%5)
			if op.Check(len(sources)) != nil {
				continue
			}
			want := byCounting(op, sources)
			for _, dst := range []Bitmap{nil, dirty(nil, 3*block), sources[rng.IntN(len(sources))]} {
				got, err := Combine(dst, op, sources...)
				require.NoError(t, err)
				require.Equal(t, string(want), string(got), "round %d", round)
				if len(got) > 0 && cap(dst) >= len(got) {
					require.Same(t, &dst[:1][0], &got[0])
				}
			}
		}
	})
}

func TestCombineInPlace(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	methods := []func(*Bitmap, Bitmap){And: (*Bitmap).And, Or: (*Bitmap).Or, Xor: (*Bitmap).Xor, Diff: (*Bitmap).Diff}
	for round := range 100 {
		op, two := Op(round%4), randomSources(rng, 2)
		want := byCounting(op, two)
		methods[op](&two[0], two[1])
		require.Equal(t, string(want), string(two[0]), "round %d", round)
	}
}

func TestCombineRefuses(t *testing.T) {
	dst := Bitmap{7}
	for op, n := range map[Op]int{And: 0, Not: 2, Diff: 1, Diff1: 1, AndOr: 1} {
		got, err := Combine(dst, op, make([]Bitmap, n)...)
		assert.ErrorIs(t, err, ErrSources)
		assert.Equal(t, Bitmap{7}, got)
	}
	_, err := Combine(dst, Not+1, dst)
	assert.ErrorIs(t, err, ErrOp)
}

func TestCombineIntoABufferDoesNotAllocate(t *testing.T) {
	dst, a := make(Bitmap, 5000), Bitmap(random(1, 5000))
	for _, op := range []Op{And, Diff1, One} {
		assert.Zero(t, testing.AllocsPerRun(5, func() { _, _ = Combine(dst, op, a, a[:9], a) }))
	}
}

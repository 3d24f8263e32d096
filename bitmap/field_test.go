package bitmap

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// edgy returns an integer near a power of two, or near its negative.
func edgy(rng *rand.Rand) int64 { return int64(1-2*rng.IntN(2))<<rng.IntN(64) + rng.Int64N(5) - 2 }

// fit is the overflow rule in integers that cannot overflow.
func fit(v *big.Int, signed bool, width int, mode Overflow) (int64, bool) {
	size, lowest := new(big.Int).Lsh(big.NewInt(1), uint(width)), new(big.Int)
	if signed {
		lowest.Neg(size).Rsh(lowest, 1)
	}
	above := new(big.Int).Sub(v, lowest)
	switch {
	case mode == Wrap || above.Sign() >= 0 && above.Cmp(size) < 0:
		return above.Mod(above, size).Add(above, lowest).Int64(), true
	case mode == Fail:
		return 0, false
	case above.Sign() < 0:
		return lowest.Int64(), true
	}
	return size.Add(size, lowest).Sub(size, big.NewInt(1)).Int64(), true
}

func TestFieldsAgainstBigIntegers(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for round := range 10000 {
		width, offset, mode, v := 1+rng.IntN(64), rng.Int64N(100), Overflow(rng.IntN(3)), edgy(rng)
		signed := width == 64 || rng.IntN(2) == 0
		f, err := newField(signed, int64(width), offset)
		require.NoError(t, err)

		b := dirty(random(byte(round), rng.IntN(24)), rng.IntN(20))
		model, raw := b.Clone(), new(big.Int)
		for i := range width {
			if b.Get(offset + int64(i)) {
				raw.SetBit(raw, width-1-i, 1)
			}
		}
		was, _ := fit(raw, signed, width, Wrap)
		require.Equal(t, was, b.Field(f))

		var got, want, now int64
		var ok, fits bool
		if exact := big.NewInt(v); round%2 == 0 {
			got, ok = b.AddField(f, v, mode)
			now, fits = fit(exact.Add(exact, big.NewInt(was)), signed, width, mode)
			want = now
		} else {
			if !signed || width < 64 && v < math.MinInt64+1<<(width-1) {
				exact.SetUint64(uint64(v)) // Redis takes these for large values
			}
			got, ok = b.SetField(f, v, mode)
			if now, fits = fit(exact, signed, width, mode); fits {
				want = was
			}
		}
		if !fits {
			now = was
		}
		for i := range width {
			_, _ = model.Set(offset+int64(i), now>>(width-1-i)&1 == 1)
		}
		require.Equal(t, []any{want, fits, model}, []any{got, ok, b}, "round %d", round)
	}
}

func TestFieldsRefused(t *testing.T) {
	_, err := Unsigned(64, 0)
	assert.ErrorIs(t, err, ErrFieldType)
	_, err = Signed(0, 0)
	assert.ErrorIs(t, err, ErrFieldType)
	_, err = Signed(8, math.MaxInt64)
	assert.ErrorIs(t, err, ErrOffset)
	_, err = ParseField("u8", "#2305843009213693952")
	assert.ErrorIs(t, err, ErrOffset, "the product must not wrap to zero")
}

func FuzzParseField(f *testing.F) {
	f.Add("i64", "4294967295")
	f.Add("u5", "#3")
	f.Add("u64", "-1")
	f.Fuzz(func(t *testing.T, typ, offset string) {
		if field, err := ParseField(typ, offset); err == nil {
			require.LessOrEqual(t, field.BytesNeeded(), 512<<20+8)
			require.Positive(t, field.BytesNeeded())
			require.Zero(t, Bitmap{0, 0, 0}.Field(field))
		}
	})
}

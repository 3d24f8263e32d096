package number

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/redistest"
)

var long = flag.Bool("long", false, "compare many more numbers with Redis")

func rounds() int {
	if *long {
		return 300_000
	}
	return 8000
}

var spellings = append(strings.Fields(`
	0 -0 +0 00 01 -01 1 -1 +1 +-1 - + 1_0 0x1_0 1a ١
	9223372036854775807 9223372036854775808 -9223372036854775808 -9223372036854775809
	18446744073709551615 18446744073709551616 18446744073709551617 99999999999999999999
	4611686018427387904 -4611686018427387904 4611686018427389000 9007199254740993
	1. .5 -.5 . .e1 1e 1e+ 1E3 1e+3 1e-3 1.5.5 1e1.5 0.1 0.2 1e22 1e23 5e-5 1e-7 12345.6789012345
	0x10 0X1P-2 -0x.8 0xA.b 0x 0x. 0xp1 0x1p 0x1e3 0b1 0o7 0x1.ffffffffffffffffp0
	inf +inf -inf INFINITY -Infinity infi infinityy nan -nan NaN nan(1)
	1e-400 0e-400 4e-324 1e-343 1.7976931348623157e308 1e309 1e400 0x1p-1074 0x1p-1075
	1e4932 -1e4932 1.18973149535723176502e4932 1.2e4932 1e5000 1e-4940 1e-4951 2e-4951 1e-5000
	0x1p16383 0x1p16384 0x1p-16445 0x1p-16446 0x3p-16447 0x1.00000000000000001p-16446
	1e99999999999999999999 1e-99999999999999999999 0e99999999999999999999 0x1p99999999999
	0.000000000000000005 -0.000000000000000005 0.999999999999999999 0x1p-18 0x3p-18 -1e-30`),
	"", " 1", "1 ", "\t1", "1\n", "1\x00", "\x001",
	"1."+strings.Repeat("0", maxExtendedLen-2), "1."+strings.Repeat("0", maxExtendedLen-1))

func TestParseIntAgreesWithRedis(t *testing.T) {
	redis := redistest.Start(t)
	for _, s := range spellings {
		redis.Do("SET", "k", s)
		want := redis.Do("INCRBY", "k", "0")
		n, ok := ParseInt(s)
		require.Equal(t, want.Kind == redistest.Integer, ok, "%q", s)
		require.Equal(t, want.Int, n, "%q", s)
	}
}

func TestAddReportsOverflow(t *testing.T) {
	edges := []int64{math.MinInt64, math.MinInt64 + 1, -1, 0, 1, math.MaxInt64 - 1, math.MaxInt64}
	for _, a := range edges {
		for _, b := range edges {
			want := new(big.Int).Add(big.NewInt(a), big.NewInt(b))
			sum, ok := Add(a, b)
			require.Equal(t, want.IsInt64(), ok, "%d + %d", a, b)
			require.True(t, !ok || sum == want.Int64(), "%d + %d", a, b)
		}
	}
}

func randomNumber(r *rand.Rand) string {
	sign := [...]string{"", "-"}[r.IntN(2)]
	switch r.IntN(6) {
	case 0:
		return fmt.Sprint(math.Float64frombits(r.Uint64()))
	case 1:
		return fmt.Sprintf("%s%d.%02d", sign, r.IntN(1000), r.IntN(100))
	case 2:
		return fmt.Sprintf("%s%de%d", sign, r.Uint64()>>r.IntN(64), r.IntN(70)-45)
	case 3:
		return fmt.Sprintf("%s%d.%017d", sign, r.Uint64()>>r.IntN(64), r.Uint64N(1e17))
	case 4: // runs of equal bits make ties and carries
		return fmt.Sprintf("%s0x%xp%d", sign, uint64(1)<<r.IntN(65)-uint64(r.IntN(3)), r.IntN(150)-130)
	}
	return sign + fmt.Sprint(r.Float64()*math.Pow10(r.IntN(30)-10))
}

func TestScoresAgreeWithRedis(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	inputs := append([]string(nil), spellings...)
	for exp := -1074; exp < 1024; exp++ {
		inputs = append(inputs, fmt.Sprint(math.Ldexp(1, exp)), fmt.Sprint("1e", exp*3/10))
	}
	for range rounds() {
		inputs = append(inputs, randomNumber(r))
	}
	var commands [][]string
	for _, s := range inputs {
		commands = append(commands, []string{"DEL", "z"}, []string{"ZADD", "z", s, "m"}, []string{"ZSCORE", "z", "m"})
	}
	// A listpack would drop the sign of zero.
	replies := redistest.Start(t, "--zset-max-listpack-entries", "0").Pipeline(commands)
	for i, s := range inputs {
		got := ""
		if f, ok := ParseFloat(s); ok {
			got = string(AppendFloat(nil, f))
		}
		require.Equal(t, replies[3*i+2].Text, got, "%q", s)
	}
}

func TestAddFloatAgreesWithRedis(t *testing.T) {
	redis := redistest.Start(t)
	if tiny := redis.Do("INCRBYFLOAT", "k", "18446744073709551617"); tiny.Text != "18446744073709551616" ||
		redis.Do("INCRBYFLOAT", "k", "-1").Text != "18446744073709551615" {
		t.Skip("this Redis does not compute with 80-bit floats")
	}
	r := rand.New(rand.NewPCG(3, 4))
	var pairs [][2]string
	for _, s := range spellings {
		pairs = append(pairs, [2]string{"0", s}, [2]string{s, s}, [2]string{s, "-" + s}, [2]string{s, "0.1"})
	}
	for total := "0"; len(pairs) < rounds(); {
		step := fmt.Sprintf("%.2f", r.NormFloat64()*100)
		pairs = append(pairs, [2]string{randomNumber(r), randomNumber(r)}, [2]string{total, step})
		total, _ = AddFloat(total, step)
	}
	var commands [][]string
	for _, p := range pairs {
		commands = append(commands, []string{"SET", "k", p[0]}, []string{"INCRBYFLOAT", "k", p[1]})
	}
	replies := redis.Pipeline(commands)
	for i, p := range pairs {
		got, err := AddFloat(p[0], p[1])
		if err != nil {
			got = "ERR " + err.Error()
		}
		require.Equal(t, replies[2*i+1].Text, got, "%.60q", p)
	}
}

func TestKnownAnswers(t *testing.T) {
	sum, err := AddFloat("0.1", "0.2")
	require.NoError(t, err)
	require.Equal(t, "0.3", sum)
	_, err = AddFloat("1", "1e999999999")
	require.ErrorIs(t, err, ErrNotFloat)
	_, err = AddFloat("inf", "-inf")
	require.ErrorIs(t, err, ErrNotFinite)
	require.Equal(t, "=99999999999999990000000", string(AppendFloat([]byte("="), 1e23)))
	require.Equal(t, "nan", string(AppendFloat(nil, math.NaN())))
}

func TestScoresJustOutOfRangeAreRefused(t *testing.T) {
	for _, s := range []string{"1.8e308", "2e-324"} {
		_, ok := ParseFloat(s)
		require.False(t, ok, s)
	}
}

func TestAllocations(t *testing.T) {
	buf := make([]byte, 0, 32)
	require.Zero(t, testing.AllocsPerRun(10, func() {
		f, _ := ParseFloat("-1234.5678")
		buf = AppendFloat(buf[:0], f)
	}))
	require.LessOrEqual(t, testing.AllocsPerRun(10, func() { _, _ = AddFloat("1234.56789012345000001", "0.1") }), 1.0)
}

func FuzzParse(f *testing.F) {
	for _, s := range spellings {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		want, err := strconv.ParseInt(s, 10, 64)
		n, ok := ParseInt(s)
		require.Equal(t, err == nil && strconv.FormatInt(want, 10) == s, ok)
		require.True(t, !ok || n == want)

		if score, ok := ParseFloat(s); ok {
			again, ok := ParseFloat(string(AppendFloat(nil, score)))
			require.True(t, ok)
			require.Equal(t, math.Float64bits(score), math.Float64bits(again))
		}
		if l, ok := scan(s); ok && !l.infinite {
			if quick, ok := l.quickExtended(); ok {
				exact, _ := l.bigExtended()
				require.Equal(t, exact, quick)
			}
		}
	})
}

// FuzzAddFloat holds the 128-bit arithmetic to math/big.
func FuzzAddFloat(f *testing.F) {
	f.Add(uint64(math.MaxUint64), uint64(1), int8(0), int8(-1), false)
	f.Add(uint64(1), uint64(3), int8(0), int8(-66), true)
	f.Fuzz(func(t *testing.T, a, b uint64, aExp, bExp int8, subtract bool) {
		x := new(big.Float).SetMantExp(new(big.Float).SetUint64(a), int(aExp))
		y := new(big.Float).SetMantExp(new(big.Float).SetUint64(b), int(bExp))
		if subtract {
			y.Neg(y)
		}
		want := strings.TrimSuffix(strings.TrimRight(new(big.Float).Add(x, y).Text('f', places), "0"), ".")
		if want == "-0" {
			want = "0"
		}
		got, err := AddFloat(x.Text('f', 128), y.Text('p', 0))
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}

func BenchmarkAddFloat(b *testing.B) {
	for _, value := range []string{"10.5", "1234.56789012345000001", "1e4000"} {
		b.Run("value="+value, func(b *testing.B) {
			for b.Loop() {
				_, _ = AddFloat(value, "0.25")
			}
		})
	}
}

func BenchmarkAppendFloat(b *testing.B) {
	buf := make([]byte, 0, 32)
	for _, f := range []float64{1700000000, 19.99, math.Pi} {
		b.Run(fmt.Sprintf("f=%v/impl=strconv", f), func(b *testing.B) {
			for b.Loop() {
				strconv.AppendFloat(buf, f, 'g', -1, 64)
			}
		})
		b.Run(fmt.Sprintf("f=%v/impl=inred", f), func(b *testing.B) {
			for b.Loop() {
				AppendFloat(buf, f)
			}
		})
	}
}

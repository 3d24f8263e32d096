package number

import (
	"bytes"
	"errors"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

// The errors of AddFloat, in Redis's words.
var (
	ErrNotFloat  = errors.New("value is not a valid float")
	ErrNotFinite = errors.New("increment would produce NaN or Infinity")
)

// AddFloat returns value+delta as INCRBYFLOAT does on x86-64: added with 64
// bits of precision and printed to 17 decimal places, less trailing zeros.
func AddFloat(value, delta string) (string, error) {
	x, xOK := parseExtended(value)
	y, yOK := parseExtended(delta)
	if !xOK || !yOK {
		return "", ErrNotFloat
	}
	sum := x.add(y)
	if max(x.exp, y.exp, sum.exp) > topExp {
		return "", ErrNotFinite
	}
	return string(sum.append(make([]byte, 0, 40))), nil
}

// An extended is mant * 2^exp, an 80-bit float of the x87. Mant is zero or has
// its top bit set. Subnormals keep all their bits: none can show in 17 places.
type extended struct {
	mant     uint64
	exp      int // above topExp for an infinity
	negative bool
}

const (
	topExp    = 16384 - 64
	bottomExp = -16446 - 63 // of half the least subnormal, which rounds to zero

	maxExtendedLen = 5<<10 - 1 // Redis's buffer
	places         = 17
)

func parseExtended(s string) (x extended, ok bool) {
	if len(s) > maxExtendedLen {
		return x, false
	}
	l, ok := scan(s)
	if !ok {
		return x, false
	}
	if l.infinite {
		x = extended{mant: 1 << 63, exp: topExp + 1}
	} else if x, ok = l.quickExtended(); !ok {
		x, ok = l.bigExtended()
	}
	x.negative = l.negative
	return x, ok
}

// powersOfFive are those below 2^63.
var powersOfFive = func() (p [28]uint64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = 5 * p[i-1]
	}
	return p
}()

// quickExtended converts a decimal whose digits fit in 127 bits, and whose
// denominator in 64.
func (l *literal) quickExtended() (extended, bool) {
	const maxDigits = 38
	exp := l.exp - len(l.fraction)
	if l.hex || len(l.whole)+len(l.fraction)+max(exp, 0) > maxDigits || -exp >= len(powersOfFive) {
		return extended{}, false
	}
	n := uint128{}.appendDigits(l.whole).appendDigits(l.fraction)
	for ; exp > 0; exp-- {
		n = n.appendDigits("0")
	}
	if exp == 0 || n == (uint128{}) {
		return n.round(0), true
	}
	up, down := n.leadingZeros()-1, bits.LeadingZeros64(powersOfFive[-exp])
	n, divisor := n.shiftLeft(up), powersOfFive[-exp]<<down
	hi, rem := bits.Div64(n.hi, n.lo, divisor)
	lo, rem := bits.Div64(rem, 0, divisor)
	return uint128{hi, lo | min(rem, 1)}.round(exp + down - up - 64), true
}

// bigExtended converts any finite literal that is in range.
func (l *literal) bigExtended() (extended, bool) {
	digits := strings.TrimLeft(l.whole+l.fraction, "0")
	if digits == "" {
		return extended{}, true
	}
	var f *big.Float
	if l.hex {
		n, _ := new(big.Int).SetString(digits, 16)
		f = new(big.Float).SetPrec(64).SetInt(n)
	} else {
		exp := l.exp - len(l.fraction)
		if magnitude := exp + len(digits); magnitude < -5000 || magnitude > 5000 {
			return extended{}, false
		}
		n, _ := new(big.Int).SetString(digits, 10)
		f = scaled(n, exp)
	}
	x := fromBig(f)
	if l.hex {
		x.exp += l.exp - 4*len(l.fraction)
	}
	vanishes := x.exp < bottomExp || (x.exp == bottomExp && x.mant == 1<<63 && f.Acc() != big.Below)
	return x, !vanishes && x.exp <= topExp
}

// scaled returns n * 10^exp, rounded once to 64 bits.
func scaled(n *big.Int, exp int) *big.Float {
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(exp, -exp))), nil)
	x, y, z := new(big.Float).SetInt(n), new(big.Float).SetInt(power), new(big.Float).SetPrec(64)
	if exp < 0 {
		return z.Quo(x, y)
	}
	return z.Mul(x, y)
}

func fromBig(f *big.Float) extended {
	exp := f.MantExp(nil) - 64
	mant, _ := new(big.Float).SetMantExp(f, -exp).Uint64()
	return extended{mant: mant, exp: exp}
}

func (x extended) add(y extended) extended {
	switch {
	case x.mant == 0:
		return y
	case y.mant == 0:
		return x
	case x.exp < y.exp || (x.exp == y.exp && x.mant < y.mant):
		x, y = y, x
	}
	// One spare bit on top takes the carry.
	a, b := uint128{hi: x.mant}.shiftRight(1), uint128{hi: y.mant}.shiftRight(1+x.exp-y.exp)
	if x.negative != y.negative {
		b = uint128{^b.hi, ^b.lo}.add(uint128{lo: 1})
	}
	sum := a.add(b).round(x.exp - 63)
	sum.negative = x.negative
	return sum
}

// append prints a finite x to 17 places, less trailing zeros and a zero's sign.
func (x extended) append(dst []byte) []byte {
	const one = 1e17
	var whole, fraction uint64
	if x.exp <= 0 {
		whole = x.mant >> -x.exp
		hi, lo := bits.Mul64(x.mant-whole<<-x.exp, one)
		if -x.exp < 64 {
			fraction = uint128{hi, lo}.shiftLeft(64 + x.exp).nearest()
		} else {
			fraction = uint128{hi, lo}.shiftRight(-x.exp - 64).nearest()
		}
		if fraction == one {
			whole, fraction = whole+1, 0
		}
	}
	if x.negative && (whole|fraction != 0 || x.exp > 0) {
		dst = append(dst, '-')
	}
	if x.exp > 0 {
		n := new(big.Int).SetUint64(x.mant)
		return append(dst, n.Lsh(n, uint(x.exp)).String()...)
	}
	dst = strconv.AppendUint(dst, whole, 10)
	if fraction == 0 {
		return dst
	}
	// The leading one keeps the zeros after the point, and then becomes it.
	dst = strconv.AppendUint(dst, one+fraction, 10)
	dst[len(dst)-places-1] = '.'
	return bytes.TrimRight(dst, "0")
}

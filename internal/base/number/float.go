package number

import (
	"math"
	"strconv"
)

// ParseFloat reads a score: a decimal or hexadecimal number, or an infinity.
// It refuses NaN, spaces, and numbers too large or too small for a float64.
// Redis 8.8 lets a few of those pass as infinity or zero, such as 1.8e308.
func ParseFloat(s string) (float64, bool) {
	if n, ok := ParseInt(s); ok {
		return float64(n), true
	}
	l, ok := scan(s)
	if !ok {
		return 0, false
	}
	if l.hex && !l.hasExp {
		s += "p0" // optional in C, but not in Go
	}
	f, err := strconv.ParseFloat(s, 64)
	if err != nil || (f == 0 && !l.isZero()) {
		return 0, false
	}
	return f, true
}

// AppendFloat appends a score as Redis prints it.
func AppendFloat(dst []byte, f float64) []byte {
	if math.Abs(f) <= 1<<62 && f == math.Trunc(f) && f != 0 {
		return strconv.AppendInt(dst, int64(f), 10)
	}
	if f != f {
		return append(dst, "nan"...)
	}
	if math.Signbit(f) {
		dst, f = append(dst, '-'), -f
	}
	switch {
	case f == 0:
		return append(dst, '0')
	case f > math.MaxFloat64:
		return append(dst, "inf"...)
	}
	n, exp := grisu(f)
	var buf [MaxIntLen]byte
	return appendDigits(dst, strconv.AppendUint(buf[:0], n, 10), exp)
}

// appendDigits lays out digits * 10^exp.
func appendDigits(dst, digits []byte, exp int) []byte {
	const zeros = "0000000"
	point := len(digits) + exp
	switch {
	case exp >= 0 && exp <= len(zeros):
		return append(append(dst, digits...), zeros[:exp]...)
	case exp < 0 && point <= 0 && (exp > -7 || point > -3):
		return append(append(append(dst, "0."...), zeros[:-point]...), digits...)
	case exp < 0 && point > 0 && (exp > -7 || point < 5):
		return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
	}
	dst = append(dst, digits[0])
	if len(digits) > 1 {
		dst = append(append(dst, '.'), digits[1:]...)
	}
	dst = append(dst, 'e')
	if point > 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, int64(point-1), 10)
}

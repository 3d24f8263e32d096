// Package number reads and writes numbers as Redis does.
package number

import (
	"math"
	"strconv"
	"strings"
)

// MaxIntLen is the length of the longest integer, "-9223372036854775808".
const MaxIntLen = 20

// ParseInt reads the one spelling of an integer that formatting it gives back:
// no plus sign, spaces, leading zeros or "-0".
func ParseInt(s string) (int64, bool) {
	digits := s
	if len(s) > 1 && s[0] == '-' {
		digits = s[1:]
	}
	if len(digits) == 0 || len(digits) >= MaxIntLen || digits[0]-'1' > 8 {
		return 0, s == "0"
	}
	var u uint64
	for i := range len(digits) {
		d := digits[i] - '0'
		if d > 9 {
			return 0, false
		}
		u = u*10 + uint64(d)
	}
	switch {
	case len(digits) == len(s) && u <= math.MaxInt64:
		return int64(u), true
	case len(digits) < len(s) && u <= 1<<63:
		return -int64(u), true
	}
	return 0, false
}

// Add returns a+b, or false if the sum overflows.
func Add(a, b int64) (int64, bool) {
	sum := a + b
	return sum, (sum > a) == (b > 0)
}

// ParseLooseUint reads a scan's cursor or half of a stream ID, where Redis allows
// leading space, a sign and zeros, and stops at a zero byte.
func ParseLooseUint(s string) (uint64, bool) {
	if n, ok := ParseInt(s); ok {
		return uint64(n), n >= 0
	}
	s, _, _ = strings.Cut(strings.TrimLeft(s, " \t\n\v\f\r"), "\x00")
	digits, negative := strings.CutPrefix(s, "-")
	if !negative {
		digits = strings.TrimPrefix(s, "+")
	}
	n, err := strconv.ParseUint(digits, 10, 64)
	if negative {
		n = -n
	}
	return n, err == nil
}

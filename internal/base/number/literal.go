package number

import "strings"

// A literal is a number as C's strtod spells it, taken apart.
type literal struct {
	negative, infinite, hex bool
	whole, fraction         string // digits before and after the point
	exp                     int    // of ten, or of two if hex
	hasExp                  bool
}

// maxExp is far beyond any float's range, and safe to compute with.
const maxExp = 1 << 26

// scan takes apart all of s. NaN is no literal.
func scan(s string) (l literal, ok bool) {
	s, l.negative = cutSign(s)
	if s != "" && s[0]|0x20 == 'i' {
		l.infinite = true
		return l, strings.EqualFold(s, "inf") || strings.EqualFold(s, "infinity")
	}
	marker := byte('e')
	if len(s) > 2 && s[0] == '0' && s[1]|0x20 == 'x' {
		l.hex, marker, s = true, 'p', s[2:]
	}
	l.whole, s = cutDigits(s, l.hex)
	if s != "" && s[0] == '.' {
		l.fraction, s = cutDigits(s[1:], l.hex)
	}
	if l.hasExp = s != "" && s[0]|0x20 == marker; l.hasExp {
		unsigned, negative := cutSign(s[1:])
		var digits string
		if digits, s = cutDigits(unsigned, false); digits == "" {
			return l, false
		}
		for i := range len(digits) {
			l.exp = min(l.exp*10+int(digits[i]-'0'), maxExp)
		}
		if negative {
			l.exp = -l.exp
		}
	}
	return l, s == "" && len(l.whole)+len(l.fraction) > 0
}

func (l *literal) isZero() bool {
	return strings.TrimLeft(l.whole, "0") == "" && strings.TrimLeft(l.fraction, "0") == ""
}

func cutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

func cutDigits(s string, hex bool) (digits, rest string) {
	i := 0
	for i < len(s) && (s[i]-'0' < 10 || (hex && s[i]|0x20-'a' < 6)) {
		i++
	}
	return s[:i], s[i:]
}

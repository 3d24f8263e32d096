// Package glob matches bytes against the patterns of KEYS and SCAN.
//
// A star stands for any bytes, a question mark for one, and [abc], [^abc] or
// [a-c] for one of a class. A backslash makes the next byte literal. No pattern
// is malformed: an open class ends with the pattern, and a last backslash
// stands for itself.
package glob

import "strings"

const special = `*?[]\`

// Match reports whether pattern matches all of s, in O(len(pattern)*len(s))
// time. As in Redis, only "" and "*" match the empty string.
func Match(pattern, s string) bool {
	if s == "" {
		return pattern == "" || pattern == "*"
	}
	// Every other token takes one byte, so only the latest star needs retrying.
	p, i := 0, 0
	afterStar, retry := -1, 0
	for i < len(s) {
		if p < len(pattern) {
			if pattern[p] == '*' {
				p++
				if p == len(pattern) {
					return true
				}
				afterStar, retry = p, i
				continue
			}
			if width, ok := matchToken(pattern[p:], s[i]); ok {
				p, i = p+width, i+1
				continue
			}
		}
		if afterStar < 0 {
			return false
		}
		retry++
		if c := pattern[afterStar]; c != '?' && c != '[' && c != '\\' {
			skip := strings.IndexByte(s[retry:], c)
			if skip < 0 {
				return false
			}
			retry += skip
		}
		p, i = afterStar, retry
	}
	return strings.TrimLeft(pattern[p:], "*") == ""
}

// matchToken returns the length of pattern's first token and whether it takes c.
func matchToken(pattern string, c byte) (width int, ok bool) {
	switch first := pattern[0]; {
	case first == '?':
		return 1, true
	case first == '[':
		return matchClass(pattern, c)
	case first == '\\' && len(pattern) > 1:
		return 2, pattern[1] == c
	default:
		return 1, first == c
	}
}

func matchClass(pattern string, c byte) (width int, ok bool) {
	rest, negated := strings.CutPrefix(pattern[1:], "^")
	for rest != "" && rest[0] != ']' {
		low, high, n := rest[0], rest[0], 1
		if low == '\\' && len(rest) > 1 {
			low, high, n = rest[1], rest[1], 2
		} else if len(rest) > 2 && rest[1] == '-' {
			high, n = rest[2], 3
		}
		// Redis on x86-64 orders the ends of a range as signed bytes.
		a, b := int8(low), int8(high)
		ok = ok || (min(a, b) <= int8(c) && int8(c) <= max(a, b))
		rest = rest[n:]
	}
	return len(pattern) - len(strings.TrimPrefix(rest, "]")), ok != negated
}

// Escape returns the pattern that matches s alone.
func Escape(s string) string {
	if !strings.ContainsAny(s, special) {
		return s
	}
	var b strings.Builder
	for i := range len(s) {
		if strings.IndexByte(special, s[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

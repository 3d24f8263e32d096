// Package cmath reads, writes and computes numbers as the C library under
// Redis's Lua does, where Go's answers differently.
package cmath

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/inred-go/inred/internal/base/number"
)

// Spaces are the bytes that C counts as white space.
const Spaces = " \t\n\v\f\r"

// Parse reads a number as strtod does, with spaces around it.
func Parse(s string) (float64, bool) {
	if n, ok := number.ParseInt(s); ok {
		return float64(n), true
	}
	s, _, _ = strings.Cut(s, "\x00")
	s = strings.Trim(s, Spaces)
	switch {
	case strings.Contains(s, "_"):
		return 0, false
	case strings.EqualFold(s, "-nan"):
		return invalid, true
	case strings.EqualFold(s, "+nan"):
		return nan, true
	case strings.ContainsAny(s, "xX") && !strings.ContainsAny(s, "pP"):
		s += "p0"
	}
	f, err := strconv.ParseFloat(s, 64)
	return Plain(f), err == nil || errors.Is(err, strconv.ErrRange)
}

// Append appends f as %g does, with so many digits.
func Append(b []byte, f float64, digits int) []byte {
	if n := int64(f); float64(n) == f && n != 0 && math.Abs(f) < 1e14 && digits >= 14 {
		return strconv.AppendInt(b, n, 10)
	}
	if name := NonFinite(f); name != "" {
		if math.Signbit(f) {
			b = append(b, '-')
		}
		return append(b, name...)
	}
	return strconv.AppendFloat(b, f, 'g', digits, 64)
}

// NonFinite returns "nan" or "inf", or nothing for a finite number.
func NonFinite(f float64) string {
	switch {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 0):
		return "inf"
	}
	return ""
}

// Truncate drops a fraction. What does not fit becomes the least integer, as on
// the processors where Redis mostly runs; Go leaves that to the platform.
func Truncate(f float64) int64 {
	if f >= -(1<<63) && f < 1<<63 {
		return int64(f)
	}
	return math.MinInt64
}

// Unsigned is Truncate with room for numbers up to 2^64.
func Unsigned(f float64) uint64 {
	if f >= 1<<63 {
		return uint64(Truncate(f-(1<<63))) ^ 1<<63
	}
	return uint64(Truncate(f))
}

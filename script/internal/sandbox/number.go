package sandbox

import (
	"errors"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/inred-go/inred/internal/base/number"
)

const (
	spaces    = " \t\n\v\f\r"
	precision = 14 // with which Lua prints numbers
)

// ParseNumber reads a number as C's strtod does, with spaces around it.
func ParseNumber(s string) (float64, bool) {
	if n, ok := number.ParseInt(s); ok {
		return float64(n), true
	}
	s = strings.Trim(s, spaces)
	switch {
	case strings.Contains(s, "_"):
		return 0, false
	case strings.ContainsAny(s, "xX") && !strings.ContainsAny(s, "pP"):
		s += "p0"
	}
	f, err := strconv.ParseFloat(s, 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// AppendNumber appends f as C's %g does, with so many digits.
func AppendNumber(b []byte, f float64, digits int) []byte {
	if n := int64(f); float64(n) == f && n != 0 && math.Abs(f) < 1e14 && digits >= precision {
		return strconv.AppendInt(b, n, 10)
	}
	if name := nonFinite(f); name != "" {
		if math.Signbit(f) {
			b = append(b, '-')
		}
		return append(b, name...)
	}
	return strconv.AppendFloat(b, f, 'g', digits, 64)
}

func nonFinite(f float64) string {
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

// ToString returns the text of a string or a number.
func ToString(v lua.LValue) (string, bool) {
	switch v := v.(type) {
	case lua.LString:
		return string(v), true
	case lua.LNumber:
		var digits [32]byte
		return string(AppendNumber(digits[:0], float64(v), precision)), true
	}
	return "", false
}

// ToFloat returns the value of a number, or of a string that spells one.
func (t *Thread) ToFloat(v lua.LValue) (float64, bool) {
	switch v := v.(type) {
	case lua.LNumber:
		return float64(v), true
	case lua.LString:
		t.Scan(len(v))
		return ParseNumber(string(v))
	}
	return 0, false
}

// coercions do arithmetic on strings. Left to itself gopher-lua reads them as
// Go does, so that "010" is eight.
func coercions() map[string]Func {
	funcs := map[string]Func{}
	for event, op := range map[string]func(a, b float64) float64{
		"__add": func(a, b float64) float64 { return a + b },
		"__sub": func(a, b float64) float64 { return a - b },
		"__mul": func(a, b float64) float64 { return a * b },
		"__div": func(a, b float64) float64 { return a / b },
		"__mod": func(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) },
		"__unm": func(a, _ float64) float64 { return -a },
		"__pow": math.Pow,
	} {
		funcs[event] = func(t *Thread) int {
			left, right := t.Get(1), t.Get(-1)
			a, leftOK := t.ToFloat(left)
			b, rightOK := t.ToFloat(right)
			if leftOK && rightOK {
				return t.Return(lua.LNumber(op(a, b)))
			}
			if handler := t.metamethod(right, event); handler != lua.LNil && right.Type() != lua.LTString {
				return t.Return(t.call(handler, left, right))
			}
			if leftOK {
				left = right
			}
			t.Errorf("attempt to perform arithmetic on a %s value", left.Type())
			return 0
		}
	}
	return funcs
}

package codec

import (
	"fmt"
	"math"

	"github.com/inred-go/inred/script/internal/cmath"
	"github.com/inred-go/inred/script/internal/lua"
)

type encoder struct {
	lua.Buffer
	t        *lua.Thread
	settings *jsonSettings
}

func encodeJSON(t *lua.Thread, settings *jsonSettings) int {
	oneArgument(t)
	e := encoder{t.NewBuffer(), t, settings}
	e.value(t.Get(1), 0)
	return t.Return(e.Finish())
}

func (e *encoder) refuse(v lua.Value, reason string) {
	e.t.Errorf("Cannot serialise %s: %s", v.Kind(), reason)
}

func (e *encoder) value(v lua.Value, depth int) {
	switch v.Kind() {
	case lua.KindString:
		e.quoted(v.String())
	case lua.KindNumber:
		e.number(v)
	case lua.KindBoolean:
		e.Add(v.String())
	case lua.KindTable:
		if depth++; depth > min(e.settings.get(encodeDepth), maxJSONDepth) {
			e.t.Errorf("Cannot serialise, excessive nesting (%d)", depth)
		}
		if n, ok := e.arrayLength(v.Table()); ok {
			e.array(v.Table(), n, depth)
		} else {
			e.object(v.Table(), depth)
		}
	case lua.KindNil, lua.KindUserdata:
		e.Add("null")
	default:
		e.refuse(v, "type not supported")
	}
}

func (e *encoder) number(v lua.Value) {
	f, _ := v.Num()
	if math.IsNaN(f) || math.IsInf(f, 0) {
		switch encodeInvalid.words[e.settings.get(encodeInvalid)] {
		case "off":
			e.refuse(v, "must not be NaN or Inf")
		case "null":
			e.Add("null")
			return
		}
		if math.IsNaN(f) {
			f = math.NaN() // without a sign
		}
	}
	e.Grow(32)
	e.B = cmath.Append(e.B, f, e.settings.get(digits))
}

var escapes = func() (table [256]string) {
	for c := range 0x20 {
		table[c] = fmt.Sprintf(`\u%04x`, c)
	}
	table[0x7f] = `\u007f`
	for i := range len(escapeLetters) {
		table[escapedBytes[i]] = `\` + escapeLetters[i:i+1]
	}
	return table
}()

const (
	escapeLetters = `"\/bfnrt`
	escapedBytes  = "\"\\/\b\f\n\r\t"
)

func (e *encoder) quoted(s string) {
	e.Add(`"`)
	plain := 0
	for i := range len(s) {
		if escape := escapes[s[i]]; escape != "" {
			e.Add(s[plain:i])
			e.Add(escape)
			plain = i + 1
		}
	}
	e.Add(s[plain:])
	e.Add(`"`)
}

// arrayLength reports whether a table is written as an array, and how long a one.
func (e *encoder) arrayLength(tb *lua.Table) (int, bool) {
	if tb.Meta.Field(arrayMark).IsTrue() {
		return tb.Len(), true
	}
	count, last, _ := shape(e.t, tb)
	ratio, safe := float64(e.settings.get(sparseRatio)), float64(e.settings.get(sparseSafe))
	if ratio > 0 && last > float64(count)*ratio && last > safe {
		if e.settings.get(sparseConvert) == 0 {
			e.refuse(tb.Value(), "excessively sparse array")
		}
		return 0, false
	}
	return int(min(last, math.MaxInt32)), count > 0
}

func (e *encoder) array(tb *lua.Table, n, depth int) {
	e.Add("[")
	for i := range n {
		if i > 0 {
			e.Add(",")
		}
		e.value(tb.At(i+1), depth)
	}
	e.Add("]")
}

func (e *encoder) object(tb *lua.Table, depth int) {
	e.Add("{")
	separator := ""
	for key, v := range e.t.All(tb) {
		e.Add(separator)
		switch key.Kind() {
		case lua.KindString:
			e.quoted(key.String())
		case lua.KindNumber:
			e.Add(`"`)
			e.number(key)
			e.Add(`"`)
		default:
			e.refuse(key, "table key must be a number or string")
		}
		e.Add(":")
		e.value(v, depth)
		separator = ","
	}
	e.Add("}")
}

package codec

import (
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/inred-go/inred/script/internal/sandbox"
)

type encoder struct {
	sandbox.Buffer
	t        *sandbox.Thread
	settings *jsonSettings
}

func encodeJSON(t *sandbox.Thread, settings *jsonSettings) int {
	oneArgument(t)
	e := encoder{t.NewBuffer(), t, settings}
	e.value(t.Get(1), 0)
	return t.Return(e.Finish())
}

func (e *encoder) refuse(v lua.LValue, reason string) {
	e.t.Errorf("Cannot serialise %s: %s", v.Type(), reason)
}

func (e *encoder) value(v lua.LValue, depth int) {
	switch v := v.(type) {
	case lua.LString:
		e.quoted(string(v))
	case lua.LNumber:
		e.number(v)
	case lua.LBool:
		e.Add(v.String())
	case *lua.LTable:
		if depth++; depth > min(e.settings.get(encodeDepth), maxJSONDepth) {
			e.t.Errorf("Cannot serialise, excessive nesting (%d)", depth)
		}
		if n, ok := e.arrayLength(v); ok {
			e.array(v, n, depth)
		} else {
			e.object(v, depth)
		}
	case *lua.LNilType, *lua.LUserData:
		e.Add("null")
	default:
		e.refuse(v, "type not supported")
	}
}

func (e *encoder) number(v lua.LNumber) {
	f := float64(v)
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
	e.B = sandbox.AppendNumber(e.B, f, e.settings.get(digits))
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
func (e *encoder) arrayLength(tb *lua.LTable) (int, bool) {
	if meta, ok := tb.Metatable.(*lua.LTable); ok && lua.LVAsBool(meta.RawGetString(arrayMark)) {
		return tb.Len(), true
	}
	count, last, _ := shape(e.t, tb)
	ratio, safe := float64(e.settings.get(sparseRatio)), float64(e.settings.get(sparseSafe))
	if ratio > 0 && last > float64(count)*ratio && last > safe {
		if e.settings.get(sparseConvert) == 0 {
			e.refuse(tb, "excessively sparse array")
		}
		return 0, false
	}
	return int(min(last, math.MaxInt32)), count > 0
}

func (e *encoder) array(tb *lua.LTable, n, depth int) {
	e.Add("[")
	for i := range n {
		if i > 0 {
			e.Add(",")
		}
		e.value(sandbox.At(tb, i+1), depth)
	}
	e.Add("]")
}

func (e *encoder) object(tb *lua.LTable, depth int) {
	e.Add("{")
	separator := ""
	for key, v := range e.t.All(tb) {
		e.Add(separator)
		switch key := key.(type) {
		case lua.LString:
			e.quoted(string(key))
		case lua.LNumber:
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

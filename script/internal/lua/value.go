package lua

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/inred-go/inred/script/internal/cmath"
)

// A Kind is the type of a Value.
type Kind uint8

// The kinds.
const (
	KindNil Kind = iota
	KindBoolean
	KindNumber
	KindString
	KindTable
	KindFunction
	KindThread
	KindUserdata
)

var kindNames = [...]string{"nil", "boolean", "number", "string", "table", "function", "thread", "userdata"}

// String returns the name that Lua's function "type" gives.
func (k Kind) String() string { return kindNames[k] }

const (
	precision     = 14 // with which Lua prints numbers
	longestNumber = 24
)

// Constant values.
var (
	Nil Value
	// Null is the only userdata, which JSON needs.
	Null = Value{bits: uint64(KindUserdata)}
)

// Bool returns a boolean as a value.
func Bool(b bool) Value {
	if b {
		return Value{bits: 1<<kindBits | uint64(KindBoolean)}
	}
	return Value{bits: uint64(KindBoolean)}
}

// Kind returns the type of v.
func (v Value) Kind() Kind {
	if v.isNumber() {
		return KindNumber
	}
	return Kind(v.bits)
}

// IsNil reports whether v is nil.
func (v Value) IsNil() bool { return v == Value{} }

// IsTrue reports whether v is neither nil nor false.
func (v Value) IsTrue() bool { return v.pointer != nil || v.bits > uint64(KindBoolean) }

// IsText reports whether v is a string or a number.
func (v Value) IsText() bool { return v.isNumber() || v.isString() }

func (v Value) float() float64 { return math.Float64frombits(v.bits) }

// Num returns v if it is a number.
func (v Value) Num() (float64, bool) {
	if v.isNumber() {
		return v.float(), true
	}
	return 0, false
}

// Str returns v if it is a string.
func (v Value) Str() (string, bool) {
	if v.isString() {
		return v.text(), true
	}
	return "", false
}

// Equal is Lua's == without metamethods.
func (v Value) Equal(w Value) bool {
	if v.isNumber() {
		return w.isNumber() && v.float() == w.float()
	}
	return v.bits == w.bits && (v.pointer == w.pointer || (w.isString() && v.text() == w.text()))
}

// Text returns the text of a string or a number.
func (v Value) Text() (string, bool) {
	if v.isNumber() {
		var digits [longestNumber]byte
		return string(cmath.Append(digits[:0], v.float(), precision)), true
	}
	return v.Str()
}

// String is Lua's tostring without metamethods.
func (v Value) String() string {
	switch kind := v.Kind(); kind {
	case KindNil:
		return "nil"
	case KindBoolean:
		return strconv.FormatBool(v.IsTrue())
	case KindUserdata:
		return "userdata: (nil)"
	case KindTable, KindFunction, KindThread:
		return fmt.Sprintf("%s: %p", kind, v.pointer)
	}
	s, _ := v.Text()
	return s
}

// ToFloat returns the value of a number, or of a string that spells one.
func (t *Thread) ToFloat(v Value) (float64, bool) {
	if s, ok := v.Str(); ok {
		t.Scan(len(s))
		return cmath.Parse(s)
	}
	return v.Num()
}

// NewString returns a copy of s, which counts as the script's memory.
func (t *Thread) NewString(s string) Value {
	t.Reserve(int64(len(s)))
	return String(strings.Clone(s))
}

// Clip shortens a script's text for a message, which Lua ends at a zero byte.
func Clip(s string) string {
	s, _, _ = strings.Cut(s[:min(len(s), 1<<10)], "\x00")
	return s
}

package sandbox

import (
	"iter"
	"math"

	lua "github.com/yuin/gopher-lua"
)

const (
	maxArray     = 1<<26 - 1 // gopher-lua's own bound
	slotSize     = 16
	readOnlyText = "Attempt to modify a readonly table"
)

// A sparseKey is a positive whole number kept among a table's other keys. Given
// the plain number, gopher-lua would pad the array up to it: a gigabyte for
// t[6e7] = true.
type sparseKey float64

func (sparseKey) String() string       { return "sparse key" }
func (sparseKey) Type() lua.LValueType { return lua.LTNumber }

// vacated is the value of a deleted sparseKey, so that a walk can go on from it.
var vacated lua.LValue = new(lua.LUserData)

// sealed is the metatable of read-only tables. Scripts never see it.
var sealed = NewTable(0, 0)

// NewTable returns a table with room for so many elements and named fields.
func NewTable(elements, fields int) *lua.LTable {
	return (*lua.LState)(nil).CreateTable(elements, fields)
}

// Seal makes a table read-only, so that scripts can share it.
func Seal(tb *lua.LTable) *lua.LTable {
	tb.Metatable = sealed
	return tb
}

func (t *Thread) readOnly(tb *lua.LTable) bool {
	meta, _ := tb.Metatable.(*lua.LTable)
	return meta == sealed || tb == t.env.globals
}

// writable returns the first argument, a table which the script may change.
func (t *Thread) writable() *lua.LTable {
	tb := t.table()
	if t.readOnly(tb) {
		t.Throw(lua.LString(readOnlyText))
	}
	return tb
}

// position returns a key that is a positive whole number.
func position(key lua.LValue) (float64, bool) {
	n, ok := key.(lua.LNumber)
	return float64(n), ok && n >= 1 && float64(n) == math.Floor(float64(n))
}

func element(tb *lua.LTable, n float64) lua.LValue {
	if n <= maxArray {
		if v := tb.RawGetInt(int(n)); v != lua.LNil {
			return v
		}
	}
	if v := tb.RawGetH(sparseKey(n)); v != vacated {
		return v
	}
	return lua.LNil
}

// Get is tb[key] without metamethods.
func Get(tb *lua.LTable, key lua.LValue) lua.LValue {
	if n, ok := position(key); ok {
		return element(tb, n)
	}
	return tb.RawGetH(key)
}

// At is Get for a number.
func At(tb *lua.LTable, i int) lua.LValue {
	if i < 1 {
		return tb.RawGetH(lua.LNumber(i))
	}
	return element(tb, float64(i))
}

// Put is tb[key] = v without metamethods.
func (t *Thread) Put(tb *lua.LTable, key, v lua.LValue) {
	if n, ok := position(key); ok {
		t.putElement(tb, n, v)
		return
	}
	t.checkKey(key)
	if v != lua.LNil || tb.RawGetH(key) != lua.LNil {
		tb.RawSetH(key, v)
	}
}

func (t *Thread) checkKey(key lua.LValue) {
	switch key := key.(type) {
	case lua.LString:
		t.Scan(len(key))
	case *lua.LNilType:
		t.Errorf("table index is nil")
	case lua.LNumber:
		if math.IsNaN(float64(key)) {
			t.Errorf("table index is NaN")
		}
	}
}

// PutAt is Put for a number.
func (t *Thread) PutAt(tb *lua.LTable, i int, v lua.LValue) {
	if t.Step(1); i < 1 {
		t.Put(tb, lua.LNumber(i), v)
		return
	}
	t.putElement(tb, float64(i), v)
}

func (t *Thread) putElement(tb *lua.LTable, n float64, v lua.LValue) {
	length := tb.Len()
	switch {
	case n > float64(length+1):
		if v != lua.LNil {
			tb.RawSetH(sparseKey(n), v)
		} else if element(tb, n) != lua.LNil {
			tb.RawSetH(sparseKey(n), vacated)
		}
	case v != lua.LNil:
		t.store(tb, int(n), v)
		if int(n) > length {
			t.absorb(tb, int(n))
		}
	case int(n) < length:
		tb.RawSetInt(int(n), v)
	case int(n) == length:
		tb.Remove(length)
		Trimmed(tb, length-1)
	}
}

// Trimmed drops the nils at the end of an array of this length, which
// gopher-lua would pass over each time it needs the length.
func Trimmed(tb *lua.LTable, length int) *lua.LTable {
	for ; length > 0 && tb.RawGetInt(length) == lua.LNil; length-- {
		tb.Remove(length)
	}
	return tb
}

func (t *Thread) store(tb *lua.LTable, i int, v lua.LValue) {
	if i%largeBlock == 0 && tb.RawGetInt(i) == lua.LNil {
		t.Reserve(int64(i) * slotSize * 5 / 4) // append's next copy
	}
	tb.RawSetInt(i, v)
	if tb.RawGetH(sparseKey(i)) != lua.LNil {
		tb.RawSetH(sparseKey(i), lua.LNil)
	}
}

// absorb moves into the array the sparse keys that now continue it.
func (t *Thread) absorb(tb *lua.LTable, length int) {
	for i := length + 1; ; i++ {
		v := element(tb, float64(i))
		if v == lua.LNil {
			return
		}
		t.Step(1)
		t.store(tb, i, v)
	}
}

// next returns the entry after a key, or nil at the end.
func (t *Thread) next(tb *lua.LTable, key lua.LValue) (lua.LValue, lua.LValue) {
	if n, ok := position(key); ok {
		switch length := tb.Len(); {
		case n <= float64(length):
		case tb.RawGetH(sparseKey(n)) != lua.LNil:
			key = sparseKey(n)
		case length == 0: // the walk has deleted the end of the array
			key = lua.LNil
		default:
			key = lua.LNumber(length)
		}
	}
	for {
		var v lua.LValue
		t.Step(1)
		if key, v = tb.Next(key); v == vacated {
			continue
		}
		if n, ok := key.(sparseKey); ok {
			key = lua.LNumber(n)
		}
		return key, v
	}
}

// All walks a table: the array, then the other keys in the order of their arrival.
func (t *Thread) All(tb *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, v lua.LValue) bool) {
		for key, v := t.next(tb, lua.LNil); key != lua.LNil && yield(key, v); {
			key, v = t.next(tb, key)
		}
	}
}

// Count returns the number of a table's entries.
func (t *Thread) Count(tb *lua.LTable) (n int) {
	for range t.All(tb) {
		n++
	}
	return n
}

package sandbox

import (
	lua "github.com/yuin/gopher-lua"
)

// The functions that rewritten scripts call in place of operators.
var (
	indexOp   = NewFunction(index)
	assignOp  = NewFunction(assign)
	concatOp  = NewFunction(concat)
	keyOp     = NewFunction(constructorKey)
	finishOp  = NewFunction(finishTable)
	boundOp   = NewFunction(loopBound)
	globalsOp = NewFunction(func(t *Thread) int { return t.Return(t.env.globals) })
)

const maxMetaChain = 100

func (t *Thread) metatable(v lua.LValue) *lua.LTable {
	switch v := v.(type) {
	case lua.LString:
		return t.env.stringMeta
	case *lua.LTable:
		if meta, ok := v.Metatable.(*lua.LTable); ok && meta != sealed {
			return meta
		}
	}
	return nil
}

func (t *Thread) metamethod(v lua.LValue, event string) lua.LValue {
	if meta := t.metatable(v); meta != nil {
		return meta.RawGetString(event)
	}
	return lua.LNil
}

func index(t *Thread) int { return t.Return(t.lookup(t.Get(1), t.Get(2))) }

func (t *Thread) lookup(object, key lua.LValue) lua.LValue {
	for range maxMetaChain {
		tb, isTable := object.(*lua.LTable)
		if isTable {
			if v := Get(tb, key); v != lua.LNil {
				return v
			}
		}
		switch handler := t.metamethod(object, "__index").(type) {
		case *lua.LFunction:
			return t.call(handler, object, key)
		case *lua.LNilType:
			if !isTable {
				t.Errorf("attempt to index a %s value", object.Type())
			}
			return lua.LNil
		default:
			object = handler
		}
	}
	t.Errorf("loop in gettable")
	return nil
}

func assign(t *Thread) int {
	object, key, v := t.Get(1), t.Get(2), t.Get(3)
	for range maxMetaChain {
		tb, isTable := object.(*lua.LTable)
		if isTable && t.readOnly(tb) {
			t.Errorf(readOnlyText)
		}
		handler := t.metamethod(object, "__newindex")
		switch {
		case isTable && (handler == lua.LNil || Get(tb, key) != lua.LNil):
			t.Put(tb, key, v)
			return 0
		case handler == lua.LNil:
			t.Errorf("attempt to index a %s value", object.Type())
		case handler.Type() == lua.LTFunction:
			t.call(handler, object, key, v)
			return 0
		}
		object = handler
	}
	t.Errorf("loop in settable")
	return 0
}

// concat works from the right, and joins each run of strings and numbers at once.
func concat(t *Thread) int {
	for top := t.GetTop(); top > 1; top = t.GetTop() {
		first := top + 1
		for first > 1 && lua.LVCanConvToString(t.Get(first-1)) {
			first--
		}
		if first < top {
			t.Replace(first, t.join(first, top))
		} else {
			first = top - 1
			t.Replace(first, t.concatObjects(t.Get(first), t.Get(top)))
		}
		t.SetTop(first)
	}
	return 1
}

func (t *Thread) join(first, last int) lua.LValue {
	const longestNumber = 24
	var size int64
	for i := first; i <= last; i++ {
		s, _ := t.Get(i).(lua.LString)
		size += int64(len(s)) + longestNumber
	}
	b := t.NewBuffer()
	b.Grow(int(min(size, maxString+1)))
	for i := first; i <= last; i++ {
		b.addText(t.Get(i))
	}
	return b.Finish()
}

// addText appends a string or a number, and reports whether v is one.
func (b *Buffer) addText(v lua.LValue) bool {
	switch v := v.(type) {
	case lua.LString:
		b.Add(string(v))
	case lua.LNumber:
		var digits [32]byte
		b.Add(string(AppendNumber(digits[:0], float64(v), precision)))
	default:
		return false
	}
	return true
}

func (t *Thread) concatObjects(left, right lua.LValue) lua.LValue {
	for _, operand := range []lua.LValue{left, right} {
		if handler := t.metamethod(operand, "__concat"); handler != lua.LNil {
			return t.call(handler, left, right)
		}
	}
	if lua.LVCanConvToString(left) {
		left = right
	}
	t.Errorf("attempt to concatenate a %s value", left.Type())
	return nil
}

// constructorKey is the key under which a table's constructor stores [key].
func constructorKey(t *Thread) int {
	if n, ok := position(t.Get(1)); ok {
		return t.Return(sparseKey(n))
	}
	t.checkKey(t.Get(1))
	return 1
}

// finishTable takes a new table, the number of its listed elements, and more of
// them. It returns the table with invariant 5 in force.
func finishTable(t *Thread) int {
	tb, length := t.table(), t.Int(2)
	for i := 3; i <= t.GetTop(); i++ {
		length++
		tb.RawSetInt(length, t.Get(i))
	}
	Trimmed(tb, length)
	for i := 1; i <= tb.Len(); i++ { // a listed element wins over a key
		t.store(tb, i, At(tb, i))
	}
	t.absorb(tb, tb.Len())
	return t.Return(tb)
}

// loopBound takes a part of a numeric for and its name, and returns a number.
func loopBound(t *Thread) int {
	f, ok := t.ToFloat(t.Get(1))
	if !ok {
		t.Errorf("'for' %s must be a number", t.Get(2))
	}
	return t.Return(lua.LNumber(f))
}

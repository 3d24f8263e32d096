package lua

import (
	"fmt"

	"github.com/inred-go/inred/script/internal/syntax"
)

const maxMetaChain = 100

var arithmeticEvents = [...]string{"__add", "__sub", "__mul", "__div", "__mod", "__pow", "__unm"}

// Metatable returns the metatable of a value, or nil.
func (t *Thread) Metatable(v Value) *Table {
	if tb := v.Table(); tb != nil {
		return tb.Meta
	}
	if v.isString() {
		return t.env.StringMeta
	}
	return nil
}

// Metamethod returns a field of a value's metatable.
func (t *Thread) Metamethod(v Value, event string) Value { return t.Metatable(v).Field(event) }

// eitherMetamethod prefers the left operand's.
func (t *Thread) eitherMetamethod(x, y Value, event string) Value {
	if handler := t.Metamethod(x, event); !handler.IsNil() {
		return handler
	}
	return t.Metamethod(y, event)
}

// sharedMetamethod returns nil unless both operands have the same one.
func (t *Thread) sharedMetamethod(x, y Value, event string) Value {
	if handler := t.Metamethod(x, event); x.Kind() == y.Kind() && handler.Equal(t.Metamethod(y, event)) {
		return handler
	}
	return Nil
}

// isLong reports whether v is a string that takes a while to hash or compare.
func (v Value) isLong() bool { return v.bits>>kindBits > bytesPerStep && !v.isNumber() }

// ScanText counts a pass over a value, if it is a string.
func (t *Thread) ScanText(v Value) {
	s, _ := v.Str()
	t.Scan(len(s))
}

// Index is object[key].
func (t *Thread) Index(object, key Value) Value {
	for depth := range maxMetaChain {
		t.ScanText(key)
		tb := object.Table()
		if tb != nil {
			if v := tb.Get(key); !v.IsNil() {
				return v
			}
		}
		switch handler := t.Metamethod(object, "__index"); {
		case handler.Function() != nil:
			return t.Apply(handler, object, key)
		case !handler.IsNil():
			object = handler
		case tb == nil:
			t.badIndex(object, depth)
		default:
			return Nil
		}
	}
	t.fault("loop in gettable")
	return Nil
}

func (t *Thread) badIndex(object Value, depth int) {
	var name variable
	if depth == 0 {
		name = t.frame.note().operands[0]
	}
	t.badOperand("index", object, name)
}

// assign is object[key] = v.
func (t *Thread) assign(object, key, v Value) {
	for depth := range maxMetaChain {
		t.ScanText(key)
		tb, handler := object.Table(), t.Metamethod(object, "__newindex")
		if tb == nil {
			t.badIndex(object, depth)
		}
		t.CheckWritable(tb)
		if handler.IsNil() || !tb.Get(key).IsNil() {
			t.Put(tb, key, v)
			return
		}
		t.checkKey(key)
		if handler.Function() != nil {
			t.Apply(handler, object, key, v)
			return
		}
		object = handler
	}
	t.fault("loop in settable")
}

func (t *Thread) arithmetic(op syntax.Op, x, y Value) Value {
	a, xOK := t.ToFloat(x)
	b, yOK := t.ToFloat(y)
	if xOK && yOK {
		return Number(op.Apply(a, b))
	}
	handler := t.eitherMetamethod(x, y, arithmeticEvents[op])
	switch names := t.frame.note().operands; {
	case !handler.IsNil():
	case xOK:
		t.badOperand("perform arithmetic on", y, names[1])
	default:
		t.badOperand("perform arithmetic on", x, names[0])
	}
	return t.Apply(handler, x, y)
}

// length is # for all but tables.
func (t *Thread) length(v Value) Value {
	s, ok := v.Str()
	if !ok {
		t.badOperand("get length of", v, t.frame.note().operands[0])
	}
	return Number(len(s))
}

func (t *Thread) equal(x, y Value) bool {
	if t.ScanText(x); x.Equal(y) {
		return true
	}
	handler := t.sharedMetamethod(x, y, "__eq")
	return !handler.IsNil() && t.Apply(handler, x, y).IsTrue()
}

// Less is x < y.
func (t *Thread) Less(x, y Value) bool {
	switch {
	case x.isNumber() && y.isNumber():
		return x.float() < y.float()
	case x.isString() && y.isString():
		t.ScanText(x)
		return x.text() < y.text()
	}
	handler := t.sharedMetamethod(x, y, "__lt")
	if handler.IsNil() && x.Kind() == y.Kind() {
		t.fault(fmt.Sprintf("attempt to compare two %s values", x.Kind()))
	} else if handler.IsNil() {
		t.fault(fmt.Sprintf("attempt to compare %s with %s", x.Kind(), y.Kind()))
	}
	return t.Apply(handler, x, y).IsTrue()
}

// lessEqual is x <= y, unless both are numbers.
func (t *Thread) lessEqual(x, y Value) bool {
	if x.Kind() != y.Kind() {
		return t.Less(x, y) // for its complaint
	}
	if handler := t.sharedMetamethod(x, y, "__le"); !handler.IsNil() {
		return t.Apply(handler, x, y).IsTrue()
	}
	return !t.Less(y, x)
}

// concat joins slots of the stack from the right, each run of strings and
// numbers at once.
func (t *Thread) concat(first, last int) Value {
	for last > first {
		start := last + 1
		for start > first && t.stack[start-1].IsText() {
			start--
		}
		if start < last {
			t.stack[start], last = t.Join(t.stack[start:last+1]...), start
			continue
		}
		x, y := t.stack[last-1], t.stack[last]
		handler := t.eitherMetamethod(x, y, "__concat")
		switch names := t.frame.note().joined[last-1-first:]; {
		case !handler.IsNil():
		case x.IsText():
			t.badOperand("concatenate", y, names[1])
		default:
			t.badOperand("concatenate", x, names[0])
		}
		result := t.Apply(handler, x, y)
		last--
		t.stack[last] = result
	}
	return t.stack[first]
}

// Join concatenates strings and numbers.
func (t *Thread) Join(parts ...Value) Value {
	var size int64
	for _, v := range parts {
		s, _ := v.Str()
		size += int64(len(s)) + longestNumber
	}
	b := t.NewBuffer()
	b.Grow(int(min(size, MaxString+1)))
	for _, v := range parts {
		b.AddText(v)
	}
	return b.Finish()
}

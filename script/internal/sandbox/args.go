package sandbox

import (
	"cmp"
	"math"

	lua "github.com/yuin/gopher-lua"
)

// Return pushes a function's only result.
func (t *Thread) Return(v lua.LValue) int {
	t.Push(v)
	return 1
}

// BadArg raises a complaint about an argument.
func (t *Thread) BadArg(i int, reason string) {
	var name string
	if frame, ok := t.GetStack(0); ok {
		fn, _ := t.GetInfo("f", frame, lua.LNil)
		name = t.env.names[fn.(*lua.LFunction)]
	}
	t.Errorf("bad argument #%d to '%s' (%s)", i, cmp.Or(name, "?"), reason)
}

func (t *Thread) badType(i int, want string) {
	got := "no value"
	if i <= t.GetTop() {
		got = t.Get(i).Type().String()
	}
	t.BadArg(i, want+" expected, got "+got)
}

// Arg returns an argument that must be there, even if it is nil.
func (t *Thread) Arg(i int) lua.LValue {
	if i > t.GetTop() {
		t.BadArg(i, "value expected")
	}
	return t.Get(i)
}

// Str returns an argument that is a string or a number. It counts a pass over it.
func (t *Thread) Str(i int) string {
	s := t.subject(i)
	t.Scan(len(s))
	return s
}

// subject is Str for a function that may look at only a part.
func (t *Thread) subject(i int) string {
	s, ok := ToString(t.Get(i))
	if !ok {
		t.badType(i, "string")
	}
	return s
}

func (t *Thread) strOr(i int, absent string) string {
	if t.Get(i) == lua.LNil {
		return absent
	}
	return t.Str(i)
}

// Num returns an argument that is a number or spells one.
func (t *Thread) Num(i int) float64 {
	f, ok := t.ToFloat(t.Get(i))
	if !ok {
		t.badType(i, "number")
	}
	return f
}

// Int is Num without the fraction, and small enough to add to a length.
func (t *Thread) Int(i int) int {
	const limit = math.MaxInt / 2
	return int(max(-limit, min(Truncate(t.Num(i)), limit)))
}

// IntOr is Int for an argument that may be absent.
func (t *Thread) IntOr(i, absent int) int {
	if t.Get(i) == lua.LNil {
		return absent
	}
	return t.Int(i)
}

// table returns the first argument, which must be a table.
func (t *Thread) table() *lua.LTable {
	tb, ok := t.Get(1).(*lua.LTable)
	if !ok {
		t.badType(1, "table")
	}
	return tb
}

func (t *Thread) function(i int) *lua.LFunction {
	fn, ok := t.Get(i).(*lua.LFunction)
	if !ok {
		t.badType(i, "function")
	}
	return fn
}

// Room checks that a function may push n more results.
func (t *Thread) Room(n int, complaint string) {
	if n > maxResults+3-t.GetTop() {
		t.Errorf("%s", complaint)
	}
	t.Step(max(n, 0))
}

// call returns the first result of a function.
func (t *Thread) call(fn lua.LValue, args ...lua.LValue) lua.LValue {
	t.Step(1)
	t.Push(fn)
	for _, arg := range args {
		t.Push(arg)
	}
	t.Call(len(args), 1)
	result := t.Get(-1)
	t.Pop(1)
	return result
}

package lua

import (
	"math"

	"github.com/inred-go/inred/script/internal/cmath"
)

const maxResults = 8000 // of a Func, with its arguments, as in Lua

// Top returns the number of values that the running Func has on the stack.
func (t *Thread) Top() int { return t.top - t.frame.base }

// SetTop drops values, or adds nils, until there are n.
func (t *Thread) SetTop(n int) {
	for t.Top() < n {
		t.Push(Nil)
	}
	t.top = t.frame.base + n
}

// Get returns one of the running Func's values, the first being 1, or nil.
func (t *Thread) Get(i int) Value {
	if slot := t.frame.base + i - 1; slot < t.top {
		return t.stack[slot]
	}
	return Nil
}

// Replace changes one of the running Func's values.
func (t *Thread) Replace(i int, v Value) { t.stack[t.frame.base+i-1] = v }

// Push adds a value to the stack.
func (t *Thread) Push(v Value) {
	t.need(t.top + 1)
	t.stack[t.top] = v
	t.top++
}

// Pop takes the last value off the stack.
func (t *Thread) Pop() Value {
	t.top--
	return t.stack[t.top]
}

// Return pushes values, and returns their number.
func (t *Thread) Return(values ...Value) int {
	for _, v := range values {
		t.Push(v)
	}
	return len(values)
}

// Room checks that a function may push n more results.
func (t *Thread) Room(n int, complaint string) {
	if n > maxResults-t.Top() {
		t.Errorf("%s", complaint)
	}
	t.Step(max(n, 0))
}

func (t *Thread) badType(i int, want Kind) {
	got := "no value"
	if i <= t.Top() {
		got = t.Get(i).Kind().String()
	}
	t.BadArg(i, want.String()+" expected, got "+got)
}

// Arg returns an argument that must be there, even if it is nil.
func (t *Thread) Arg(i int) Value {
	if i > t.Top() {
		t.BadArg(i, "value expected")
	}
	return t.Get(i)
}

// Str returns an argument that is a string or a number. It counts a pass over it.
func (t *Thread) Str(i int) string {
	s := t.Subject(i)
	t.Scan(len(s))
	return s
}

// Subject is Str for a function that may look at only a part.
func (t *Thread) Subject(i int) string {
	s, ok := t.Get(i).Text()
	if !ok {
		t.badType(i, KindString)
	}
	return s
}

// StrOr is Str for an argument that may be absent.
func (t *Thread) StrOr(i int, absent string) string {
	if t.Get(i).IsNil() {
		return absent
	}
	return t.Str(i)
}

// Num returns an argument that is a number or spells one.
func (t *Thread) Num(i int) float64 {
	f, ok := t.ToFloat(t.Get(i))
	if !ok {
		t.badType(i, KindNumber)
	}
	return f
}

// Int is Num without the fraction, and small enough to add to a length.
func (t *Thread) Int(i int) int {
	const limit = math.MaxInt / 2
	return int(max(-limit, min(cmath.Truncate(t.Num(i)), limit)))
}

// IntOr is Int for an argument that may be absent.
func (t *Thread) IntOr(i, absent int) int {
	if t.Get(i).IsNil() {
		return absent
	}
	return t.Int(i)
}

// Table returns an argument that must be a table.
func (t *Thread) Table(i int) *Table {
	tb := t.Get(i).Table()
	if tb == nil {
		t.badType(i, KindTable)
	}
	return tb
}

// Function returns an argument that must be a function.
func (t *Thread) Function(i int) Value {
	if t.Get(i).Function() == nil {
		t.badType(i, KindFunction)
	}
	return t.Get(i)
}

package lua

// Next is Lua's function "next", and NextElement is the one that ipairs returns.
// A for loop knows both, and does their work without a call.
var (
	Next        = NewFunction(next)
	NextElement = NewFunction(nextElement)
)

func next(t *Thread) int {
	tb := t.Table(1)
	e, _ := t.next(tb, t.after(tb, t.Get(2)))
	if e.key.IsNil() {
		return t.Return(Nil)
	}
	return t.Return(e.key, e.value)
}

func nextElement(t *Thread) int {
	i := t.Int(2) + 1
	if v := t.Table(1).At(i); !v.IsNil() {
		return t.Return(Number(i), v)
	}
	return 0
}

// The registers of a generic for. The compiler gives it at least two variables.
const (
	loopFunction = iota
	loopState
	loopControl
	loopCursor // of a walk with Next; nil reads as zero
	loopVariables
)

// iterateTable sets the variables of a generic for, if it is a plain walk of a table.
func (t *Thread) iterateTable(loop []Value) bool {
	tb, control := loop[loopState].Table(), loop[loopControl]
	switch fn := loop[loopFunction].Function(); {
	case tb == nil:
		return false
	case fn == NextElement && control.isNumber():
		key := control.float() + 1
		v := tb.element(Number(key))
		if v == nil || v.IsNil() {
			return false // a call finds the end
		}
		loop[loopControl].setNumber(key)
		loop[loopVariables].setNumber(key)
		loop[loopVariables+1] = *v
	case fn == Next && control.IsNil(): // and stays so, while the cursor moves
		e, at := t.next(tb, cursor(loop[loopCursor].float()))
		loop[loopCursor].setNumber(float64(at))
		loop[loopVariables], loop[loopVariables+1] = e.key, e.value
	default:
		return false
	}
	return true
}

// iterate calls the function of a generic for that starts at a slot of the stack.
func (t *Thread) iterate(loop, variables int) {
	t.top = loop + loopVariables
	for i := range loopCursor {
		t.Push(t.stack[loop+i])
	}
	t.Call(2, variables)
}

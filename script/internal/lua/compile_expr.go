package lua

import (
	"slices"

	"github.com/inred-go/inred/script/internal/syntax"
)

// fillBatch is how many elements a constructor stores at once. It is Lua's
// figure, which decides whether "b" or "a" is left in {"a", ..., [1]="b"}.
const fillBatch = 50

// known returns the value of a literal, or of a name in the read-only globals.
func (c *compiler) known(e syntax.Expr) (Value, bool) {
	var v Value
	switch e := syntax.Bare(e).(type) {
	case *syntax.Nil:
		return Nil, true
	case *syntax.Bool:
		v = Bool(e.Value)
	case *syntax.Number:
		v = Number(e.Value)
	case *syntax.String:
		v = text(e.Value)
	case *syntax.Global:
		v = c.env.Globals.Field(e.Name)
	case *syntax.Index:
		library, _ := e.Object.(*syntax.Global)
		if key, ok := e.Key.(*syntax.String); ok && library != nil {
			v = c.env.Globals.Field(library.Name).Table().Field(key.Value)
		}
	}
	return v, !v.IsNil()
}

func (c *compiler) describe(e syntax.Expr) variable {
	switch e := syntax.Bare(e).(type) {
	case *syntax.Local:
		if c.register(e) < 0 {
			return variable{"upvalue", e.Name}
		}
		return variable{"local", e.Name}
	case *syntax.Global:
		return variable{"global", e.Name}
	case *syntax.Index:
		if key, ok := syntax.Bare(e.Key).(*syntax.String); ok {
			return variable{"field", key.Value}
		}
		return variable{"field", "?"}
	case *syntax.Logical:
		if last, _ := takingEveryJump(e); last != nil {
			return c.describe(last)
		}
	}
	return variable{}
}

// takingEveryJump returns the operand that e ends with if each "and" and "or"
// skips its right side, which is how Lua finds a name: that of c in "a and b or
// c". If e is left by a jump, there is no such operand, only the jump's truth.
func takingEveryJump(e syntax.Expr) (last syntax.Expr, truth bool) {
	switch e := syntax.Bare(e).(type) {
	case *syntax.Unary:
		if e.Op != syntax.Not {
			break
		}
		if last, truth = takingEveryJump(e.X); last == nil {
			return nil, !truth
		}
	case *syntax.Logical:
		decisive := e.Op == syntax.Or
		if last, truth = takingEveryJump(e.X); last != nil {
			constant, known := syntax.Truth(last)
			truth = (known && constant) || (!known && decisive)
		}
		if truth == decisive {
			return nil, truth
		}
		return takingEveryJump(e.Y)
	}
	return e, false
}

// operand returns a constant or a register with e's value. A local variable is
// not copied, so that as in Lua, "a + f()" sees what f does to a.
func (c *compiler) operand(e syntax.Expr) int32 {
	if v, ok := c.known(e); ok {
		return c.constant(v)
	}
	if v, ok := syntax.Bare(e).(*syntax.Local); ok && c.register(v) >= 0 {
		return c.register(v)
	}
	return c.push(e)
}

// push puts e's value in a new register, and returns that.
func (c *compiler) push(e syntax.Expr) int32 {
	r := c.free
	switch e := syntax.Bare(e).(type) {
	case *syntax.Call:
		c.call(e, opCall, 1)
	case *syntax.Table:
		c.table(e)
	case *syntax.Logical:
		c.pushLogical(e)
	default:
		c.into(r, e)
	}
	c.free = r
	return c.reserve(1)
}

func (c *compiler) pushLogical(e *syntax.Logical) {
	r := c.push(e.X)
	skip := c.emit(opTest, 0, r, 0)
	c.code[skip].want = e.Op == syntax.Or
	c.free = r
	c.push(e.Y)
	c.land(skip)
}

func (c *compiler) pushEach(list []syntax.Expr) {
	for _, e := range list {
		c.push(e)
	}
}

// pushMany pushes n values, or all, if e is one that can have several.
func (c *compiler) pushMany(e syntax.Expr, n int32) bool {
	first := c.free
	switch e := e.(type) {
	case *syntax.Call:
		c.call(e, opCall, n)
	case *syntax.Varargs:
		c.emit(opVarargs, first, n, 0)
	default:
		return false
	}
	c.free = first
	c.reserve(int(max(n, 0)))
	return true
}

// pushAll returns the number of values that it has pushed, which may be "all".
func (c *compiler) pushAll(list []syntax.Expr) int32 {
	for i, e := range list {
		if i == len(list)-1 && c.pushMany(e, all) {
			return all
		}
		c.push(e)
	}
	return int32(len(list))
}

// pushExactly evaluates the whole list, and keeps n values.
func (c *compiler) pushExactly(list []syntax.Expr, n int) {
	end := c.free + int32(n)
	for i, e := range list {
		if i < len(list)-1 || !c.pushMany(e, max(end-c.free, 0)) {
			c.push(e)
		}
	}
	if missing := end - c.free; missing > 0 {
		c.emit(opNil, c.reserve(int(missing)), missing, 0)
	}
	c.free = end
}

// into puts e's value in a register. Only the last instruction writes to it, so
// it may be a variable that e reads.
func (c *compiler) into(r int32, e syntax.Expr) {
	if v, ok := c.known(e); ok {
		c.emit(opMove, r, c.constant(v), 0)
		return
	}
	free := c.free
	switch e := syntax.Bare(e).(type) {
	case *syntax.Local:
		if from := c.register(e); from >= 0 {
			c.emit(opMove, r, from, 0)
		} else {
			c.emit(opGetUpvalue, r, c.upvalue(e), 0)
		}
	case *syntax.Global:
		c.line = e.Line
		if i := slices.Index(InputNames[:], e.Name); i >= 0 {
			c.emit(opInput, r, int32(i), 0)
		} else {
			c.emit(opGet, r, c.constant(c.env.Globals.Value()), c.constant(text(e.Name)))
		}
	case *syntax.Index:
		object, key := c.operand(e.Object), c.operand(e.Key)
		c.line = e.Line
		c.emit(opGet, r, object, key, c.describe(e.Object))
	case *syntax.Varargs:
		c.emit(opVarargs, r, 1, 0)
	case *syntax.Function:
		c.inner = append(c.inner, c.function(e))
		c.emit(opClosure, r, int32(len(c.inner)-1), 0)
	case *syntax.Unary:
		x, name := c.operand(e.X), c.describe(e.X)
		c.line = e.Line
		c.emit(opcode(e.Op), r, x, x, name, name)
	case *syntax.Binary:
		c.binary(r, e)
	default:
		c.emit(opMove, r, c.push(e), 0)
	}
	c.free = free
}

func (c *compiler) binary(r int32, e *syntax.Binary) {
	switch {
	case e.Op == syntax.Concat:
		c.concat(r, e)
	case e.Op > syntax.Concat:
		holds := c.compare(e, true)
		c.emit(opMove, r, c.constant(Bool(false)), 0)
		end := c.emit(opJump, 0, 0, 0)
		c.land(holds)
		c.emit(opMove, r, c.constant(Bool(true)), 0)
		c.land(end)
	default:
		var x, y int32
		if _, ok := syntax.Bare(e.X).(*syntax.Number); ok { // Lua's order of constants
			y, x = c.operand(e.Y), c.operand(e.X)
		} else {
			x, y = c.operand(e.X), c.operand(e.Y)
		}
		c.line = e.Line
		c.emit(opcode(e.Op), r, x, y, c.describe(e.X), c.describe(e.Y))
	}
}

// concat joins a whole chain of operands with one instruction.
func (c *compiler) concat(r int32, e *syntax.Binary) {
	first := c.free
	var names []variable
	for rest := syntax.Expr(e); rest != nil; {
		part := rest
		if link, ok := syntax.Bare(rest).(*syntax.Binary); ok && link.Op == syntax.Concat {
			part, rest, e = link.X, link.Y, link
		} else {
			rest = nil
		}
		c.push(part)
		names = append(names, c.describe(part))
	}
	c.line = e.Line
	at := c.emit(opConcat, r, first, c.free-1)
	c.notes[at].joined = names
	c.chunk.size += bytesOf(names)
}

// jumpIf returns jumps that are taken if e's truth is the one wanted. If it is
// not, control goes on to the next instruction.
func (c *compiler) jumpIf(e syntax.Expr, want bool) []int {
	if truth, ok := syntax.Truth(e); ok && truth != want {
		return nil
	}
	switch e := syntax.Bare(e).(type) {
	case *syntax.Unary:
		if e.Op == syntax.Not {
			return c.jumpIf(e.X, !want)
		}
	case *syntax.Binary:
		if e.Op > syntax.Concat {
			return []int{c.compare(e, want)}
		}
	case *syntax.Logical:
		decisive := e.Op == syntax.Or
		decided := c.jumpIf(e.X, decisive)
		jumps := c.jumpIf(e.Y, want)
		if decisive == want {
			return append(decided, jumps...)
		}
		c.land(decided...)
		return jumps
	}
	free := c.free
	jump := c.emit(opTest, 0, c.operand(e), 0)
	c.code[jump].want, c.free = want, free
	return []int{jump}
}

func (c *compiler) compare(e *syntax.Binary, want bool) (jump int) {
	free := c.free
	op, x, y := opEqual, c.operand(e.X), c.operand(e.Y)
	switch e.Op {
	case syntax.Ne:
		want = !want
	case syntax.Lt:
		op = opLess
	case syntax.Le:
		op = opLessEqual
	case syntax.Gt:
		op, x, y = opLess, y, x
	case syntax.Ge:
		op, x, y = opLessEqual, y, x
	}
	c.line = e.Line
	jump = c.emit(op, 0, x, y)
	c.code[jump].want, c.free = want, free
	return jump
}

// call leaves the results from the first free register on, without reserving them.
func (c *compiler) call(e *syntax.Call, op opcode, results int32) {
	r, name := c.push(e.Callee), c.describe(e.Callee)
	if e.Method != "" {
		c.line = e.Line
		c.emit(opMove, c.reserve(1), r, 0)
		c.emit(opGet, r, r, c.constant(text(e.Method)), name)
		name = variable{"method", e.Method}
	}
	args := int32(all)
	if c.pushAll(e.Args) != all {
		args = c.free - r - 1
	}
	c.line = e.Line
	c.emit(op, r, args, results, name)
}

// table builds a table in a new register.
func (c *compiler) table(e *syntax.Table) {
	r := c.reserve(1)
	creation := c.emit(opTable, r, 0, 0)
	var stored, keyed int32
	fill := func() {
		if n := c.free - r - 1; n > 0 {
			c.emit(opFill, r, n, stored)
			stored, c.free = stored+n, r+1
		}
	}
	for i, f := range e.Fields {
		if c.free-r-1 == fillBatch {
			fill()
		}
		switch free := c.free; {
		case f.Key != nil:
			c.store(target{object: r, key: c.operand(f.Key)}, c.operand(f.Value), f.Line)
			keyed, c.free = keyed+1, free
		case i == len(e.Fields)-1 && c.pushMany(f.Value, all):
			c.emit(opFill, r, all, stored)
			stored, c.free = stored+free-r-1, r+1
		default:
			c.push(f.Value)
		}
	}
	fill()
	c.code[creation].b, c.code[creation].c = stored, keyed
}

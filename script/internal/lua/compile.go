package lua

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/inred-go/inred/script/internal/syntax"
)

// Compiling cannot be interrupted, so its input is bounded.
const (
	MaxSource    = 1 << 20
	maxConstants = 20000
	maxUpvalues  = 255
)

// A compiler turns one function's tree into instructions. Each local variable
// has a register for the length of its scope, and temporaries are stacked above.
type compiler struct {
	*prototype
	env      *Env
	outer    *compiler
	locals   []*syntax.Local // by register; nil for a loop's own
	upvalues []*syntax.Local
	free     int32 // the first register that is not in use
	line     int
	loop     *loop
	zero     Value // the function's first constant that is 0 or -0
}

type loop struct {
	locals int   // in scope outside it
	breaks []int // jumps to its end
}

// Compile returns a chunk for Machine.Run. The name is for messages.
func (e *Env) Compile(source, name string) (chunk *Chunk, err error) {
	if len(source) > MaxSource {
		return nil, fmt.Errorf("%s:1: chunk is longer than %d bytes", name, MaxSource)
	}
	tree, err := syntax.Parse(source)
	if err == nil {
		chunk = &Chunk{name: name, size: int64(len(source) + len(name))}
		err = e.generate(chunk, tree)
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	return chunk, nil
}

func (e *Env) generate(chunk *Chunk, tree *syntax.Function) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err, _ = cause.(error)
			if _, ok := errors.AsType[*syntax.Error](err); !ok {
				panic(cause)
			}
		}
	}()
	outside := compiler{prototype: &prototype{chunk: chunk}, env: e, line: 1}
	chunk.main = outside.function(tree)
	return nil
}

func (c *compiler) fail(reason string) { panic(&syntax.Error{Line: c.line, Reason: reason}) }

func (c *compiler) function(f *syntax.Function) *prototype {
	p := &prototype{params: len(f.Params), isVararg: f.IsVararg, chunk: c.chunk}
	inner := compiler{prototype: p, env: c.env, outer: c, line: c.line}
	inner.reserve(len(f.Params))
	inner.locals = slices.Clone(f.Params)
	if f.Arg != nil {
		inner.declareArg(f)
	}
	inner.statements(f.Body)
	inner.emit(opReturn, 0, 0, 0)
	c.chunk.size += sizeOf[prototype]() + bytesOf(p.code) + bytesOf(p.notes) + bytesOf(p.constants) + bytesOf(p.captures)
	return p
}

// declareArg compiles "local arg = {...}; arg.n = the number of them".
func (c *compiler) declareArg(f *syntax.Function) {
	r := c.reserve(1)
	c.locals = append(c.locals, f.Arg)
	if f.UsesDots {
		c.emit(opNil, r, 1, 0)
		return
	}
	c.emit(opTable, r, 0, 1)
	c.emit(opVarargs, r+1, all, 0)
	c.code[c.emit(opFill, r, all, 0)].want = true
}

// emit adds an instruction, and returns its position.
func (c *compiler) emit(op opcode, a, b, operandC int32, operands ...variable) int {
	n := note{line: int32(c.line)}
	copy(n.operands[:], operands)
	c.code, c.notes = append(c.code, instruction{op: op, a: a, b: b, c: operandC}), append(c.notes, n)
	return len(c.code) - 1
}

// land makes jumps lead to the next instruction.
func (c *compiler) land(jumps ...int) {
	for _, jump := range jumps {
		c.code[jump].a = int32(len(c.code))
	}
}

// reserve returns the first of n more registers.
func (c *compiler) reserve(n int) int32 {
	first := c.free
	c.free += int32(n)
	c.registers = max(c.registers, int(c.free))
	return first
}

// constant returns an operand. To Lua's compiler 0 and -0 are one constant, so
// the first of them in a function gives the others its sign.
func (c *compiler) constant(v Value) int32 {
	if len(c.constants) == maxConstants {
		c.fail("constant table overflow")
	}
	if v.Equal(Number(0)) {
		if c.zero.IsNil() {
			c.zero = v
		}
		v = c.zero
	}
	c.constants = append(c.constants, v)
	return ^int32(len(c.constants) - 1)
}

// text returns a string that does not keep the source alive.
func text(s string) Value { return String(strings.Clone(s)) }

// register returns where one of this function's own variables is, or -1.
func (c *compiler) register(v *syntax.Local) int32 { return int32(slices.Index(c.locals, v)) }

func (c *compiler) upvalue(v *syntax.Local) int32 {
	if i := slices.Index(c.upvalues, v); i >= 0 {
		return int32(i)
	}
	if len(c.upvalues) == maxUpvalues {
		c.fail(fmt.Sprintf("function has more than %d upvalues", maxUpvalues))
	}
	from := capture{true, c.outer.register(v)}
	if from.index < 0 {
		from = capture{false, c.outer.upvalue(v)}
	}
	c.upvalues, c.captures = append(c.upvalues, v), append(c.captures, from)
	return int32(len(c.upvalues) - 1)
}

// closeFrom comes before a way out of the scope of all but the first n locals.
func (c *compiler) closeFrom(n int) {
	if slices.ContainsFunc(c.locals[n:], func(v *syntax.Local) bool { return v != nil && v.Captured }) {
		c.emit(opClose, int32(n), 0, 0)
	}
}

// forget ends the scope of all but the first n locals.
func (c *compiler) forget(n int) {
	c.closeFrom(n)
	c.locals, c.free = c.locals[:n], int32(n)
}

// block compiles statements in a new scope, whose first variables have their
// registers already.
func (c *compiler) block(body syntax.Block, vars ...*syntax.Local) {
	n := len(c.locals)
	c.locals = append(c.locals, vars...)
	c.statements(body)
	c.forget(n)
}

func (c *compiler) statements(body syntax.Block) {
	for _, s := range body {
		c.statement(s)
		c.free = int32(len(c.locals))
	}
}

func (c *compiler) statement(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.Call:
		c.call(s, opCall, 0)
	case syntax.Block:
		c.block(s)
	case *syntax.Declare:
		if s.Recursive {
			c.locals = append(c.locals, s.Vars...)
			c.push(s.Values[0])
		} else {
			c.pushExactly(s.Values, len(s.Vars))
			c.locals = append(c.locals, s.Vars...)
		}
	case *syntax.Assign:
		c.assign(s)
	case *syntax.If:
		c.ifStatement(s)
	case *syntax.Return:
		c.returnStatement(s.Values)
	case *syntax.Break:
		c.closeFrom(c.loop.locals)
		c.loop.breaks = append(c.loop.breaks, c.emit(opJump, 0, 0, 0))
	default:
		c.loopStatement(s)
	}
}

func (c *compiler) ifStatement(s *syntax.If) {
	var ends []int
	for i, condition := range s.Conditions {
		otherwise := c.jumpIf(condition, false)
		c.block(s.Bodies[i])
		if i+1 < len(s.Conditions) || s.Else != nil {
			ends = append(ends, c.emit(opJump, 0, 0, 0))
		}
		c.land(otherwise...)
	}
	c.block(s.Else)
	c.land(ends...)
}

func (c *compiler) returnStatement(values []syntax.Expr) {
	first := c.free
	if len(values) == 1 {
		switch e := values[0].(type) {
		case *syntax.Call:
			c.call(e, opTailCall, all)
			c.emit(opReturn, first, all, 0)
			return
		case *syntax.Local:
			c.emit(opReturn, c.operand(e), 1, 0)
			return
		}
	}
	c.emit(opReturn, first, c.pushAll(values), 0)
}

func (c *compiler) loopStatement(s syntax.Stmt) {
	outer := c.loop
	c.loop = &loop{locals: len(c.locals)}
	switch s := s.(type) {
	case *syntax.While:
		start := len(c.code)
		c.loop.breaks = c.jumpIf(s.Condition, false)
		c.block(s.Body)
		c.jumpBack(opLoop, start, 0, s.Line)
	case *syntax.Repeat:
		start := len(c.code)
		c.statements(s.Body)
		done := c.jumpIf(s.Condition, true)
		c.closeFrom(c.loop.locals)
		c.jumpBack(opLoop, start, 0, s.Line)
		c.land(done...)
	case *syntax.For:
		c.numericFor(s)
	case *syntax.ForIn:
		c.genericFor(s)
	}
	c.forget(c.loop.locals)
	c.land(c.loop.breaks...)
	c.loop = outer
}

func (c *compiler) jumpBack(op opcode, start int, register int32, line int) {
	c.line = line
	c.emit(op, int32(start), register, int32(len(c.code)-start+1))
}

func (c *compiler) numericFor(s *syntax.For) {
	first := c.push(s.Start)
	c.push(s.Limit)
	c.push(s.Step)
	c.locals = append(c.locals, nil, nil, nil)
	c.line = s.Line
	entry := c.emit(opForStart, 0, first, 0)
	c.reserve(1)
	c.block(s.Body, s.Var)
	c.land(entry)
	c.jumpBack(opFor, entry+1, first, s.Line)
}

func (c *compiler) genericFor(s *syntax.ForIn) {
	first := c.free
	c.pushExactly(s.Values, loopCursor)
	c.emit(opNil, c.reserve(1), 1, 0)
	c.locals = append(c.locals, make([]*syntax.Local, loopVariables)...)
	entry := c.emit(opJump, 0, 0, 0)
	vars := s.Vars
	if len(vars) == 1 {
		vars = []*syntax.Local{vars[0], nil}
	}
	c.reserve(len(vars))
	c.block(s.Body, vars...)
	c.land(entry)
	c.line = s.Line
	c.emit(opForIn, int32(entry+1), first, int32(len(vars)), variable{"local", "(for generator)"})
}

// A target is the left side of an assignment, with its operands evaluated.
type target struct {
	local       *syntax.Local // or else
	object, key int32
	name        variable // of the object
}

// assign evaluates from left to right and stores from right to left, as Lua does.
func (c *compiler) assign(s *syntax.Assign) {
	last := len(s.Targets) - 1
	assignedAt := map[syntax.Expr]int{}
	for i, e := range s.Targets[1:] {
		assignedAt[e] = i + 1
	}
	targets := make([]target, len(s.Targets))
	for i, e := range s.Targets {
		operand := func(e syntax.Expr) int32 {
			if assignedAt[syntax.Bare(e)] > i { // it changes before this target is stored
				return c.push(e)
			}
			return c.operand(e)
		}
		switch e := e.(type) {
		case *syntax.Local:
			targets[i].local = e
		case *syntax.Global:
			targets[i] = target{object: c.constant(c.env.Globals.Value()), key: c.constant(text(e.Name))}
		case *syntax.Index:
			targets[i] = target{object: operand(e.Object), key: operand(e.Key), name: c.describe(e.Object)}
		}
	}
	first := c.free
	if len(s.Values) == len(targets) { // the last value needs no register of its own
		c.pushEach(s.Values[:last])
		if r := c.register(targets[last].local); targets[last].local != nil && r >= 0 {
			c.into(r, s.Values[last])
		} else {
			c.store(targets[last], c.operand(s.Values[last]), s.Line)
		}
		targets = targets[:last]
	} else {
		c.pushExactly(s.Values, len(targets))
	}
	for i, to := range slices.Backward(targets) {
		c.store(to, first+int32(i), s.Line)
	}
}

func (c *compiler) store(to target, value int32, line int) {
	c.line = line
	switch r := c.register(to.local); {
	case to.local == nil:
		c.emit(opSet, to.object, to.key, value, to.name)
	case r >= 0:
		c.emit(opMove, r, value, 0)
	default:
		c.emit(opSetUpvalue, c.upvalue(to.local), value, 0)
	}
}

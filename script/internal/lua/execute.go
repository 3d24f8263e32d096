package lua

import (
	"math"

	"github.com/inred-go/inred/script/internal/syntax"
)

func operand(registers, constants []Value, i int32) Value {
	if i < 0 {
		return constants[^i]
	}
	return registers[i]
}

// execute runs Lua frames until only floor frames are left, or the thread yields.
//
// The inner loop has the cases that cannot move the stack or the frames. Every
// other one leaves it, so that both are looked up again.
func (t *Thread) execute(floor int) {
	for len(t.frames) > floor && t.status != Suspended {
		f := t.frame
		p := f.function.prototype
		code, k, r := p.code, p.constants, t.stack[f.base:f.base+p.registers]
		pc := f.pc
		var in *instruction
		for {
			in = &code[pc]
			pc++
			switch in.op {
			case opMove:
				r[in.a] = operand(r, k, in.b)
				continue
			case opNil:
				clear(r[in.a : in.a+in.b])
				continue
			case opInput:
				r[in.a] = t.inputs[in.b]
				continue
			case opGetUpvalue:
				r[in.a] = *f.function.upvalues[in.b].at
				continue
			case opSetUpvalue:
				*f.function.upvalues[in.a].at = operand(r, k, in.b)
				continue
			case opAdd:
				if x, y := operand(r, k, in.b), operand(r, k, in.c); x.isNumber() && y.isNumber() && !math.IsNaN(x.float()) {
					r[in.a].setNumber(x.float() + y.float())
					continue
				}
			case opSub:
				if x, y := operand(r, k, in.b), operand(r, k, in.c); x.isNumber() && y.isNumber() {
					r[in.a].setNumber(x.float() - y.float())
					continue
				}
			case opMul:
				if x, y := operand(r, k, in.b), operand(r, k, in.c); x.isNumber() && y.isNumber() && !math.IsNaN(x.float()) {
					r[in.a].setNumber(x.float() * y.float())
					continue
				}
			case opDiv, opMod, opPow, opNeg:
				if x, y := operand(r, k, in.b), operand(r, k, in.c); x.isNumber() && y.isNumber() {
					r[in.a].setNumber(syntax.Op(in.op).Apply(x.float(), y.float()))
					continue
				}
			case opNot:
				r[in.a] = Bool(!operand(r, k, in.b).IsTrue())
				continue
			case opLen:
				if tb := operand(r, k, in.b).Table(); tb != nil {
					r[in.a] = Number(tb.Len())
					continue
				}
			case opGet:
				if tb, key := operand(r, k, in.b).Table(), operand(r, k, in.c); tb != nil && !key.isLong() {
					if v := tb.Get(key); !v.IsNil() || tb.Meta == nil {
						r[in.a] = v
						continue
					}
				}
			case opSet:
				if tb := operand(r, k, in.a).Table(); tb != nil && tb.Meta == nil && !tb.readOnly {
					f.pc = pc
					t.Put(tb, operand(r, k, in.b), operand(r, k, in.c))
					continue
				}
			case opJump:
				pc = in.a
				continue
			case opTest:
				if operand(r, k, in.b).IsTrue() == in.want {
					pc = in.a
				}
				continue
			case opEqual:
				if x, y := operand(r, k, in.b), operand(r, k, in.c); x.Table() == nil && !x.isLong() {
					if x.Equal(y) == in.want {
						pc = in.a
					}
					continue
				}
			case opLess, opLessEqual:
				if x, y := operand(r, k, in.b), operand(r, k, in.c); x.isNumber() && y.isNumber() {
					if (x.float() < y.float() || (in.op == opLessEqual && x.float() == y.float())) == in.want {
						pc = in.a
					}
					continue
				}
			case opLoop:
				f.pc, pc = pc, in.a
				t.Step(int(in.c))
				continue
			case opFor:
				loop := r[in.b : in.b+4]
				limit, step := loop[1].float(), loop[2].float()
				if i := loop[0].float() + step; (step > 0 && i <= limit) || (!(step > 0) && limit <= i) {
					loop[0].setNumber(i)
					loop[3].setNumber(i)
					f.pc, pc = pc, in.a
					t.Step(int(in.c))
				}
				continue
			case opForIn:
				f.pc = pc
				t.Step(int(pc - in.a))
				if loop := r[in.b:]; in.c == 2 && t.iterateTable(loop) {
					if !loop[loopVariables].IsNil() {
						pc = in.a
					}
					continue
				}
			}
			break
		}
		f.pc = pc
		switch at := f.base + int(in.a); in.op {
		case opCall:
			t.endList(at+1, in.b)
			t.enter(at, int(in.c))
		case opTailCall:
			t.endList(at+1, in.b)
			t.tailCall(at)
		case opReturn:
			t.endList(at, in.b)
			t.leave(at)
		case opFill:
			t.endList(at+1, in.b)
			t.fill(r[in.a].Table(), t.stack[at+1:t.top], in)
		default:
			t.top = f.base + p.registers
			t.perform(in, r, k)
		}
	}
}

// endList sets the top after n values from a slot. If n is "all", it is there already.
func (t *Thread) endList(first int, n int32) {
	if n != all {
		t.top = first + int(n)
	}
}

// fill stores a constructor's elements. For the variable "arg" it adds their number.
func (t *Thread) fill(tb *Table, values []Value, in *instruction) {
	t.Step(len(values))
	t.extend(tb, int(in.c)+len(values))
	copy(tb.list[in.c:], values)
	if in.want {
		t.Put(tb, String("n"), Number(len(values)))
	}
}

// perform does an instruction that may allocate, call a metamethod or fail. The
// registers are good only until it does.
func (t *Thread) perform(in *instruction, r, k []Value) {
	base := t.frame.base
	var result Value
	switch in.op {
	case opGet:
		result = t.Index(operand(r, k, in.b), operand(r, k, in.c))
	case opLen:
		result = t.length(operand(r, k, in.b))
	case opConcat:
		result = t.concat(base+int(in.b), base+int(in.c))
	case opTable:
		tb := t.NewTable(int(in.b), int(in.c))
		tb.list = tb.list[:in.b]
		result = tb.Value()
	case opClosure:
		result = t.closure(t.frame.function.prototype.inner[in.b]).Value()
	case opAdd, opSub, opMul, opDiv, opMod, opPow, opNeg:
		result = t.arithmetic(syntax.Op(in.op), operand(r, k, in.b), operand(r, k, in.c))
	default:
		t.performStatement(in, r, k)
		return
	}
	t.stack[base+int(in.a)] = result
}

// performStatement is perform for the instructions without a single result.
func (t *Thread) performStatement(in *instruction, r, k []Value) {
	base, jump := t.frame.base, false
	switch in.op {
	case opSet:
		t.assign(operand(r, k, in.a), operand(r, k, in.b), operand(r, k, in.c))
	case opClose:
		t.closeUpvalues(base + int(in.a))
	case opVarargs:
		first := t.frame.slot + 1 + t.frame.function.prototype.params
		t.Step(base - first)
		t.move(base+int(in.a), min(first, base), base, int(in.b))
	case opEqual:
		jump = t.equal(operand(r, k, in.b), operand(r, k, in.c)) == in.want
	case opLess:
		jump = t.Less(operand(r, k, in.b), operand(r, k, in.c)) == in.want
	case opLessEqual:
		jump = t.lessEqual(operand(r, k, in.b), operand(r, k, in.c)) == in.want
	case opForStart:
		t.startFor(r[in.b:])
		jump = true
	case opForIn:
		loop := base + int(in.b)
		t.iterate(loop, int(in.c))
		t.stack[loop+loopControl] = t.stack[loop+loopVariables]
		jump = !t.stack[loop+loopControl].IsNil()
	}
	if jump {
		t.frame.pc = in.a
	}
}

// startFor sets the index one step before the start, with Lua's rounding.
func (t *Thread) startFor(loop []Value) {
	for i, part := range [...]string{"initial value", "limit", "step"} {
		f, ok := t.ToFloat(loop[i])
		if !ok {
			t.fault("'for' " + part + " must be a number")
		}
		loop[i] = Number(f)
	}
	loop[0] = Number(loop[0].float() - loop[2].float())
}

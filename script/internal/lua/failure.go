package lua

import (
	"cmp"
	"fmt"
	"slices"
)

// A Failure is an error that a script raised, or the reason it was stopped.
type Failure struct {
	Value   Value
	Stopped error  // nil if the error is the script's own
	Source  string // where it happened, or empty
	Line    int
}

// note returns the note of the running instruction, which is blank for a Func.
func (f *frame) note() *note {
	if p := f.function.prototype; p != nil {
		return &p.notes[max(f.pc-1, 0)]
	}
	return &note{}
}

// calleeName returns how the frame names the function that it is calling.
func (f *frame) calleeName(orIterator bool) variable {
	if p := f.function.prototype; p != nil && f.pc > 0 {
		if op := p.code[f.pc-1].op; op == opCall || op == opTailCall || (op == opForIn && orIterator) {
			return f.note().operands[0]
		}
	}
	return variable{}
}

// Where starts a message with the position of a caller: level 0 is the running
// function. A Func has no position, nor has a function that made a tail call.
func (t *Thread) Where(level int) string {
	for i := len(t.frames) - 1; i >= 0 && level >= 0; i-- {
		f := &t.frames[i]
		if p := f.function.prototype; level == 0 && p != nil {
			return fmt.Sprintf("%s:%d: ", p.chunk.name, f.note().line)
		}
		level -= 1 + int(f.tailCalls)
	}
	return ""
}

// raise adds the nearest position in Lua to a failure, and unwinds Go's stack.
func (t *Thread) raise(failure *Failure) {
	for at := t; at != nil && failure.Source == ""; at = at.resumer {
		for _, f := range slices.Backward(at.frames) {
			if p := f.function.prototype; p != nil {
				failure.Source, failure.Line = p.chunk.name, int(f.note().line)
				break
			}
		}
	}
	t.raised = failure
	panic(failure)
}

// Throw raises a value as an error.
func (t *Thread) Throw(v Value) {
	t.Step(stepsPerCheck / 16)
	t.raise(&Failure{Value: v})
}

// fault raises a message that starts with the running function's position.
func (t *Thread) fault(message string) { t.Throw(t.NewString(t.Where(0) + message)) }

// Errorf raises a message that starts with the position of a Func's caller.
func (t *Thread) Errorf(format string, args ...any) {
	t.Throw(t.NewString(t.Where(1) + fmt.Sprintf(format, args...)))
}

func (t *Thread) badOperand(action string, v Value, name variable) {
	what := fmt.Sprintf("a %s value", v.Kind())
	if name.kind != "" {
		what = fmt.Sprintf("%s '%s' (%s)", name.kind, Clip(name.name), what)
	}
	t.fault("attempt to " + action + " " + what)
}

// BadArg raises a complaint about an argument.
func (t *Thread) BadArg(i int, reason string) {
	callee := t.frames[len(t.frames)-2].calleeName(true)
	if callee.kind == "method" {
		if i--; i == 0 {
			t.Errorf("calling '%s' on bad self (%s)", Clip(callee.name), reason)
		}
	}
	t.Errorf("bad argument #%d to '%s' (%s)", i, cmp.Or(Clip(callee.name), "?"), reason)
}

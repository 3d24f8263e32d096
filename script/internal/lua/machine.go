package lua

import "fmt"

// An Env is what scripts find around them. Its tables, and all the tables in
// them, are from SharedTable. It is safe for concurrent use.
type Env struct{ Globals, StringMeta *Table }

// InputNames are the globals that differ between runs.
var InputNames = [...]string{"KEYS", "ARGV"}

// A Machine runs scripts, one after another.
type Machine struct {
	// Host is the owner's state, for the functions that it added.
	Host any

	meter
	env     *Env
	main    Thread
	script  Function
	inputs  [len(InputNames)]Value
	texts   [len(InputNames)][]string // of the inputs
	nesting int                       // of calls from Go to Lua
	raised  *Failure                  // on its way up Go's stack
	locals  []any
	scratch []byte
}

// A Thread is one Lua stack.
type Thread struct {
	*Machine
	stack   []Value // as far as it has been used
	top     int
	frames  []frame
	frame   *frame     // the last of them
	open    []*upvalue // that are on the stack, by slot
	status  Status
	resumer *Thread
	floor   int    // the machine's nesting when it was resumed
	mark    uint32 // of the last census that reached it
}

// root is in the first frame of each thread, where it stands for Go.
var root = NewFunction(func(*Thread) int { return 0 })

// NewMachine returns a machine for chunks that e has compiled.
func (e *Env) NewMachine(limits Limits) *Machine {
	return &Machine{env: e, meter: meter{limits: limits}}
}

// Run calls a script and hands its first result to done, which may use the
// thread to reserve memory and raise errors.
func (m *Machine) Run(script *Chunk, keys, argv []string, done func(*Thread, Value)) (failure *Failure) {
	t := &m.main
	*t = Thread{Machine: m, stack: t.stack, frames: append(t.frames, frame{function: root})}
	t.frame = &t.frames[0]
	m.reset()
	defer func() {
		cause := recover()
		if failure = m.raised; failure == nil && cause != nil { // a bug, which need not end the process
			failure = &Failure{Value: String(fmt.Sprint(cause))}
		}
		m.clean()
	}()
	m.script, m.texts = Function{prototype: script.main}, [...][]string{keys, argv}
	for i, texts := range m.texts {
		tb := t.NewList(len(texts))
		for j, s := range texts {
			tb.list[j] = String(s)
		}
		m.inputs[i] = tb.Value()
	}
	t.frame.reserved = 0
	t.Push(m.script.Value())
	t.Call(0, 1)
	done(t, t.Get(1))
	return nil
}

func (m *Machine) clean() {
	const kept = 1 << 10
	t := &m.main
	clear(t.stack)
	clear(t.frames)
	t.stack, t.frames, t.open = t.stack[:0], t.frames[:0], nil
	if cap(t.stack) > kept || cap(t.frames) > kept {
		*t = Thread{}
	}
	clear(m.inputs[:])
	clear(m.texts[:])
	m.script, m.nesting, m.raised, m.locals = Function{}, 0, nil, nil
}

// Input returns the global that has one of the InputNames.
func (m *Machine) Input(i int) Value { return m.inputs[i] }

// Local returns the running script's own T, which starts as the zero value.
func Local[T any](t *Thread) *T {
	for _, v := range t.locals {
		if p, ok := v.(*T); ok {
			return p
		}
	}
	p := new(T)
	t.locals = append(t.locals, p)
	return p
}

// need makes the stack at least n slots long.
func (t *Thread) need(n int) {
	if n > len(t.stack) {
		t.growStack(n)
	}
}

func (t *Thread) growStack(n int) {
	if n > cap(t.stack) {
		t.stack = grow(t, t.stack, n)
		for _, u := range t.open {
			u.at = &t.stack[u.slot]
		}
	}
	t.stack = t.stack[:n]
}

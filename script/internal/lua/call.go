package lua

import "slices"

const (
	maxFrames  = 20000 // in a thread, as in Lua
	maxNesting = 1000  // of calls from Go to Lua, which use Go's stack
)

// A Func is a Lua function written in Go. It finds its arguments on the
// thread's stack, and returns how many results it has pushed.
type Func func(t *Thread) int

// A Function is a closure of Lua's, or a Func.
type Function struct {
	prototype *prototype
	upvalues  []*upvalue
	native    Func
	extra     int32  // bytes that native keeps
	mark      uint32 // of the last census that reached it
}

// An upvalue is a variable that a closure uses. It is on a thread's stack until
// its scope ends, and then in the upvalue itself.
type upvalue struct {
	at     *Value
	closed Value
	thread *Thread // until it is closed,
	slot   int     // and where on the stack
	mark   uint32
}

// A frame is a call in progress.
type frame struct {
	function  *Function
	slot      int   // of the function, and then of its results
	base      int   // of the first argument or register
	wanted    int   // results, or all
	pc        int32 // of the next instruction
	tailCalls int32 // that have led to it
	reserved  int64 // bytes, which a Func may hold where a census cannot see them
}

// NewFunction returns a function that scripts can share.
func NewFunction(f Func) *Function { return &Function{native: f} }

// NewClosure returns a function of the script's own. It is told what f keeps
// alive: some values, and so many bytes besides.
func (t *Thread) NewClosure(f Func, bytes int32, kept ...Value) *Function {
	fn := &Function{native: f, extra: bytes}
	for _, v := range kept {
		u := &upvalue{closed: v}
		u.at, fn.upvalues = &u.closed, append(fn.upvalues, u)
	}
	t.Reserve(fn.size() + int64(len(kept))*sizeOf[upvalue]())
	return fn
}

// Load compiles source into a function of the script's own.
func (t *Thread) Load(source, name string) (*Function, error) {
	const treePerByte = 256
	treeSize := int64(min(len(source), MaxSource)) * treePerByte
	t.Reserve(treeSize)
	chunk, err := t.env.Compile(source, name)
	if t.Check(); err != nil {
		return nil, err
	}
	t.replace(treeSize, chunk.size)
	return t.closure(chunk.main), nil
}

// IsNative reports whether the function is written in Go.
func (fn *Function) IsNative() bool { return fn.native != nil }

func (fn *Function) size() int64 { return sizeOf[Function]() + bytesOf(fn.upvalues) + int64(fn.extra) }

func (t *Thread) closure(p *prototype) *Function {
	fn := &Function{prototype: p, upvalues: make([]*upvalue, len(p.captures))}
	t.Reserve(fn.size() + int64(len(p.captures))*sizeOf[upvalue]())
	for i, from := range p.captures {
		if from.inRegister {
			fn.upvalues[i] = t.upvalueAt(t.frame.base + int(from.index))
		} else {
			fn.upvalues[i] = t.frame.function.upvalues[from.index]
		}
	}
	return fn
}

// upvalueAt returns the upvalue that all closures share for a slot of the stack.
func (t *Thread) upvalueAt(slot int) *upvalue {
	i := len(t.open)
	for ; i > 0 && t.open[i-1].slot >= slot; i-- {
		if t.open[i-1].slot == slot {
			return t.open[i-1]
		}
	}
	t.open = slices.Insert(t.open, i, &upvalue{at: &t.stack[slot], thread: t, slot: slot})
	return t.open[i]
}

// closeUpvalues moves the variables from a slot on off the stack.
func (t *Thread) closeUpvalues(slot int) {
	for n := len(t.open) - 1; n >= 0 && t.open[n].slot >= slot; n-- {
		u := t.open[n]
		u.closed, u.at, u.thread = *u.at, &u.closed, nil
		t.open[n], t.open = nil, t.open[:n]
	}
}

// callee returns the function at a slot. A value with __call becomes the first
// argument of that.
func (t *Thread) callee(slot int) *Function {
	v := t.stack[slot]
	if fn := v.Function(); fn != nil {
		return fn
	}
	fn := t.Metamethod(v, "__call").Function()
	if fn == nil {
		t.badOperand("call", v, t.frame.calleeName(false))
	}
	t.Push(Nil)
	copy(t.stack[slot+1:t.top], t.stack[slot:])
	t.stack[slot] = fn.Value()
	return fn
}

// enter starts a call of the value at a slot, with the arguments above it. A
// Func runs at once, and a Lua function is left for execute.
func (t *Thread) enter(slot, wanted int) {
	fn, base := t.callee(slot), slot+1
	if len(t.frames) == cap(t.frames) {
		t.growFrames()
	}
	if p := fn.prototype; p != nil {
		t.Step(len(p.code))
		end := t.top
		if p.isVararg {
			base = end
		}
		t.need(base + p.registers)
		if p.isVararg || end-base < p.params {
			t.move(base, slot+1, end, p.params)
		}
	}
	t.frames = append(t.frames, frame{function: fn, slot: slot, base: base, wanted: wanted})
	t.frame = &t.frames[len(t.frames)-1]
	if fn.native != nil {
		if n := fn.native(t); t.status != Suspended {
			t.leave(t.top - n)
		}
	}
}

func (t *Thread) growFrames() {
	if len(t.frames) >= maxFrames {
		t.fault("stack overflow")
	}
	frames := grow(t, t.frames, 4)
	t.frames = frames[:len(frames):min(cap(frames), maxFrames)]
	t.frame = &t.frames[len(frames)-1]
}

// tailCall keeps the running frame under a Func, for the line in its messages.
func (t *Thread) tailCall(slot int) {
	fn := t.callee(slot)
	if fn.native != nil {
		t.enter(slot, all)
		return
	}
	t.Step(len(fn.prototype.code)) // while there is a line to blame
	f := *t.frame
	t.frame.wanted = all
	t.leave(slot)
	t.enter(f.slot, f.wanted)
	t.frame.tailCalls = min(f.tailCalls+1, maxFrames)
}

// leave ends the running call, whose results are from a slot to the top.
func (t *Thread) leave(first int) {
	f := t.frame
	t.closeUpvalues(f.base)
	t.move(f.slot, first, t.top, f.wanted)
	t.dropFrames(len(t.frames) - 1)
}

func (t *Thread) dropFrames(keep int) {
	for i := keep; i < len(t.frames); i++ {
		t.frames[i].function = nil
	}
	t.frames = t.frames[:keep]
	t.frame = &t.frames[keep-1]
}

// move copies the slots from first to end, as n values or all, and sets the top
// after the copy.
func (t *Thread) move(to, first, end, n int) {
	if n == all {
		n = end - first
	}
	t.need(to + n)
	for i := range n {
		if first+i < end {
			t.stack[to+i] = t.stack[first+i]
		} else {
			t.stack[to+i] = Nil
		}
	}
	t.top = to + n
}

// Call calls the value under some arguments on the stack. It replaces them all
// with so many results, or with all if that is negative.
func (t *Thread) Call(args, results int) {
	if t.nesting >= maxNesting {
		t.fault("C stack overflow")
	}
	t.nesting++
	floor := len(t.frames)
	t.enter(t.top-args-1, results)
	t.execute(floor)
	t.nesting--
}

// Apply returns the first result of a function.
func (t *Thread) Apply(fn Value, args ...Value) Value {
	t.Step(1)
	t.Push(fn)
	t.Call(t.Return(args...), 1)
	return t.Pop()
}

// Try is Call for all results. If the call raises an error, Try returns that,
// and leaves the stack without the function and its arguments.
func (t *Thread) Try(args int) *Failure {
	slot, frames := t.top-args-1, len(t.frames)
	failure := t.protect(func() { t.Call(args, all) })
	if failure != nil {
		t.closeUpvalues(slot)
		t.dropFrames(frames)
		t.top = slot
	}
	return failure
}

// protect returns what fn raises, unless the meter stops the script.
func (t *Thread) protect(fn func()) (failure *Failure) {
	nesting := t.nesting
	defer func() {
		if failure = t.raised; failure != nil && failure.Stopped == nil {
			_ = recover()
			t.raised, t.nesting = nil, nesting
		}
	}()
	fn()
	return nil
}

// ResultsWanted reports whether the caller of a Func keeps any of its results.
func (t *Thread) ResultsWanted() bool { return t.frame.wanted != 0 }

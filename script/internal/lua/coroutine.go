package lua

// A Status is the state of a thread.
type Status uint8

// The states.
const (
	Running   Status = iota
	Suspended        // not yet started, or yielded
	Normal           // it has resumed another
	Dead
)

// String returns the name that coroutine.status gives.
func (s Status) String() string { return [...]string{"running", "suspended", "normal", "dead"}[s] }

// Status returns the thread's state.
func (t *Thread) Status() Status { return t.status }

// IsCoroutine reports whether the thread is not the script's first.
func (t *Thread) IsCoroutine() bool { return t != &t.main }

// NewCoroutine returns a thread that will run a Lua function.
func (t *Thread) NewCoroutine(body *Function) *Thread {
	co := &Thread{Machine: t.Machine, status: Suspended, stack: []Value{body.Value()}, top: 1, frames: []frame{{function: root}}}
	co.frame = &co.frames[0]
	t.Reserve(co.size())
	return co
}

// Resume runs a coroutine on the top values of t's stack, until it yields or
// ends. It pushes the results and returns their number, or else an error.
func (t *Thread) Resume(co *Thread, args int) (results int, failure *Failure) {
	switch {
	case co.status != Suspended:
		return 0, &Failure{Value: t.NewString("cannot resume " + co.status.String() + " coroutine")}
	case t.nesting >= maxNesting:
		return 0, &Failure{Value: String("C stack overflow")}
	}
	t.Step(args)
	t.status, co.status, co.resumer = Normal, Running, t
	failure = co.protect(func() {
		t.nesting++
		co.floor = t.nesting
		co.Return(t.stack[t.top-args : t.top]...)
		if len(co.frames) == 1 {
			co.enter(0, all)
		} else {
			co.leave(co.top - args) // they are the results of the yield
		}
		co.execute(1)
		t.nesting--
	})
	t.status, co.resumer = Running, nil
	if failure == nil {
		results = t.Return(co.stack[co.frame.base:co.top]...)
		t.Step(results)
	}
	if co.status != Suspended {
		co.closeUpvalues(0)
		*co = Thread{Machine: t.Machine, status: Dead}
	}
	return results, failure
}

// Yield suspends the coroutine once the running Func returns, and hands that
// one's arguments to Resume. A Func in between would lose its place on Go's stack.
func (t *Thread) Yield() {
	if !t.IsCoroutine() || t.nesting > t.floor {
		t.fault("attempt to yield across metamethod/C-call boundary")
	}
	t.status = Suspended
}

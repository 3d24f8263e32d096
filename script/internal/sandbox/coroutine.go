package sandbox

import (
	"iter"

	lua "github.com/yuin/gopher-lua"
)

var coroutineFuncs = map[string]Func{
	"create":  func(t *Thread) int { return t.Return(newCoroutine(t)) },
	"resume":  resume,
	"running": running,
	"status":  func(t *Thread) int { return t.Return(lua.LString(t.coroutine().status)) },
	"wrap":    wrap,
	"yield":   yield,
}

// A coroutine runs on one of Go's, so that it fails and is stopped as any
// Thread is. Run ends those that a script leaves suspended.
type coroutine struct {
	body    *lua.LFunction
	status  string
	values  []lua.LValue // on their way in or out
	failure *Failure
	resume  func() (struct{}, bool)
	yield   func(struct{}) bool
	stop    func()
}

func (*coroutine) String() string       { return "thread" }
func (*coroutine) Type() lua.LValueType { return lua.LTThread }

func newCoroutine(t *Thread) *coroutine {
	body, ok := t.Get(1).(*lua.LFunction)
	if !ok || body.IsG {
		t.BadArg(1, "Lua function expected")
	}
	return &coroutine{body: body, status: "suspended"}
}

func (t *Thread) coroutine() *coroutine {
	co, ok := t.Get(1).(*coroutine)
	if !ok {
		t.BadArg(1, "coroutine expected")
	}
	return co
}

// give moves the stack, from an index on, to the other side of a switch.
func (co *coroutine) give(t *Thread, first int) {
	co.values = co.values[:0]
	for i := first; i <= t.GetTop(); i++ {
		co.values = append(co.values, t.Get(i))
	}
	t.Step(len(co.values))
}

func (co *coroutine) take(t *Thread) int {
	for _, v := range co.values {
		t.Push(v)
	}
	return len(co.values)
}

func (co *coroutine) start(t *Thread) {
	co.resume, co.stop = iter.Pull(func(yield func(struct{}) bool) {
		co.yield = yield
		co.failure = t.protect(func() {
			t.Push(co.body)
			t.Call(co.take(t), lua.MultRet)
			co.give(t, 1)
		})
		t.release(t, co.failure)
		delete(t.suspended, co)
	})
	if t.suspended == nil {
		t.suspended = map[*coroutine]struct{}{}
	}
	t.suspended[co] = struct{}{}
}

// enter runs a coroutine on t's arguments from an index on, until it yields or
// ends. It returns what the coroutine raised, or nil.
func (co *coroutine) enter(t *Thread, first int) lua.LValue {
	if co.status != "suspended" {
		return lua.LString("cannot resume " + co.status + " coroutine")
	}
	co.give(t, first)
	if co.resume == nil {
		co.start(t.spawn())
	}
	outer := t.running
	if outer != nil {
		outer.status = "normal"
	}
	t.running, co.status = co, "running"
	_, yielded := co.resume()
	if t.running, co.status = outer, "dead"; yielded {
		co.status = "suspended"
	}
	if outer != nil {
		outer.status = "running"
	}
	if t.passOn(co.failure); co.failure != nil {
		return co.failure.Value
	}
	return nil
}

func resume(t *Thread) int {
	co := t.coroutine()
	raised := co.enter(t, 2)
	if t.Push(lua.LBool(raised == nil)); raised != nil {
		return 1 + t.Return(raised)
	}
	return 1 + co.take(t)
}

func wrap(t *Thread) int {
	co := newCoroutine(t)
	return t.Return(NewFunction(func(t *Thread) int {
		if raised := co.enter(t, 1); raised != nil {
			t.SetTop(0)
			t.Push(raised)
			return raise(t)
		}
		return co.take(t)
	}))
}

func yield(t *Thread) int {
	co := t.running
	if co == nil {
		t.Throw(lua.LString("attempt to yield across metamethod/C-call boundary"))
	}
	if co.give(t, 1); !co.yield(struct{}{}) {
		t.halt(ErrKilled)
	}
	return co.take(t)
}

func running(t *Thread) int {
	if t.running == nil {
		return t.Return(lua.LNil)
	}
	return t.Return(t.running)
}

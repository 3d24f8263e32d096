package stdlib

import (
	"github.com/inred-go/inred/script/internal/lua"
)

var coroutineFuncs = map[string]lua.Func{
	"create":  func(t *lua.Thread) int { return t.Return(newCoroutine(t).Value()) },
	"resume":  resume,
	"running": running,
	"status":  func(t *lua.Thread) int { return t.Return(lua.String(coroutine(t).Status().String())) },
	"wrap":    wrap,
	"yield":   func(t *lua.Thread) int { t.Yield(); return 0 },
}

func newCoroutine(t *lua.Thread) *lua.Thread {
	body := t.Get(1).Function()
	if body == nil || body.IsNative() {
		t.BadArg(1, "Lua function expected")
	}
	return t.NewCoroutine(body)
}

// coroutine returns the first argument, which must be one.
func coroutine(t *lua.Thread) *lua.Thread {
	co := t.Get(1).Thread()
	if co == nil {
		t.BadArg(1, "coroutine expected")
	}
	return co
}

func resume(t *lua.Thread) int {
	top := t.Top()
	n, failure := t.Resume(coroutine(t), top-1)
	if failure != nil {
		return t.Return(lua.Bool(false), failure.Value)
	}
	t.Replace(top, lua.Bool(true))
	return 1 + n
}

func wrap(t *lua.Thread) int {
	const closureSize = 16
	co := newCoroutine(t)
	return t.Return(t.NewClosure(func(t *lua.Thread) int {
		n, failure := t.Resume(co, t.Top())
		if failure != nil {
			throwFrom(t, failure.Value, 1)
		}
		return n
	}, closureSize, co.Value()).Value())
}

func running(t *lua.Thread) int {
	if !t.IsCoroutine() {
		return t.Return(lua.Nil)
	}
	return t.Return(t.Value())
}

package sandbox

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"
)

func baseFuncs() map[string]Func {
	nextFn, nextIndexFn := NewFunction(next), NewFunction(nextIndex)
	iterate := func(step *lua.LFunction, start lua.LValue) Func {
		return func(t *Thread) int {
			tb := t.table()
			t.Push(step)
			t.Push(tb)
			t.Push(start)
			return 3
		}
	}
	return map[string]Func{
		"assert":         assert,
		"collectgarbage": collectGarbage,
		"error":          raise,
		"gcinfo":         func(t *Thread) int { return t.Return(lua.LNumber(memoryInUse() >> 10)) },
		"getmetatable":   getMetatable,
		"ipairs":         iterate(nextIndexFn, lua.LNumber(0)),
		"load":           load,
		"loadstring":     func(t *Thread) int { return t.loadChunk(t.Str(1), t.strOr(2, t.Str(1))) },
		"next":           next,
		"pairs":          iterate(nextFn, lua.LNil),
		"pcall":          pcall,
		"rawequal":       func(t *Thread) int { return t.Return(lua.LBool(t.Arg(1) == t.Arg(2))) },
		"rawget":         func(t *Thread) int { return t.Return(Get(t.table(), t.Arg(2))) },
		"rawset":         rawSet,
		"select":         selectArgs,
		"setmetatable":   setMetatable,
		"tonumber":       toNumber,
		"tostring":       func(t *Thread) int { return t.Return(t.Describe(t.Arg(1))) },
		"type":           func(t *Thread) int { return t.Return(typeNames[t.Arg(1).Type()]) },
		"unpack":         unpack,
		"xpcall":         xpcall,
	}
}

var typeNames = func() (names [lua.LTChannel]lua.LValue) {
	for i := range names {
		names[i] = lua.LString(lua.LValueType(i).String())
	}
	return names
}()

func assert(t *Thread) int {
	if lua.LVIsFalse(t.Arg(1)) {
		t.Errorf("%s", Clip(t.strOr(2, "assertion failed!")))
	}
	return t.GetTop()
}

// collectGarbage only reports: the collector belongs to the whole process.
func collectGarbage(t *Thread) int {
	switch option := t.strOr(1, "collect"); option {
	case "count":
		return t.Return(lua.LNumber(memoryInUse()) / 1024)
	case "step":
		return t.Return(lua.LTrue)
	case "collect", "stop", "restart", "setpause", "setstepmul":
	default:
		t.BadArg(1, "invalid option '"+Clip(option)+"'")
	}
	return t.Return(lua.LNumber(0))
}

func raise(t *Thread) int {
	v := t.Get(1)
	if level := t.IntOr(2, 1); level > 0 && lua.LVCanConvToString(v) {
		t.SetTop(0)
		t.Push(lua.LString(t.where(level)))
		t.Push(v)
		v = t.join(1, 2)
	}
	t.Throw(v)
	return 0
}

func getMetatable(t *Thread) int {
	meta := t.metatable(t.Arg(1))
	if meta == nil {
		return t.Return(lua.LNil)
	}
	if mask := meta.RawGetString("__metatable"); mask != lua.LNil {
		return t.Return(mask)
	}
	return t.Return(meta)
}

func setMetatable(t *Thread) int {
	tb, meta := t.writable(), t.Get(2)
	if kind := meta.Type(); t.GetTop() < 2 || (kind != lua.LTNil && kind != lua.LTTable) {
		t.BadArg(2, "nil or table expected")
	}
	if t.metamethod(tb, "__metatable") != lua.LNil {
		t.Errorf("cannot change a protected metatable")
	}
	tb.Metatable = meta
	return t.Return(tb)
}

func rawSet(t *Thread) int {
	tb := t.writable()
	t.Put(tb, t.Arg(2), t.Arg(3))
	return t.Return(tb)
}

func next(t *Thread) int {
	key, v := t.next(t.table(), t.Get(2))
	if t.Push(key); key == lua.LNil {
		return 1
	}
	return 1 + t.Return(v)
}

func nextIndex(t *Thread) int {
	i := t.Int(2) + 1
	v := At(t.table(), i)
	if v == lua.LNil {
		return 0
	}
	t.Push(Integer(i))
	return 1 + t.Return(v)
}

var smallIntegers = func() (values [256]lua.LValue) {
	for i := range values {
		values[i] = lua.LNumber(i)
	}
	return values
}()

// Integer returns a number, without allocating if it is small.
func Integer[N int | int64](n N) lua.LValue {
	if uint64(n) < uint64(len(smallIntegers)) {
		return smallIntegers[n]
	}
	return lua.LNumber(n)
}

func load(t *Thread) int {
	reader, name, source := t.function(1), t.strOr(2, "=(load)"), t.NewBuffer()
	for len(source.B) <= maxSource {
		piece := t.call(reader)
		if piece == lua.LNil || piece == lua.LString("") {
			break
		}
		if !source.addText(piece) {
			t.Push(lua.LNil)
			return 1 + t.Return(lua.LString(t.where(0)+"reader function must return a string"))
		}
	}
	return t.loadChunk(string(source.Finish()), name)
}

func (t *Thread) loadChunk(source, name string) int {
	const treePerByte = 256
	t.Reserve(int64(min(len(source), maxSource)) * treePerByte)
	fn, err := t.env.compile(source, chunkName(name), false)
	if t.Step(stepsPerCheck); err != nil {
		t.Push(lua.LNil)
		return 1 + t.Return(lua.LString(err.Error()))
	}
	return t.Return(fn)
}

func chunkName(name string) string {
	const longest = 43
	if name = Clip(name); strings.HasPrefix(name, "=") || strings.HasPrefix(name, "@") {
		return name[1:]
	}
	if line, _, _ := strings.Cut(name[:min(len(name), longest)], "\n"); line != name {
		name = line + "..."
	}
	return `[string "` + name + `"]`
}

// pcall gives an error reply as its text, as Redis does.
func pcall(t *Thread) int {
	fn, top := t.Arg(1), t.GetTop()
	t.Push(lua.LTrue)
	failure := t.try(fn, 2, top)
	if failure == nil {
		return t.GetTop() - top
	}
	t.SetTop(0)
	t.Push(lua.LFalse)
	if tb, ok := failure.Value.(*lua.LTable); ok && lua.LVCanConvToString(tb.RawGetString("err")) {
		return 1 + t.Return(tb.RawGetString("err"))
	}
	return 1 + t.Return(failure.Value)
}

func xpcall(t *Thread) int {
	handler := t.Arg(2)
	t.SetTop(2)
	t.Push(lua.LTrue)
	failure := t.try(t.Get(1), 1, 0)
	if failure == nil {
		return t.GetTop() - 2
	}
	t.SetTop(0)
	t.Push(failure.Value)
	t.Push(lua.LFalse)
	if t.try(handler, 1, 1) != nil {
		t.SetTop(2)
		t.Push(lua.LString("error in error handling"))
	}
	t.SetTop(3)
	return 2
}

func selectArgs(t *Thread) int {
	n := t.GetTop()
	if s, ok := t.Get(1).(lua.LString); ok && strings.HasPrefix(string(s), "#") {
		return t.Return(Integer(n - 1))
	}
	i := t.Int(1)
	if i < 0 {
		i += n
	}
	if i < 1 {
		t.BadArg(1, "index out of range")
	}
	return n - min(i, n)
}

func toNumber(t *Thread) int {
	base := t.IntOr(2, 10)
	if base == 10 {
		if f, ok := t.ToFloat(t.Arg(1)); ok {
			return t.Return(lua.LNumber(f))
		}
		return t.Return(lua.LNil)
	}
	digits := strings.Trim(t.Str(1), spaces)
	if base < 2 || base > 36 {
		t.BadArg(2, "base out of range")
	}
	if base == 16 {
		digits = strings.TrimPrefix(strings.TrimPrefix(digits, "0x"), "0X")
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if err != nil && n == 0 { // too large is the largest, as in C
		return t.Return(lua.LNil)
	}
	return t.Return(lua.LNumber(n))
}

// Describe is Lua's tostring.
func (t *Thread) Describe(v lua.LValue) lua.LValue {
	if handler := t.metamethod(v, "__tostring"); handler != lua.LNil {
		return t.call(handler, v)
	}
	return lua.LString(Text(v))
}

// Text is Describe without metamethods.
func Text(v lua.LValue) string {
	if s, ok := ToString(v); ok {
		return s
	}
	switch v.Type() {
	case lua.LTUserData: // cjson.null is the only one
		return "userdata: (nil)"
	case lua.LTThread:
		return fmt.Sprintf("thread: %p", v)
	}
	return v.String()
}

func unpack(t *Thread) int {
	tb := t.table()
	first, last := t.IntOr(2, 1), t.IntOr(3, tb.Len())
	t.Room(last-first+1, "too many results to unpack")
	for i := first; i <= last; i++ {
		t.Push(At(tb, i))
	}
	return max(last-first+1, 0)
}

var processStart = time.Now()

func clock(t *Thread) int { return t.Return(lua.LNumber(time.Since(processStart).Seconds())) }

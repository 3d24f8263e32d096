package stdlib

import (
	"strconv"
	"strings"
	"time"

	"github.com/inred-go/inred/script/internal/cmath"
	"github.com/inred-go/inred/script/internal/lua"
)

var baseFuncs = map[string]lua.Func{
	"assert":         assert,
	"collectgarbage": collectGarbage,
	"error":          func(t *lua.Thread) int { throwFrom(t, t.Get(1), t.IntOr(2, 1)); return 0 },
	"gcinfo":         func(t *lua.Thread) int { return t.Return(lua.Number(t.MemoryInUse() >> 10)) },
	"getmetatable":   getMetatable,
	"ipairs":         iterate(lua.NextElement, lua.Number(0)),
	"load":           load,
	"loadstring":     func(t *lua.Thread) int { return loadChunk(t, t.Str(1), t.StrOr(2, t.Str(1))) },
	"pairs":          iterate(lua.Next, lua.Nil),
	"pcall":          pcall,
	"rawequal":       rawEqual,
	"rawget":         rawGet,
	"rawset":         rawSet,
	"select":         selectArgs,
	"setmetatable":   setMetatable,
	"tonumber":       toNumber,
	"tostring":       toString,
	"type":           func(t *lua.Thread) int { return t.Return(lua.String(t.Arg(1).Kind().String())) },
	"unpack":         unpack,
	"xpcall":         xpcall,
}

func iterate(step *lua.Function, start lua.Value) lua.Func {
	return func(t *lua.Thread) int { return t.Return(step.Value(), t.Table(1).Value(), start) }
}

func assert(t *lua.Thread) int {
	if !t.Arg(1).IsTrue() {
		t.Errorf("%s", lua.Clip(t.StrOr(2, "assertion failed!")))
	}
	return t.Top()
}

// collectGarbage only reports: the collector belongs to the whole process.
func collectGarbage(t *lua.Thread) int {
	switch option := t.StrOr(1, "collect"); option {
	case "count":
		return t.Return(lua.Number(float64(t.MemoryInUse()) / 1024))
	case "step":
		return t.Return(lua.Bool(true))
	case "collect", "stop", "restart", "setpause", "setstepmul":
	default:
		t.BadArg(1, "invalid option '"+lua.Clip(option)+"'")
	}
	return t.Return(lua.Number(0))
}

// throwFrom raises a value. A message gets the position of the caller at a level.
func throwFrom(t *lua.Thread, v lua.Value, level int) {
	if level > 0 && v.IsText() {
		v = t.Join(lua.String(t.Where(level)), v)
	}
	t.Throw(v)
}

func getMetatable(t *lua.Thread) int {
	meta := t.Metatable(t.Arg(1))
	if meta == nil {
		return t.Return(lua.Nil)
	}
	if mask := meta.Field("__metatable"); !mask.IsNil() {
		return t.Return(mask)
	}
	return t.Return(meta.Value())
}

func setMetatable(t *lua.Thread) int {
	tb, meta := t.Table(1), t.Get(2)
	if t.Top() < 2 || (!meta.IsNil() && meta.Table() == nil) {
		t.BadArg(2, "nil or table expected")
	}
	if !tb.Meta.Field("__metatable").IsNil() {
		t.Errorf("cannot change a protected metatable")
	}
	t.CheckWritable(tb)
	tb.Meta = meta.Table()
	return t.Return(tb.Value())
}

func rawEqual(t *lua.Thread) int {
	t.ScanText(t.Arg(1))
	return t.Return(lua.Bool(t.Get(1).Equal(t.Arg(2))))
}

func rawGet(t *lua.Thread) int {
	t.ScanText(t.Get(2))
	return t.Return(t.Table(1).Get(t.Arg(2)))
}

func rawSet(t *lua.Thread) int {
	tb := writable(t)
	t.Put(tb, t.Arg(2), t.Arg(3))
	return t.Return(tb.Value())
}

func load(t *lua.Thread) int {
	reader, name, source := t.Function(1), t.StrOr(2, "=(load)"), t.NewBuffer()
	for len(source.B) <= lua.MaxSource {
		piece := t.Apply(reader)
		if piece.IsNil() || piece.Equal(lua.String("")) {
			break
		}
		if !source.AddText(piece) {
			return t.Return(lua.Nil, t.NewString(t.Where(1)+"reader function must return a string"))
		}
	}
	return loadChunk(t, source.Finish().String(), name)
}

func loadChunk(t *lua.Thread, source, name string) int {
	fn, err := t.Load(source, chunkName(name))
	if err != nil {
		return t.Return(lua.Nil, t.NewString(err.Error()))
	}
	return t.Return(fn.Value())
}

func chunkName(name string) string {
	const longest = 43
	if name = lua.Clip(name); strings.HasPrefix(name, "=") || strings.HasPrefix(name, "@") {
		return strings.Clone(name[1:])
	}
	if end := min(strings.IndexAny(name+"\n", "\r\n"), longest); end < len(name) {
		name = name[:end] + "..."
	}
	return `[string "` + name + `"]`
}

// pcall gives an error reply as its text, as Redis does.
func pcall(t *lua.Thread) int {
	args := t.Top() - 1
	t.Push(t.Arg(1))
	for i := range args {
		t.Push(t.Get(i + 2))
	}
	failure := t.Try(args)
	if failure == nil {
		t.Replace(args+1, lua.Bool(true))
		return t.Top() - args
	}
	t.Return(lua.Bool(false), failure.Value)
	if failure.Value.Table() == nil {
		return 2
	}
	text := t.Index(failure.Value, lua.String("err"))
	if text.IsText() {
		return t.Return(lua.Bool(false), text)
	}
	return 2 + t.Return(text) // Redis leaves the field on the stack
}

// xpcall hands the handler its own errors too, as Lua does.
func xpcall(t *lua.Thread) int {
	const tries = 200
	handler := t.Arg(2)
	t.SetTop(2)
	t.Return(lua.Bool(true), t.Get(1))
	failure := t.Try(0)
	if failure == nil {
		return t.Top() - 2
	}
	t.Replace(3, lua.Bool(false))
	for i := 0; i < tries && handler.Function() != nil; i++ {
		t.Return(handler, failure.Value)
		if failure = t.Try(1); failure == nil {
			t.SetTop(4)
			return 2
		}
	}
	return 1 + t.Return(lua.String("error in error handling"))
}

func selectArgs(t *lua.Thread) int {
	n := t.Top()
	if s, ok := t.Get(1).Str(); ok && strings.HasPrefix(s, "#") {
		return t.Return(lua.Number(n - 1))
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

func toNumber(t *lua.Thread) int {
	base := t.IntOr(2, 10)
	if base == 10 {
		if f, ok := t.ToFloat(t.Arg(1)); ok {
			return t.Return(lua.Number(f))
		}
		return t.Return(lua.Nil)
	}
	digits := strings.Trim(t.Str(1), cmath.Spaces)
	if base < 2 || base > 36 {
		t.BadArg(2, "base out of range")
	}
	digits, negative := strings.CutPrefix(digits, "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	if base == 16 {
		digits = strings.TrimPrefix(strings.TrimPrefix(digits, "0x"), "0X")
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if negative && err == nil {
		n = -n // C wraps around
	}
	if err != nil && n == 0 { // too large is the largest, as in C
		return t.Return(lua.Nil)
	}
	return t.Return(lua.Number(n))
}

func toString(t *lua.Thread) int {
	v := t.Arg(1)
	if handler := t.Metamethod(v, "__tostring"); !handler.IsNil() {
		return t.Return(t.Apply(handler, v))
	}
	if v.Kind() != lua.KindString {
		v = t.NewString(v.String())
	}
	return t.Return(v)
}

func unpack(t *lua.Thread) int {
	tb := t.Table(1)
	first, last := t.IntOr(2, 1), t.IntOr(3, tb.Len())
	t.Room(last-first+1, "too many results to unpack")
	for i := first; i <= last; i++ {
		t.Push(tb.At(i))
	}
	return max(last-first+1, 0)
}

var processStart = time.Now()

func clock(t *lua.Thread) int { return t.Return(lua.Number(time.Since(processStart).Seconds())) }

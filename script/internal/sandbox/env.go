package sandbox

import (
	"maps"
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// A Func is a Lua function written in Go. It finds its arguments on the
// thread's stack, and returns how many results it has pushed.
type Func func(t *Thread) int

// A Library is a global table.
type Library struct {
	Funcs  map[string]Func
	Values map[string]lua.LValue
	// Unused and Returned hold quicker forms of some Funcs, for a call whose
	// result is dropped and for one whose result is that of the script.
	Unused, Returned map[string]Func
}

// An Env is what scripts find around them. It is safe for concurrent use.
type Env struct {
	globals, stringMeta *lua.LTable
	names               map[*lua.LFunction]string
	unused, returned    map[*lua.LFunction]*lua.LFunction
}

// NewEnv returns Lua's harmless libraries and some more, all read-only.
func NewEnv(more map[string]Library) *Env {
	e := &Env{
		names:    map[*lua.LFunction]string{},
		unused:   map[*lua.LFunction]*lua.LFunction{},
		returned: map[*lua.LFunction]*lua.LFunction{},
	}
	libraries := map[string]Library{
		"string":    {Funcs: stringFuncs},
		"table":     {Funcs: tableFuncs},
		"coroutine": {Funcs: coroutineFuncs},
		"os":        {Funcs: map[string]Func{"clock": clock}},
		"math":      {Funcs: mathFuncs, Values: map[string]lua.LValue{"pi": lua.LNumber(math.Pi), "huge": lua.LNumber(math.Inf(1))}},
	}
	maps.Copy(libraries, more)
	e.globals = e.table(Library{Funcs: baseFuncs(), Values: map[string]lua.LValue{"_VERSION": lua.LString("Lua 5.1")}})
	for _, name := range slices.Sorted(maps.Keys(libraries)) {
		e.globals.RawSetString(name, e.table(libraries[name]))
	}
	e.globals.RawSetString("_G", e.globals)
	e.globals.Metatable = e.table(Library{Funcs: map[string]Func{"__index": missingGlobal}})
	e.stringMeta = e.table(Library{Funcs: coercions(), Values: map[string]lua.LValue{"__index": e.globals.RawGetString("string")}})
	return e
}

// Table returns a library as a value.
func (lib Library) Table() *lua.LTable {
	tb := NewTable(0, len(lib.Funcs)+len(lib.Values))
	for _, name := range slices.Sorted(maps.Keys(lib.Funcs)) {
		tb.RawSetString(name, NewFunction(lib.Funcs[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(lib.Values)) {
		tb.RawSetString(name, lib.Values[name])
	}
	return tb
}

// table is Library.Table for one that scripts share.
func (e *Env) table(lib Library) *lua.LTable {
	tb := lib.Table()
	for name := range lib.Funcs {
		fn := tb.RawGetString(name).(*lua.LFunction)
		e.names[fn] = name
		if f := lib.Unused[name]; f != nil {
			e.unused[fn] = NewFunction(f)
		}
		if f := lib.Returned[name]; f != nil {
			e.returned[fn] = NewFunction(f)
		}
	}
	return Seal(tb)
}

// NewFunction returns f as a value.
func NewFunction(f Func) *lua.LFunction {
	return &lua.LFunction{IsG: true, GFunction: func(l *lua.LState) int { return f(l.Context().(*Thread)) }}
}

// missingGlobal also supplies the two globals that differ between runs.
func missingGlobal(t *Thread) int {
	name, ok := ToString(t.Get(2))
	switch {
	case !ok:
		t.Errorf("Second argument to luaProtectedTableError must be a string or number")
	case name == "KEYS":
		return t.Return(t.keys)
	case name == "ARGV":
		return t.Return(t.argv)
	}
	t.Errorf("Script attempted to access nonexistent global variable '%s'", Clip(name))
	return 0
}

// Clip shortens a script's text for a message, which Lua ends at a zero byte.
func Clip(s string) string {
	s, _, _ = strings.Cut(s[:min(len(s), 1<<10)], "\x00")
	return s
}

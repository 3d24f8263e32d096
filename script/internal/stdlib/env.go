// Package stdlib is the part of Lua 5.1's standard library that Redis gives to
// scripts, which reaches no file, process or network. Every function counts its
// steps and reserves its memory, as package lua requires.
package stdlib

import (
	"maps"
	"math"
	"slices"

	"github.com/inred-go/inred/script/internal/lua"
)

// A Library is a global table.
type Library struct {
	Funcs  map[string]lua.Func
	Values map[string]lua.Value
}

// NewEnv returns Lua's libraries and some more, all read-only.
func NewEnv(more map[string]Library) *lua.Env {
	libraries := map[string]Library{
		"string":    {Funcs: stringFuncs},
		"table":     {Funcs: tableFuncs},
		"coroutine": {Funcs: coroutineFuncs},
		"os":        {Funcs: map[string]lua.Func{"clock": clock}},
		"math":      {Funcs: mathFuncs, Values: map[string]lua.Value{"pi": lua.Number(math.Pi), "huge": lua.Number(math.Inf(1))}},
	}
	maps.Copy(libraries, more)
	values := map[string]lua.Value{"_VERSION": lua.String("Lua 5.1"), "next": lua.Next.Value()}
	for name, library := range libraries {
		values[name] = library.Shared().Value()
	}
	globals := Library{Funcs: baseFuncs, Values: values}.Shared()
	globals.Define("_G", globals.Value())
	globals.Meta = Library{Funcs: map[string]lua.Func{"__index": missingGlobal}}.Shared()
	return &lua.Env{Globals: globals, StringMeta: Library{Values: map[string]lua.Value{"__index": values["string"]}}.Shared()}
}

// Shared returns the library as a read-only table.
func (lib Library) Shared() *lua.Table {
	tb := lua.SharedTable()
	lib.each(tb.Define, lua.NewFunction)
	return tb
}

// Own returns the library as a table that belongs to the running script.
func (lib Library) Own(t *lua.Thread) *lua.Table {
	const closureSize = 256
	tb := t.NewTable(0, len(lib.Funcs)+len(lib.Values))
	lib.each(
		func(name string, v lua.Value) { t.Put(tb, lua.String(name), v) },
		func(f lua.Func) *lua.Function { return t.NewClosure(f, closureSize) },
	)
	return tb
}

func (lib Library) each(define func(string, lua.Value), wrap func(lua.Func) *lua.Function) {
	for _, name := range slices.Sorted(maps.Keys(lib.Funcs)) {
		define(name, wrap(lib.Funcs[name]).Value())
	}
	for _, name := range slices.Sorted(maps.Keys(lib.Values)) {
		define(name, lib.Values[name])
	}
}

// missingGlobal also supplies the globals that differ between runs.
func missingGlobal(t *lua.Thread) int {
	name, ok := t.Get(2).Text()
	if !ok {
		t.Errorf("Second argument to luaProtectedTableError must be a string or number")
	}
	i := slices.Index(lua.InputNames[:], name)
	if i < 0 {
		t.Errorf("Script attempted to access nonexistent global variable '%s'", lua.Clip(name))
	}
	return t.Return(t.Input(i))
}

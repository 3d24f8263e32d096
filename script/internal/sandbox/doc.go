// Package sandbox runs Lua 5.1 that nobody has vouched for. Parsing, compiling
// and bytecode are gopher-lua's. The standard library is this package's own,
// because gopher-lua's reaches the operating system, allocates what it is told
// to, and formats, sorts and matches differently from Lua.
//
// # Layout
//
// An Env is the globals and the libraries. It never changes, so all scripts
// share it, and the compiled functions too. A Machine runs one script at a
// time. Each protected call and each coroutine gets a Thread of its own, which
// is dropped if it fails: gopher-lua's way of unwinding cuts closures off from
// variables that are still live.
//
// Between parsing and compiling, the operations that could pass a bound or
// answer differently from Lua are rewritten as calls:
//
//	a .. b        concat(a, b)
//	t[k]          index(t, k)       unless k is a literal string
//	t[k] = v      assign(t, k, v)
//	global = v    assign(_G, "global", v)
//
// # Invariants
//
//  1. No script changes a table that another script can reach.
//  2. Every instruction, and every loop in a library, is counted by the meter.
//  3. Memory whose size a script chooses is reserved before it is allocated.
//  4. Nothing in Lua catches a stop by the meter.
//  5. A table's array grows by one element at a time. Other whole numbers are
//     sparse keys, and the live ones are above its length plus one.
package sandbox

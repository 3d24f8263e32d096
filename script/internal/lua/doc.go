// Package lua compiles and runs Lua 5.1 that nobody has vouched for. It has no
// standard library: an Env holds the functions that its owner chooses.
//
// # Layout
//
// An Env is the globals. It never changes, so all scripts share it, and the
// compiler turns a name such as redis.call into a constant. A Machine runs one
// script at a time. The script and each of its coroutines has a Thread, which
// is a stack of values and a frame for each call in progress:
//
//	... | function | varargs | parameters, locals, temporaries | function | ...
//	                         ^ base: register 0 of this frame    ^ the next call
//
// Instructions name registers and constants. With t and i in registers 0 and 1,
// "t[i] = i * 2" is two of them:
//
//	opMul  a=2 b=1 c=^0     register 2 = register 1 * constant 0
//	opSet  a=0 b=1 c=2      register 0 [register 1] = register 2
//
// Go's collector frees values. The meter adds up what a script allocates, and
// when the sum passes the limit, walks what the script can still reach.
//
// # Invariants
//
//  1. No script changes a table that another script can reach.
//  2. Every call, every round of a loop, and every loop in a library is counted
//     by the meter.
//  3. Memory that a script can keep is reserved before it is allocated.
//  4. A string shares no memory with a much longer one, which it would keep
//     alive uncounted.
//  5. Nothing in Lua catches a stop by the meter.
//  6. A run leaves no value behind in the Machine.
package lua

// Package script runs Redis's Lua scripts against a Store, from Go or, through
// package resp, for any Redis client.
//
//	engine, err := script.New(store, script.Options{})
//	reply, err := engine.Eval(`return redis.call("INCRBY", KEYS[1], ARGV[1])`, []string{"views"}, "5")
//
// Scripts have Redis's libraries (redis, cjson, cmsgpack, bit, struct) and its
// conversions between Lua values and replies. They reach no file, process or
// network, and one that runs too long or takes too much memory is stopped.
//
// # Layout
//
// A script may use keys that it has not declared, so it runs as one batch with
// every key locked. Scripts take turns, on the Engine's one interpreter.
// redis.call goes through the same table of commands as a client's request, and
// reads the reply from its bytes. Compiled scripts are cached by their SHA-1.
//
// # Invariants
//
//  1. Nobody sees a script's steps half done, and a log records them as one.
//  2. A run leaves nothing behind in the interpreter.
//  3. Kill stops only a script that has written nothing.
//  4. The cache holds every loaded script, and a bounded number of the most
//     recently used others.
package script

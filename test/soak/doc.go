// Package soak holds tests alone. They run every part of a Store at once, for
// as long as asked, and time what a very large collection costs other keys.
//
//	go test ./test/soak                       five seconds
//	go test ./test/soak -v -long 10m -timeout 0
//	go test ./test/soak -run '^$' -bench . -benchtime 1x
//
// # Invariants
//
//  1. A read returns a value of its own key, no older than the last write that
//     had returned when it began.
//  2. Transfers between accounts keep their sum, in the store and in every save.
//  3. Each job, message and removal reaches its reader once.
//  4. The keyspace's own invariants hold, and the live heap stays at the bound.
//  5. The log reopens to the state that was closed.
//  6. An index agrees with its hashes, and nobody sees a write that is undone.
//  7. No goroutine outlives the store.
package soak

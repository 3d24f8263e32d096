// Package replica keeps a read-only Store equal to a database of a real Redis or
// Valkey server. Reads of every type stay in the process; writes go to the server,
// through any client.
//
// It speaks the protocol of Redis's own replicas. The server sends a snapshot, and
// then every write in order. An offset counts the bytes of that stream, so a link
// that is cut can resume where it stopped.
//
// # Repairs
//
// Some writes cannot be repeated here: RENAME from a key that is not kept, MOVE from
// another database, a command that a Store lacks. The keys that they change are
// fetched over a second connection, in one transaction with the server's offset.
// The stream is held back up to that offset, and then applied with the fetched
// values in one step:
//
//	stream   ── SET a ── RENAME x b ── INCR a ── APPEND b ──┬── DEL a ──►
//	                     └──────── held back ───────────────┤
//	fetch                DUMP b, and the offset ────────────┘
//
// # Invariants
//
//  1. Each value in the Store is one that its key has had on the server.
//  2. Every write up to Status.Offset shows in the Store, or its key is in Skipped.
//  3. The Store changes by whole transactions, except for keys that await a repair.
package replica

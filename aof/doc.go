// Package aof opens a Store that survives a crash. Every change is appended to
// a log as the Redis commands that repeat its effect, and the log is replayed
// at the next Open.
//
// # Layout
//
// The directory is what Redis 7 calls appenddirname, and either can read the
// other's:
//
//	appendonly.aof.manifest     the files to read, in order
//	appendonly.aof.3.base.rdb   a snapshot; absent before the first rewrite
//	appendonly.aof.3.incr.aof   the commands since; several during a rewrite
//	appendonly.aof.ring         the latest commands, from Open to Close
//	lock                        held by the process that has the store open
//
// A log that was found under another name than appendonly.aof keeps that name.
//
// A call returns once its commands are in the ring, a file that is mapped into
// memory and so outlives the process. They are written to the file of commands
// about a millisecond later, and Open adds any that were not. Calls that do not
// fit in the ring wait for that write, as all do where there is no mapping.
//
// Each write to a file of commands ends in a mark, which Redis skips as it does
// any line that starts with #. A mark holds a random name for the file, and the
// CRC-32C of all the bytes before it:
//
//	#SUM:5f0c91e2:8d1b7a40\r\n
//	*2\r\n$3\r\nDEL\r\n$1\r\nk\r\n
//	#SUM:5f0c91e2:03e6c2f9\r\n
//
// The checksum finds damage inside a value. The name is for a command that runs past
// the end of the file: if marks with this name follow, its length is damaged, and if
// none does, a crash cut the write short.
//
// # Invariants
//
//  1. The files that the manifest lists replay to a state that the store has
//     had, between two calls.
//  2. A file is listed before anything is written to it, and removed only after
//     a manifest without it is on the disk.
//  3. A file of commands is synced before the next is written to, so only the
//     last one that is not empty can be torn.
//  4. After a write or a sync has failed, nothing more is written.
//  5. A call that has returned is in a file of commands or in the ring. The ring
//     is replayed only where its checksum shows that it continues the log's tail.
package aof

// Package rdb converts between records and the bytes of Redis's snapshot files
// and DUMP payloads. It reads versions 1 to 14 and Valkey's 80. It writes
// version 10, or 12 for a hash whose fields have deadlines.
// It knows the frames and the primitives. The package of each type of value
// reads and writes the rest, with a [Decoder] and an [Encoder].
//
// # Layout
//
// A file that holds the string k = v:
//
//	"REDIS0010" | fe 00 | fb 01 00 | 00 01 6b 01 76 | ff | 8 bytes
//	header        db 0    1 key      type, key, value end  CRC-64
//
// A record may start with a deadline, an idle time and a frequency. A DUMP
// payload is a type and a value, two bytes of version, and the checksum.
//
// What version 10 has no place for goes in auxiliary fields, which Redis skips:
//
//	fa "inred-key"    kind, deadline, key and bytes of an extension
//	fa "inred-index"  name and definition of an index of the selected database
//	fa "inred-active" after a stream: when each consumer was last active
//	fa "inred-window", "inred-receipts"  after that: what it remembers of idempotent producers
//
// # Invariants
//
//  1. Memory grows with the bytes that have arrived, never with a length or a
//     count that the input claims.
//  2. A decoded object meets all the invariants of its type, and is not an
//     empty collection.
//  3. Nothing is left out in silence: content with no place here is an error,
//     or is reported to [Options.Skip].
package rdb

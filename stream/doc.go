// Package stream keeps an append-only log of entries, with consumer groups
// that share the work of reading it. It answers as Redis's X commands do, and
// reads no clock: a method that needs the time is given it.
//
// # Layout
//
// Entries are packed into blocks of about 4 KiB. A block is a master ID and a
// listpack (see package ziplist) in Redis's own layout, so it goes into a
// snapshot as it is. The entries 5-0 {a: x} and 7-1 {b: y, c: z} give the
// master ID 5-0 and these elements:
//
//	2  0  1  a  0             live, deleted, number of names, names, 0
//	2  0  0  x  4             flags, ms and seq past the master, values, length
//	0  2  1  2  b y c z  8    the same for an entry with names of its own
//
// Flag 2 says that an entry uses the block's names, and flag 1 that it is
// deleted. The length counts the entry's other elements, for walking backward.
// A block is freed when its last entry goes.
//
// Blocks come and go at the ends, so they stand in a sorted slice. Groups,
// consumers and the pending entries of each are kept in B-trees.
//
// A [Checkpoint] keeps an earlier state, to go back to or to save while the
// stream changes. It holds only the blocks and tree nodes that have changed since.
//
// # Invariants
//
//  1. Each block has the layout above, with the right counts.
//  2. Master IDs and the IDs of live entries increase. An entry lies between
//     its block's master ID and the next, and not after the last ID.
//  3. The length and the first ID agree with the blocks, and the length is at
//     most the number of entries ever added.
//  4. Groups have distinct names, as have the consumers of a group.
//  5. Each pending entry of a group is pending for exactly one consumer.
//  6. The recorded size is the sum of its parts.
//
// Adding takes amortized constant time. Finding an ID is a binary search and a
// walk within one block. Concurrent use is safe only if nobody writes; a read
// by a group is a write.
package stream

// Package quicklist is a double-ended queue of strings, packed into nodes of a
// few kilobytes. A short string costs its length and two bytes, and the garbage
// collector sees one pointer for each node.
//
// # Layout
//
// A node holds the entries of a ziplist, without header or end byte, in a
// buffer that may have room on both sides. Where Redis links its nodes, here
// they stand in one array, which has room on both sides too:
//
//	nodes    ...  first -2, count 2  |  first 0, count 3  |  first 3, count 1  ...
//	buffers       [ . . . "a" "b" ]     [ "c" "d" "e" ]      [ "f" . . . . ]
//
// Each node records the position of its first element, which may be negative. A push
// or pop at the front moves that one number, and an index is found by binary search.
// Nodes away from the ends may be compressed with LZF.
// [List.Fork] copies only the array, and a write then copies the buffer it changes.
//
// # Invariants
//
//  1. Each node holds whole entries, as many as its count, and at least one,
//     except that an empty list may keep one node for its buffer.
//  2. Each node starts at the position where the one before it ends, and the
//     counts add up to the length.
//  3. Nodes within CompressDepth of an end are not compressed, and compression
//     has been tried on all others, except perhaps the next from each end. With
//     a depth of zero none is compressed.
//  4. The recorded size is the capacity of all buffers.
//  5. A node of several elements is within the limits, unless it came from
//     [List.PushBackList] and has not grown since.
//
// Pushing and popping take amortized constant time. Reaching an index takes a
// search among the nodes and a walk through half of one at most. Inserting or
// deleting inside also renumbers the nodes up to the nearer end. Concurrent use
// is safe only if nobody writes; reading a compressed node is not a write.
package quicklist

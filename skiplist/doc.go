// Package skiplist keeps members in order of score, then of member, and finds
// any of them by rank in O(log n). [List] is the order alone; [SortedSet] adds
// a hash table from member to score, and is Redis's sorted set.
//
// # Layout
//
// This is a deterministic skip list of blocks, and so a close relative of a
// counted B+-tree. Each level is a chain of blocks of up to 61 entries. The
// bottom level holds every element, and the last entry of each block appears
// again on the level above, with the number of elements up to it. With blocks
// of three, the members a to g could lie like this:
//
//	[ c:3       e:5     g:7 ]
//	  |         |       |
//	[ a b c ]-[ d e ]-[ f g ]
//
// Pugh's skip list promotes by coin toss and pays a cache miss for each step
// along a level. Here an entry is promoted when its block overflows and neither
// neighbour has room, which keeps blocks about 85% full. Scores lie in an array
// of their own, as integers that sort alike, and are searched without
// branches. Members are compared only where scores tie, and strings then by the
// eight bytes after their common prefix. On amd64, vector code searches and
// shifts the scores and updates the counts; the purego tag turns it off.
//
// A range is a [Span] of ranks. ByScore, ByMember, After and Before find one,
// and Ascend, Descend and RemoveSpan take one. The loop over any range may write.
//
// # Invariants
//
//  1. Elements strictly increase by score, then member.
//  2. No block is full, and each but the top one is at least a third full. An
//     empty list has no blocks; a top block above others has two entries or more.
//  3. An upper entry repeats the last entry of the block beneath it, and counts
//     the elements beneath it and the entries to its left.
//  4. Unused slots hold the greatest integer, and no member or pointer.
//  5. The blocks of each level are linked both ways, in order.
//  6. The counts of elements and of bytes are exact.
//  7. A SortedSet's table and list hold the same members with the same scores.
//
// NaN has no place in the order: it is refused as a score or member, and a
// range that it bounds is empty. A score of -0 is kept as 0. Any number of
// goroutines may read while nobody writes.
package skiplist

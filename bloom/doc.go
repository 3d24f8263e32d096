// Package bloom answers "have I seen this key?" in a few bits per key. A no is
// always right; a yes is wrong at no more than a chosen rate.
//
// A [Filter] has a fixed size. A [Scalable] adds filters as it fills, and so
// keeps its rate when the number of keys is not known in advance.
//
// # Layout
//
// A filter is an array of 64-bit words, grouped into blocks. A key's xxHash
// picks a block, and the key sets one bit in each of the block's words:
//
//	block, 64 bytes: | ..1..... | .....1.. | 1....... | ... | ...1.... |
//	                   word 0     word 1     word 2           word 7
//
// A lookup thus reads one cache line, where the classic filter reads one per
// bit. The idea is the blocked filter of Putze, Sanders and Singler. Eight bits
// a key suit only some rates, so the rate chooses the layout:
//
//	rate             words a block   blocks a key
//	0.35 and above   1               1
//	0.14             2               1
//	0.025            4               1
//	1.2e-4           8               1
//	below            8               one more for each factor of 8,192
//
// Keys with the same 64-bit hash cannot be told apart, which adds n/2^64 to the
// rate of a filter with n keys. The hash has no secret seed, because filters
// travel between processes: whoever picks the keys can find false positives.
//
// # Invariants
//
//  1. A block has 1, 2, 4 or 8 words, and a key has 1 to 8 blocks.
//  2. A filter holds whole cache lines: at least one, and at most 512 MiB.
//  3. A Scalable has valid options and at most 2,048 layers, or at most one if
//     it does not scale.
//  4. A layer counts no more keys than its capacity, which is at least one and
//     at most its number of bits. Every layer but the last is full.
//
// Any number of goroutines may read while nobody writes. [Filter.AddAtomic] and
// [Filter.ContainsAtomic] may run together without a lock.
package bloom

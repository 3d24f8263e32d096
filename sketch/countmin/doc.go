// Package countmin estimates how often each item of a stream occurs, in fixed
// memory. It is the sketch of Cormode and Muthukrishnan (2005).
//
// An estimate is never too low. It is too high by more than 2/Width of the total
// of all counts with a probability of at most 2^-Depth. So it suits frequent
// items, and says little about rare ones.
//
// # Layout
//
// There are Depth rows of Width counters, of 64 bits. An item's xxHash picks one
// counter in each row. An add raises them all, and the least is the estimate.
// Here one item was added 5 times and another twice, and they meet in row 1:
//
//	row 0: | 0 | 5 | 0 | 2 |
//	row 1: | 7 | 0 | 0 | 0 |
//
// The hash has no secret seed, because sketches travel between processes and are
// merged: whoever picks the items can make estimates too high.
//
// # Invariants
//
//  1. The options are valid, and there are Width*Depth counters.
//  2. Each row sums to the total, which is at most [MaxTotal].
//
// An add or a count takes O(Depth). Any number of goroutines may read while
// nobody writes.
package countmin

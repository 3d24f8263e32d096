// Package sparse keeps sets of 64-bit integers, such as user IDs, under the keys
// of a store. They are Roaring bitmaps, from github.com/RoaringBitmap/roaring.
// SetBit needs memory for every offset below the highest, and stops at 2^32.
// These need it only for their members:
//
//	members                       bytes each
//	in long runs                  almost none
//	dense                         down to 1/8
//	within 65,536 of many others  2 to 3
//	scattered over 64 bits        about 170
//
// For IDs that are scattered so, an ordinary set is smaller.
//
// A bitmap counts against the bound, expires, rolls back, and is saved and logged
// like any value. As with a set, a missing key is an empty bitmap, and removing
// the last member deletes the key. A program that does not import this package
// keeps such values through loads and saves, but cannot open a log that has their
// commands.
//
// # Layout
//
// The library can neither tell a bitmap's size in constant time nor keep its
// earlier states. So a value is a list of pages, each a bitmap of at most about
// 32 KiB that has one range of the members:
//
//	starts: 0            | 7<<16         | 5<<40
//	pages:  {3, 9, 4711} | {7<<16, ...}  | {5<<40 + 1, ...}
//
// A write measures, and a transaction or a save copies, only pages that change.
// That also bounds what an insertion has to move.
//
// # Invariants
//
//  1. There is at least one page, and only a sole page may be empty.
//  2. Starts are multiples of 65,536, the span of one of the library's containers.
//     A page's members lie from its start to before the next. The first page's
//     start counts as zero.
//  3. The counts and sizes of the pages add up to the value's.
package sparse

// Package ziplist packs strings and integers into one byte slice.
//
// The bytes are those of Redis's listpack, the ziplist's successor since Redis
// 7.0. An entry records its own length and not its neighbour's, so a change
// never cascades. [List.AppendClassic] and [List.UnmarshalClassic] convert to
// and from the older layout.
//
// # Layout
//
// The list ["hi", 5, 300] takes 16 bytes:
//
//	10 00 00 00 | 03 00 | 82 68 69 03 | 05 01 | c1 2c 02 | ff
//	total bytes   count   "hi"          5       300        end
//
// An entry is a head, a string's bytes if any, and a trailer:
//
//	0xxxxxxx            integer, 0 to 127
//	10xxxxxx            string of up to 63 bytes
//	110xxxxx xxxxxxxx   integer of 13 bits
//	1110xxxx xxxxxxxx   string of up to 4,095 bytes
//	f0, then 4 bytes    longer string
//	f1, f2, f3, f4      integer in the next 2, 3, 4 or 8 bytes
//
// Fields of whole bytes are little-endian. The trailer is the length of the
// rest of the entry, seven bits to a byte, made to be read from right to left.
//
// # Invariants
//
//  1. The header holds the total size, and the last byte is ff.
//  2. Whole entries fill the space between, each with the right trailer.
//  3. The header holds the count of entries, or 65,535 if there are more.
//  4. Each entry has its shortest form, and a string that spells an integer is
//     stored as one. So equal elements have equal bytes.
//
// Appending takes amortized constant time. Seeking, finding, inserting and
// deleting are O(n), which suits lists of up to a few kilobytes; quicklist
// chains such lists into a long one. Concurrent use is safe only if nobody
// writes.
package ziplist

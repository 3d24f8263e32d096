// Package dict has two hash tables that never stop to rehash.
//
// [Dict] is a map from keys to values. Beyond what Go's map does, it gives
// memory back as keys leave, resumes a walk from a cursor, and picks entries
// at random. [Table] holds pointers to elements that carry their own keys, and
// can be read without a lock while one goroutine writes it.
//
// A Dict has a JSON form and a byte form; see [Dict.MarshalJSON] and
// [Dict.AppendBinary].
//
// # Buckets
//
// Both use linear hashing (Litwin, 1980). A table of n buckets looks at the low
// k bits of a hash, where 2^k is the first power of two not below n. If those
// name a bucket that does not exist yet, it looks at one bit fewer. With n = 6:
//
//	bucket       0    1    2    3    4    5
//	hash ends  000  001   10   11  100  101
//
// Above four entries a bucket, an insert splits one bucket: here 2 becomes 010,
// and a new bucket 6 takes 110. Below two, a removal joins the last buckets with
// their parents. There is never an old table beside a new one. Buckets lie in
// pieces, of at most 512 KiB in a Dict and 32 KiB in a Table, that are allocated
// and freed one at a time. Only the list of pieces is ever copied whole.
//
// # Layout
//
// A bucket has seven slots. One word holds a tag for each, the top byte of its
// hash, and their count, so a lookup compares all tags at once and rarely looks
// at a wrong key.
//
//	Dict   | 7 tags, count | next | note | 7 values with their keys |
//	Table  | 7 tags, count | 7 pointers |       64 bytes, one cache line
//
// A full bucket overflows into a chain. A Dict keeps all such spills in one
// dense array, and next is an index into it; note is a 32-bit filter of the
// spilled tags, or in a spill the bucket that owns it. A Table turns the seventh
// pointer into a link, marked by its lowest bit. A removal moves the chain's
// last entry into the hole, so there are no tombstones.
//
// # Scanning
//
// A scan returns each entry that is present from its start to its end exactly
// once, however the table grows or shrinks between calls. Redis promises at
// least once.
//
// Read each hash backwards, lowest bit first, as a point on a line. A bucket
// holds the hashes with one ending, which is one stretch of that line. A split
// halves a stretch, and a join unites two neighbours. Chains never leave their
// bucket. The cursor is a point on the same line, and a call returns the entries
// from the cursor to the end of its bucket's stretch, which is the next cursor.
// After a join the cursor may stand inside a stretch; the entries behind it are
// then left out. So the calls cover the line with no gap and no overlap, and as
// no entry's point ever moves, exactly one call covers it.
//
// # Reading a Table during a write
//
// Tags and slots are loaded and stored atomically, and a bucket that a writer
// unlinks is left to the collector. So a reader never follows a bad pointer, but
// it may miss an element that is being moved. A caller who needs a certain miss
// checks that no write overlapped the read, or asks again under the lock.
//
// # Invariants
//
//  1. An entry is in the bucket, and has the tag, that its hash gives.
//  2. Slots fill from the front. The rest have no tag and keep nothing alive.
//  3. A chain has no holes, and no link that it could do without.
//  4. The counts of entries and bytes are exact.
//  5. In a Dict, each spill is in the chain that it names, and the filter has
//     the bit of each spilled tag.
//  6. In a Table, no chain is longer than the bound that Random draws under.
//
// Lookups, writes, one Scan call and Random take constant time on average.
package dict

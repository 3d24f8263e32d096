// Package search finds the hashes of a Store by their fields.
//
// [Create] makes an [Index] of the hashes under some prefixes. The store keeps it
// exact through every write, expiry, eviction and rollback, counts it against
// MaxMemory, and keeps its [Schema] in saves and in the log. A [Query] is built
// from Go values, so a user's text is never parsed as one. Package resp/ft serves
// the same indexes as FT.SEARCH.
//
// # Layout
//
// Each hash has a small number, its id. An index does not copy a hash: it points
// to the store's entry, where it finds the old values when the hash changes.
//
//	key ─► table of hash codes ─► id ─► column of entries
//
//	Tag      a tag of one hash: its hash code and the id; any other: a set of ids
//	Text     for each word, a set of ids and the counts above one; words in order
//	Number   a column of values by id, and a skip list of ids by value
//	Place    the same, of geohashes
//
// A set is a sorted slice, or a Roaring bitmap once it is large. A query walks its
// most selective condition and tests the others by id. Deadlines are indexed like
// numbers, so a hash that is dead but not yet collected is one more condition.
//
// # Invariants
//
//  1. Each hash under the prefixes has one id, which is in the set of live ids or,
//     if a field does not parse, in that of the unparsed.
//  2. The fields' structures hold the values of the live ids, and nothing else.
//  3. A change that has been committed is in those structures or in the backlog,
//     which a query empties before it starts.
//  4. Nobody waits for the store while holding an index's lock.
package search

// Package sortedset times skiplist.SortedSet beside B-trees paired with a map,
// and beside a classic skip list.
package sortedset

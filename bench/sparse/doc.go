// Package sparse measures bitmaps in a Store beside the Roaring library used
// directly, with no lock.
package sparse

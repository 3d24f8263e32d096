// Package cuckoo answers "have I seen this key?" like a Bloom filter, and can also
// remove keys and count their copies. A no is always right, as long as only keys
// that were added are removed. A yes is wrong about 6 times in 100,000 for each
// layer, with the default options.
//
// # Layout
//
// A [Filter] is the cuckoo filter of Fan, Andersen, Kaminsky and Mitzenmacher. A
// key's XXH3 hash gives a fingerprint, which is never zero, and two buckets. The
// fingerprint lies in a slot of either:
//
//	word, 64 bits: | 9c1e  0000 | 41d7  e802 |
//	                 bucket 0     bucket 1
//
// Each bucket follows from the other and the fingerprint. So when both are full, a
// fingerprint moves to its other bucket to make room, and so on. If that leads
// nowhere the moves are undone, and the filter adds a layer. The moves follow from
// the key's hash, so the same calls give the same bytes everywhere.
//
// Layers are powers of two and never get smaller, so keys that look the same in
// one layer do so in all before it. Remove searches from the newest. If it takes
// another key's fingerprint, the one that it leaves therefore serves that key.
//
// The hash has no secret seed, because filters travel between processes: whoever
// picks the keys can find false positives.
//
// # Invariants
//
//  1. The options are valid.
//  2. There are at most 64 layers, or one if the filter does not scale, and
//     together they take less than 512 MiB.
//  3. The first layer has the size that the options give. Each other is a power
//     of two, and at least as large as the one before.
//  4. A layer's count is the number of its slots that are not zero.
//
// Each operation takes O(layers), and an add up to MaxIterations moves more. Any
// number of goroutines may read while nobody writes.
package cuckoo

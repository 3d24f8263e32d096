// Package topk finds the most frequent items of a stream, in fixed memory.
//
// It is the HeavyKeeper of Gong, Yang and others (2018). A count is never too
// high, short of a collision of fingerprints. It is too low by what the sketch
// missed before the item reached the top.
//
// # Layout
//
// The top K items lie in slots, with their names and counts. All others compete
// for buckets: an item's xxHash picks one in each of Depth rows of Width.
//
//	slots:   "go" 912 | "zig" 340 | "c" 77
//	bucket:  fingerprint, 24 bits | count, 40 bits
//
// An item counts up in the bucket that bears its fingerprint. If it has none, it
// counts another's down with probability Decay^count, and takes that bucket when
// nothing is left. So rare items push each other out, and frequent ones stay. An
// item whose count reaches the lowest in the slots takes that slot.
//
// It departs from the paper in these ways:
//
//   - An item in a slot is counted there alone, and exactly. It frees its bucket,
//     and gets one back if it is expelled.
//   - An item holds one bucket, not one in each row, and attacks only the weakest
//     of its choices. The same memory then follows Depth times as many items.
//   - An attack also wins outright, with probability 1/(16*count). Otherwise old
//     items would in time hold every bucket for good, and hide each new trend.
//   - Adding n at once is one step, with counts taken in units of n. So weights
//     such as bytes work as well as ones do.
//   - The exponent stops at 255.
//
// Chance comes from a generator that is part of the sketch and of its bytes, so
// the same adds give the same sketch on any machine. For the same reason the hash
// has no secret seed: whoever picks the items can make them collide.
//
// # Invariants
//
//  1. The options are valid, and there are Width*Depth buckets.
//  2. The slots in use come first, and count from 1 to [MaxCount].
//  3. No item is in two slots, and the index finds each.
//  4. The tree holds, for each slot, a count that is no higher than its own, and
//     each inner node is the lesser of its children.
//
// An add takes O(Depth), and O(log K) amortized if the top changes. Any number of
// goroutines may read while nobody writes.
package topk

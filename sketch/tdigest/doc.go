// Package tdigest estimates the quantiles of a stream of numbers, such as the
// p99 of latencies, in about 10 KiB. Digests of several streams can be merged.
//
// # Layout
//
// A [Digest] is Dunning and Ertl's t-digest: a sorted list of centroids, each the
// mean and the number of some neighbouring values. Centroids are small near the
// ends, so the tails are the most exact:
//
//	mean     0.2  0.3  0.5  ...  9.1  ...  88  140  410
//	weight   1    1    3         250       3   1    1
//
// New values wait in a buffer. When that is full they are compressed into the
// centroids. This departs from the paper in two ways:
//
//   - A centroid at quantile q holds a share of the values that follows
//     (q(1-q))^(3/4), between the paper's first two scale functions. Their number
//     then stays near the compression, however long the stream is.
//   - A value joins the centroid in whose range it lies, if that has room. Only
//     the others are sorted.
//
// With the default compression, the rank of the answer for p99 or p99.9 is within
// 0.1% of the count, and up to 70 values are kept exactly. The first is measured on
// many distributions and orders; no t-digest guarantees it for every input.
//
// The same adds and merges give the same bytes on every processor, whatever was
// asked in between.
//
// # Invariants
//
//  1. The compression is from 1 to 10,000.
//  2. The buffer holds finite values, at most 10 more than 6 times the compression.
//  3. Means are finite and never decrease.
//  4. Weights are positive, and add up to the digest's weight, which is at most 2^62.
//  5. The first and the last centroid are single values.
//
// Add takes O(log compression) on average. The first query after a write takes
// O(compression), and later ones O(log compression). Any number of goroutines
// may read while nobody writes.
package tdigest

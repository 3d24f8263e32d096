// Package hll counts distinct elements in at most 12 KiB, with a standard
// error of 0.81%. It is the HyperLogLog of Redis: the same hash, the same bytes
// and the same estimate, so a sketch can move between the two and go on
// counting.
//
// [Sketch] is the type for most uses. [Bytes] runs the same logic in place on
// a byte form that the caller holds.
//
// An element's hash picks one of 16,384 registers and gives it a rank: one
// more than the number of trailing zeros in the other 50 bits. Each register
// keeps the highest rank it was given. The estimate is Otmar Ertl's ("New
// cardinality estimation algorithms for HyperLogLog sketches", 2017), which
// needs no table of corrections.
//
// # Layout
//
// The byte form has a header of 16 bytes. The cached count is little-endian,
// and its top bit is set while it is out of date.
//
//	"HYLL" | 0 dense, 1 sparse | 3 unused | 8 of cached count | registers
//
// Dense registers take six bits each, from the low end of each byte, so that
// three bytes hold the four registers a to d:
//
//	bbaaaaaa | ccccbbbb | ddddddcc
//
// Sparse registers are a list of runs, in which ranks and lengths are stored
// less one:
//
//	00nnnnnn            1 to 64 empty registers
//	01nnnnnn nnnnnnnn   1 to 16,384 empty registers
//	1rrrrrnn            1 to 4 registers of rank 1 to 32
//
// So rank 3 in register 1000 alone is 43 e7 | 88 | 7c 16. A sketch starts
// sparse and turns dense for good when it outgrows its sparse limit, meets a
// rank above 32 or merges with a dense one.
//
// # Invariants
//
//  1. Sparse runs cover exactly 16,384 registers.
//  2. No rank is above 51.
//  3. A cached count that is not out of date is the estimate of the registers.
//  4. A sparse Sketch keeps the sums that the estimate needs up to date.
//
// Adding is O(1) when dense and linear in the runs when sparse. Counting is
// O(1) for a sparse Sketch. Counting and merging dense registers use AVX-512,
// AVX2 or NEON where the CPU has them; the purego build tag selects plain Go.
// Any number of goroutines may read a sketch while nobody writes it: Count is a
// read.
package hll

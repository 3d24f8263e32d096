// Package readthrough times package cache beside the loading caches of otter,
// theine and sturdyc.
//
// Keys have 12 bytes, and inred adds a namespace of 5. The value is a struct of
// 56 bytes with two strings. Every cache is bounded by its number of keys, counts
// no hits where that can be switched off, which in inred it cannot, and is alone on the heap while it is
// timed. sturdyc has no setting without a TTL, so it has one in every row.
//
// In a miss every key is new, the cache is full, and the loader returns at once.
// With a context that can be cancelled inred loads on another goroutine, so that
// the caller can leave; the others load on the caller's.
//
// The Keyed benchmarks compare inred with otter alone, on keys of several types
// and a pointer to that struct. Both have a bound, a TTL and their statistics on.
package readthrough

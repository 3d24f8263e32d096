package cuckoo

import (
	"runtime"
	"slices"

	"github.com/inred-go/inred/internal/base/xxh3"
)

const (
	batchLen    = 16
	cachedBytes = 256 << 10 // a filter this small has no cache misses to overlap
)

// ContainsBatch appends [Filter.Contains] for each key. It is the faster way to ask
// a large filter, because it waits for the memory of many keys at once.
func (f *Filter) ContainsBatch(results []bool, keys []string) []bool {
	for batch := range slices.Chunk(keys, batchLen) {
		if f.bytes > cachedBytes {
			f.layers[len(f.layers)-1].prefetch(batch)
		}
		for _, key := range batch {
			results = append(results, f.Contains(key))
		}
	}
	return results
}

// prefetch loads both buckets of each key, with nothing between the loads.
func (l *layer) prefetch(keys []string) {
	var buckets [2 * batchLen]uint64
	for i, key := range keys {
		hash := xxh3.String(key)
		buckets[2*i], buckets[2*i+1] = hash&l.mask, l.other(hash&l.mask, l.fingerprint(hash))
	}
	var loaded uint64
	for _, bucket := range buckets[:2*len(keys)] {
		loaded |= l.words[bucket/64]
	}
	runtime.KeepAlive(loaded)
}

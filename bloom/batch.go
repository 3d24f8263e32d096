package bloom

import (
	"slices"

	"github.com/cespare/xxhash/v2"
)

// batch is the number of keys that are hashed before any block is read, so
// that their cache misses overlap.
const batch = 64

// AddBatch adds keys in order and appends to dst what [Filter.AddString] would
// have returned for each. It is faster than a loop, most of all on a large filter.
func (f *Filter) AddBatch(dst []bool, keys []string) []bool { return f.batch(dst, keys, true) }

// ContainsBatch appends to dst what [Filter.ContainsString] returns for each
// key. It is faster than a loop, most of all on a large filter.
func (f *Filter) ContainsBatch(dst []bool, keys []string) []bool { return f.batch(dst, keys, false) }

func (f *Filter) batch(dst []bool, keys []string, add bool) []bool {
	var hashes [batch]uint64
	dst = slices.Grow(dst, len(keys))
	for group := range slices.Chunk(keys, batch) {
		for i, key := range group {
			hashes[i] = xxhash.Sum64String(key)
		}
		for _, h := range hashes[:len(group)] {
			if add {
				dst = append(dst, f.add(h))
			} else {
				dst = append(dst, f.contains(h))
			}
		}
	}
	return dst
}

// AddBatch adds keys in order and appends to dst whether each was new. It stops
// with [ErrFull] at the first key that does not fit, having added and reported
// those before it.
func (s *Scalable) AddBatch(dst []bool, keys []string) ([]bool, error) {
	dst = slices.Grow(dst, len(keys))
	for _, key := range keys {
		added, err := s.AddString(key)
		if err != nil {
			return dst, err
		}
		dst = append(dst, added)
	}
	return dst, nil
}

// ContainsBatch appends to dst what [Scalable.ContainsString] returns for each key.
func (s *Scalable) ContainsBatch(dst []bool, keys []string) []bool {
	dst = slices.Grow(dst, len(keys))
	for _, key := range keys {
		dst = append(dst, s.ContainsString(key))
	}
	return dst
}

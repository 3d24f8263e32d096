package bloom

import (
	"slices"

	"github.com/cespare/xxhash/v2"
)

// group is the number of keys that are hashed before any block is read, so
// that their cache misses overlap.
const group = 64

// AddBatch adds keys in order and appends to dst what [Filter.AddString] would
// have returned for each. It is faster than a loop, most of all on a large filter.
func (f *Filter) AddBatch(dst []bool, keys []string) []bool {
	var buffer [group]uint64
	for keys := range slices.Chunk(keys, group) {
		f.addAll(hashAll(&buffer, keys), extend(&dst, len(keys)))
	}
	return dst
}

// ContainsBatch appends to dst what [Filter.ContainsString] returns for each
// key. It is faster than a loop, most of all on a large filter.
func (f *Filter) ContainsBatch(dst []bool, keys []string) []bool {
	var buffer [group]uint64
	for keys := range slices.Chunk(keys, group) {
		f.containsAll(hashAll(&buffer, keys), extend(&dst, len(keys)))
	}
	return dst
}

// AddBatch adds keys in order and appends to dst whether each was new. It stops
// with [ErrFull] at the first key that does not fit, having added and reported
// those before it.
func (s *Scalable) AddBatch(dst []bool, keys []string) ([]bool, error) {
	var buffer [group]uint64
	for keys := range slices.Chunk(keys, group) {
		hashes := hashAll(&buffer, keys)
		if len(keys) > 2 && s.room() >= int64(len(keys)) && s.checkpoints.Empty() {
			s.addAll(hashes, extend(&dst, len(keys)))
			continue
		}
		for _, h := range hashes {
			added, err := s.add(h)
			if err != nil {
				return dst, err
			}
			dst = append(dst, added)
		}
	}
	return dst, nil
}

// addAll adds one group, for which the newest layer has room.
func (s *Scalable) addAll(hashes []uint64, added []bool) {
	var old, fresh [group]bool
	last := len(s.layers) - 1
	markContained(s.layers[:last], hashes, old[:len(hashes)])
	unseen := hashes[:0]
	for i, h := range hashes {
		if !old[i] {
			unseen = append(unseen, h)
		}
	}
	s.layers[last].addAll(unseen, fresh[:len(unseen)])
	next := 0
	for i := range added {
		if old[i] {
			continue
		}
		if added[i] = fresh[next]; added[i] {
			s.layers[last].count++
		}
		next++
	}
}

// ContainsBatch appends to dst what [Scalable.ContainsString] returns for each key.
func (s *Scalable) ContainsBatch(dst []bool, keys []string) []bool {
	var buffer [group]uint64
	for keys := range slices.Chunk(keys, group) {
		markContained(s.layers, hashAll(&buffer, keys), extend(&dst, len(keys)))
	}
	return dst
}

// markContained sets found for each hash that any of the layers contains.
func markContained(layers []layer, hashes []uint64, found []bool) {
	var here [group]bool
	for l := range layers {
		layers[l].containsAll(hashes, here[:len(hashes)])
		for i, before := range found {
			now := here[i]
			found[i] = before || now
		}
	}
}

// extend appends n false answers to dst and returns them.
func extend(dst *[]bool, n int) []bool {
	start := len(*dst)
	*dst = slices.Grow(*dst, n)[:start+n]
	clear((*dst)[start:])
	return (*dst)[start:]
}

func hashAll(buffer *[group]uint64, keys []string) []uint64 {
	hashes := buffer[:len(keys)]
	for i, key := range keys {
		hashes[i] = xxhash.Sum64String(key)
	}
	return hashes
}

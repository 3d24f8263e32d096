package sparse

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/inred-go/inred"
)

const (
	maxListed = 1 << 26 // 512 MiB
	walkBatch = 1024
)

// Range returns in order the least members from first to last, both included, up
// to limit of them. A negative limit means all. More than 2^26 are ErrTooLarge.
func (s Bitmaps) Range(key string, first, last uint64, limit int) ([]uint64, error) {
	return s.scope.ViewObject(key, nil, func(b *bitmap) ([]uint64, error) {
		if first > last {
			return nil, nil
		}
		if limit >= 0 && limit <= walkBatch {
			return b.appendRange(nil, first, last, limit), nil
		}
		n := min(b.rank(last)-b.below(first), uint64(limit))
		if n > maxListed {
			return nil, fmt.Errorf("%w: %d members; walk them with Between", inred.ErrTooLarge, n)
		}
		return b.appendRange(make([]uint64, 0, n), first, last, int(n)), nil
	})
}

// All is Between for all members.
func (s Bitmaps) All(key string) iter.Seq2[uint64, error] { return s.Between(key, 0, math.MaxUint64) }

// Between yields in order the members from first to last, both included, or ends
// with an error. The loop holds no lock, and may write to the store. It sees once
// each member that is there throughout, and may or may not see the others.
func (s Bitmaps) Between(key string, first, last uint64) iter.Seq2[uint64, error] {
	return s.walk(key, first, last, 1, func(b *bitmap, ids []uint64, from uint64) []uint64 {
		return b.appendRange(ids, from, last, walkBatch)
	})
}

// Backward is All from the greatest member down.
func (s Bitmaps) Backward(key string) iter.Seq2[uint64, error] {
	return s.walk(key, math.MaxUint64, 0, -1, func(b *bitmap, ids []uint64, from uint64) []uint64 {
		n := b.rank(from)
		least, _ := b.at(n - min(n, walkBatch))
		ids = b.appendRange(ids, least, from, walkBatch)
		slices.Reverse(ids)
		return ids
	})
}

// walk reads batches, each from one step past the end of the one before.
func (s Bitmaps) walk(key string, start, end uint64, step int, read func(b *bitmap, ids []uint64, from uint64) []uint64) iter.Seq2[uint64, error] {
	return func(yield func(uint64, error) bool) {
		var ids []uint64
		for from := start; ; from = ids[walkBatch-1] + uint64(step) {
			var err error
			ids, err = s.scope.ViewObject(key, nil, func(b *bitmap) ([]uint64, error) { return read(b, ids[:0], from), nil })
			if err != nil {
				yield(0, err)
				return
			}
			for _, id := range ids {
				if !yield(id, nil) {
					return
				}
			}
			if len(ids) < walkBatch || ids[walkBatch-1] == end {
				return
			}
		}
	}
}

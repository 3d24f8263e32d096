package sparse

import (
	"math"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
)

// An Op combines bitmaps.
type Op uint8

// Each Op keeps the members that are in:
const (
	And    Op = iota // all the bitmaps
	Or               // any of them
	Xor              // an odd number of them
	AndNot           // the first and no other
)

var operations = [...]func(a, b *roaring64.Bitmap) *roaring64.Bitmap{
	And: roaring64.And, Or: roaring64.Or, Xor: roaring64.Xor, AndNot: roaring64.AndNot,
}

// Combine returns what op makes of the bitmaps of one or more keys. Only the
// writers of those keys wait for it.
func (s Bitmaps) Combine(op Op, keys ...string) (*roaring64.Bitmap, error) {
	if len(keys) == 0 {
		return nil, inred.ErrNoKeys
	}
	b, err := s.scope.Gather(keys, func(batch keyspace.Scope) (*bitmap, error) { return fold(&batch, op, keys) })
	if err != nil {
		return nil, err
	}
	return b.whole(), nil
}

// CombineInto is Combine that replaces dst, of any type, and its TTL with the
// result. It returns the number of members.
func (s Bitmaps) CombineInto(dst string, op Op, keys ...string) (uint64, error) {
	return s.scope.GatherInto(dst, keys, func(batch keyspace.Scope) (uint64, error) {
		b, err := fold(&batch, op, keys)
		if err != nil {
			return 0, err
		}
		return store(&batch, dst, b)
	})
}

// fold returns a bitmap that shares nothing with those of the keys.
func fold(batch *keyspace.Scope, op Op, keys []string) (*bitmap, error) {
	if int(op) >= len(operations) {
		return nil, types.Invalid("unknown operation")
	}
	all, err := types.Lookup[*bitmap](batch, keys)
	if err != nil {
		return nil, err
	}
	for i, b := range all {
		if b == nil {
			all[i] = newBitmap()
		}
	}
	result := all[0]
	if len(all) == 1 {
		return result.clone(), nil
	}
	for _, b := range all[1:] {
		result = combine(op, result, b)
	}
	return result, nil
}

// combine goes through the ranges in which each bitmap has just one page.
func combine(op Op, a, b *bitmap) *bitmap {
	result := newBitmap()
	for i, j, first := 0, 0, uint64(0); ; {
		last := min(a.end(i), b.end(j))
		bits := operations[op](&a.pages[i].bits, &b.pages[j].bits)
		bits.RemoveRange(0, first)
		if last == math.MaxUint64 {
			result.push(bits)
			return result
		}
		first = last + 1
		removeRange(bits, first, math.MaxUint64)
		result.push(bits)
		i, j = a.find(first), b.find(first)
	}
}

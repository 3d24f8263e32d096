package zset

import "github.com/inred-go/inred/internal/types/internal/listpack"

// View returns a read-only set over a flat form. It neither copies nor checks
// the bytes, and its reads return substrings of them.
func View(form string) SortedSet {
	return SortedSet{packed: packedScores{listpack.Pairs{List: listpack.View(form)}}}
}

// AppendFlat implements [value.Flat].
func (z *SortedSet) AppendFlat(dst []byte, limit int) ([]byte, bool) {
	if z.indexed != nil {
		return dst, false
	}
	return z.packed.list.AppendFlat(dst, limit)
}

// SetFlat implements [value.Flat].
func (z *SortedSet) SetFlat(form string) {
	z.indexed = nil
	z.packed.list.SetFlat(form)
}

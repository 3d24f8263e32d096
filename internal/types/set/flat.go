package set

import (
	"github.com/inred-go/inred/internal/types/internal/flat"
	"github.com/inred-go/inred/internal/types/internal/listpack"
)

// View returns a read-only set over a flat form. It neither copies nor checks
// the bytes, and its reads return substrings of them.
func View(form string) Set {
	if flat.IsInts(form) {
		return Set{ints: flat.Ints(form)}
	}
	return Set{packed: listpack.View(form)}
}

// AppendFlat implements [value.Flat].
func (s *Set) AppendFlat(dst []byte, limit int) ([]byte, bool) {
	switch {
	case s.table != nil:
		return dst, false
	case s.ints.Ints().Len() == 0:
		return s.packed.AppendFlat(dst, limit)
	case !flat.IntsInPlace || s.intsLen() > limit:
		return dst, false
	}
	dst, _ = s.ints.Ints().AppendBinary(dst) // never fails
	return dst, true
}

// SetFlat implements [value.Flat].
func (s *Set) SetFlat(form string) {
	ints, packed := "", form
	if flat.IsInts(form) {
		ints, packed = form, ""
	}
	s.table = nil
	flat.CopyInts(s.ints.Ints(), ints)
	s.packed.SetFlat(packed)
}

// intsLen returns the length of the intset's byte form.
func (s *Set) intsLen() int { return flat.IntsHeader + s.ints.Ints().Len()*s.ints.Ints().Width() }

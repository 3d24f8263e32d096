package search

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/inred-go/inred/internal/base/alloc"
)

// maxFew is the most ids that a set keeps in a slice. Up to there a Roaring bitmap
// of scattered ids is no smaller, and slower to walk.
const maxFew = 2048

// A set holds ids in order.
type set struct {
	few  []uint32
	many *bitmap // takes the place of few
}

// A bitmap remembers what the library takes a walk to work out.
type bitmap struct {
	roaring.Bitmap
	len, size int
	changes   int // since size was measured
}

func setOf(b *roaring.Bitmap) set {
	return set{many: &bitmap{Bitmap: *b, len: int(b.GetCardinality())}}
}

// changed keeps the size roughly right. The library reports only the bytes in use.
func (b *bitmap) changed(by int) {
	const every, perContainer = 128, 64
	b.len += by
	if b.changes%every == 0 {
		s := b.Stats()
		b.size = alloc.Of[bitmap]() + int(s.Containers*perContainer+s.ArrayContainerBytes*5/4+s.BitmapContainerBytes+s.RunContainerBytes)
	}
	b.changes++
}

func (s *set) len() int {
	if s.many != nil {
		return s.many.len
	}
	return len(s.few)
}

func (s *set) size() int {
	if s.many != nil {
		return s.many.size
	}
	return alloc.Bytes(4 * cap(s.few))
}

func (s *set) has(id uint32) bool {
	if s.many != nil {
		return s.many.Contains(id)
	}
	return contains(s.few, id)
}

func contains(ids []uint32, id uint32) bool {
	return len(ids) > 0 && ids[min(below(ids, id), len(ids)-1)] == id
}

// below counts the sorted ids that are less than one. Unlike slices.BinarySearch
// it has no branch to mispredict.
func below(ids []uint32, id uint32) (at int) {
	for n := len(ids); n > 0; n /= 2 {
		at += (n - n/2) & int((int64(ids[at+n/2])-int64(id))>>63)
	}
	return at
}

// add reports whether the id is new.
func (s *set) add(id uint32) bool {
	if len(s.few) == maxFew {
		*s = setOf(roaring.BitmapOf(s.few...))
		s.many.changed(0)
	}
	if s.many != nil {
		added := s.many.CheckedAdd(id)
		if added {
			s.many.changed(1)
		}
		return added
	}
	if n := len(s.few); n == cap(s.few) { // append would double it
		s.few = append(make([]uint32, 0, alloc.Bytes(4*(n+n/4+1))/4), s.few...)
	}
	if n := len(s.few); n == 0 || s.few[n-1] < id {
		s.few = append(s.few, id)
		return true
	}
	i, found := slices.BinarySearch(s.few, id)
	if !found {
		s.few = slices.Insert(s.few, i, id)
	}
	return !found
}

func (s *set) remove(id uint32) {
	if s.many != nil {
		if s.many.CheckedRemove(id) {
			s.many.changed(-1)
		}
		if s.many.len < maxFew/2 {
			*s = set{few: s.many.ToArray()}
		}
		return
	}
	if i, found := slices.BinarySearch(s.few, id); found {
		s.few = slices.Delete(s.few, i, i+1)
	}
	if len(s.few) < cap(s.few)/4 {
		s.few = append([]uint32(nil), s.few...)
	}
}

// each yields the ids in order, and reports whether it reached the end.
func (s *set) each(yield func(uint32) bool) bool {
	if s.many != nil {
		more := true
		s.many.Iterate(func(id uint32) bool {
			more = yield(id)
			return more
		})
		return more
	}
	for _, id := range s.few {
		if !yield(id) {
			return false
		}
	}
	return true
}

// common counts the ids that are in both sets.
func (s *set) common(other *set) (n int) {
	switch {
	case s.many != nil && other.many != nil:
		return int(s.many.AndCardinality(&other.many.Bitmap))
	case s.many != nil:
		return other.common(s)
	}
	for _, id := range s.few {
		if other.has(id) {
			n++
		}
	}
	return n
}

// A union gathers ids, in any order and with repeats, into a new set.
type union struct {
	ids     uint32 // no id is as great
	few     []uint32
	dense   []uint64 // takes the place of few
	bitmaps []*roaring.Bitmap
}

// add always returns true, so that it can be a walk's yield.
func (u *union) add(id uint32) bool {
	if u.dense != nil {
		u.dense[id/64] |= 1 << (id % 64)
		return true
	}
	u.few = append(u.few, id)
	if len(u.few) > maxFew/8 { // sorting more costs as much as clearing the bits
		u.dense = make([]uint64, u.ids/64+1)
		for _, id := range u.few {
			u.add(id)
		}
	}
	return true
}

func (u *union) addSet(s *set) {
	if s.many != nil {
		u.bitmaps = append(u.bitmaps, &s.many.Bitmap)
	} else {
		s.each(u.add)
	}
}

func (u *union) set() set {
	var b *roaring.Bitmap
	if u.dense != nil {
		b = roaring.FromDense(u.dense, false)
	} else {
		slices.Sort(u.few)
		if len(u.bitmaps) == 0 {
			return set{few: slices.Compact(u.few)}
		}
		b = roaring.BitmapOf(u.few...)
	}
	if len(u.bitmaps) > 0 {
		b = roaring.FastOr(append(u.bitmaps, b)...)
	}
	return setOf(b)
}

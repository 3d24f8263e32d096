// Package intset keeps a sorted set of integers in one array, each member as
// narrow as the widest allows.
//
// # Layout
//
// The byte form is Redis's, with little-endian fields. The set {-2, 5, 300}
// takes 14 bytes:
//
//	02 00 00 00 | 03 00 00 00 | fe ff | 05 00 | 2c 01
//	width         count         -2      5       300
//
// In memory the width and the count lie in the Set, beside a pointer to the
// members.
//
// # Invariants
//
//  1. Width is 2, 4 or 8, and count*width bytes follow the header.
//  2. Members strictly increase.
//
// Lookup is O(log n); Add and Remove are O(n). Width never shrinks while the
// set has members, so equal sets may differ in bytes. Concurrent use is safe
// only if nobody writes.
package intset

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/base/nocopy"
)

// MaxLen is the most members that a Set holds. Going past it panics.
const MaxLen = 1 << 29

type member interface{ int16 | int32 | int64 }

// Set is a set of integers. The zero value is empty. Copy one with Clone: go
// vet reports an assignment.
type Set struct {
	_ nocopy.Marker
	array
}

// Of returns the set of these values, which may repeat and be in any order.
func Of(values ...int64) *Set { return adopt(slices.Clone(values)) }

// Collect returns the set of the values that seq yields, in O(n log n).
func Collect(seq iter.Seq[int64]) *Set { return adopt(slices.Collect(seq)) }

func adopt(values []int64) *Set {
	slices.Sort(values)
	s := wrap(slices.Compact(values))
	s.tighten()
	return s
}

func widthOf(v int64) int {
	switch v {
	case int64(int16(v)):
		return 2
	case int64(int32(v)):
		return 4
	}
	return 8
}

// Len returns the number of members.
func (s *Set) Len() int { return int(s.len) }

// Width returns the bytes that each member takes: 2, 4 or 8.
func (s *Set) Width() int { return s.width() }

// Size returns the heap that s holds.
func (s *Set) Size() int { return alloc.Bytes(s.cap() * s.width()) }

// At returns the member with i smaller ones. It panics if there is none.
func (s *Set) At(i int) int64 {
	switch s.width() {
	case 2:
		return int64(members[int16](s)[i])
	case 4:
		return int64(members[int32](s)[i])
	}
	return members[int64](s)[i]
}

// Min returns the least member, if there is one.
func (s *Set) Min() (int64, bool) {
	if s.len == 0 {
		return 0, false
	}
	return s.At(0), true
}

// Max returns the greatest member, if there is one.
func (s *Set) Max() (int64, bool) {
	if s.len == 0 {
		return 0, false
	}
	return s.At(s.Len() - 1), true
}

// Random returns any member with equal chance, if there is one.
func (s *Set) Random() (int64, bool) {
	if s.len == 0 {
		return 0, false
	}
	return s.At(rand.IntN(s.Len())), true
}

// Rank returns how many members are less than v, and whether v is one.
func (s *Set) Rank(v int64) (rank int, found bool) {
	switch s.width() {
	case 2:
		return search(members[int16](s), v)
	case 4:
		return search(members[int32](s), v)
	}
	return search(members[int64](s), v)
}

// Contains reports whether v is a member.
func (s *Set) Contains(v int64) bool {
	_, found := s.Rank(v)
	return found
}

// Add inserts v, and reports whether it is new.
func (s *Set) Add(v int64) bool {
	n, w := s.Len(), max(s.width(), widthOf(v))
	i := n
	if n > 0 && v <= s.At(n-1) { // serial numbers need no search
		var found bool
		if i, found = s.Rank(v); found {
			return false
		}
	}
	if n == s.cap() || w > s.width() {
		s.move(w, max(n+1, min(n+n/4, MaxLen)))
	}
	if s.len++; i < n {
		b := s.bytes()
		copy(b[(i+1)*w:], b[i*w:])
	}
	s.put(i, v)
	s.verify()
	return true
}

// Remove deletes v, and reports whether it was there.
func (s *Set) Remove(v int64) bool {
	i, found := s.Rank(v)
	if !found {
		return false
	}
	b, w := s.bytes(), s.width()
	copy(b[i*w:], b[(i+1)*w:])
	if s.len--; s.Len() < s.cap()/2 {
		s.move(w, s.Len())
	}
	s.verify()
	return true
}

// Clear removes all members and frees their memory.
func (s *Set) Clear() { *s = Set{} }

// Clone returns a copy.
func (s *Set) Clone() *Set {
	c := Set{array: s.array}
	c.move(s.width(), s.Len())
	return &c
}

// All yields the members from the least up. The loop may change the set: each
// round is given the least member that is greater than the one before.
func (s *Set) All() iter.Seq[int64] { return s.From(math.MinInt64) }

// From is All, starting at the first member that is not less than v.
func (s *Set) From(v int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for i, _ := s.Rank(v); i < s.Len(); i++ {
			member := s.load(i)
			if !yield(member) {
				return
			}
			if i >= s.Len() || s.load(i) != member {
				rank, found := s.Rank(member)
				i = rank - bit(!found)
			}
		}
	}
}

// Backward is All from the greatest down.
func (s *Set) Backward() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for i := s.Len() - 1; i >= 0; i-- {
			member := s.load(i)
			if !yield(member) {
				return
			}
			if i >= s.Len() || s.load(i) != member {
				i, _ = s.Rank(member)
			}
		}
	}
}

func (s *Set) put(i int, v int64) {
	switch s.width() {
	case 2:
		members[int16](s)[i] = int16(v)
	case 4:
		members[int32](s)[i] = int32(v)
	default:
		members[int64](s)[i] = v
	}
}

// move copies the members to a new array with room for at least n.
func (s *Set) move(width, n int) {
	old := Set{array: s.array}
	if s.array = newArray(width, n); n == 0 {
		return
	}
	s.len = old.len
	if width == old.width() {
		copy(s.bytes(), old.bytes())
		return
	}
	for i := range old.Len() {
		s.put(i, old.At(i))
	}
}

// tighten gives a computed set the least width, and little spare room.
func (s *Set) tighten() {
	lo, _ := s.Min()
	hi, _ := s.Max()
	if w := max(widthOf(lo), widthOf(hi)); w < s.width() || s.Len() <= s.cap()*3/4 {
		s.move(w, s.Len())
	}
	s.verify()
}

func (s *Set) verify() {
	if invariants.Enabled {
		invariants.Must(s.check())
	}
}

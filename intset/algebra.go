package intset

import (
	"bytes"
	"slices"

	"github.com/inred-go/inred/internal/base/alloc"
)

// skew is the ratio of lengths past which looking up each member of the
// shorter set beats walking both.
const skew = 64

// Union returns a new set of the members that are in s or t.
func (s *Set) Union(t *Set) *Set {
	switch max(s.width(), t.width()) {
	case 2:
		return union(as[int16](s), as[int16](t))
	case 4:
		return union(as[int32](s), as[int32](t))
	}
	return union(as[int64](s), as[int64](t))
}

// Intersect returns a new set of the members that are in both s and t.
func (s *Set) Intersect(t *Set) *Set {
	if s.len > t.len {
		s, t = t, s
	}
	return s.filter(t, true)
}

// Difference returns a new set of the members of s that are not in t.
func (s *Set) Difference(t *Set) *Set { return s.filter(t, false) }

// Equal reports whether s and t have the same members.
func (s *Set) Equal(t *Set) bool {
	if s.width() == t.width() {
		return bytes.Equal(s.bytes(), t.bytes())
	}
	return s.len == t.len && s.SubsetOf(t)
}

// SubsetOf reports whether every member of s is in t.
func (s *Set) SubsetOf(t *Set) bool {
	switch {
	case s.len > t.len:
		return false
	case s.width() == 2:
		return subset(members[int16](s), t)
	case s.width() == 4:
		return subset(members[int32](s), t)
	}
	return subset(members[int64](s), t)
}

// subset marks a stretch at a time, so that it stops soon after a stranger.
func subset[T member](a []T, t *Set) bool {
	if len(a) <= t.Len()/skew {
		return !slices.ContainsFunc(a, func(v T) bool { return !t.Contains(int64(v)) })
	}
	for b := as[T](t); len(a) > 0; {
		var marks [64]T
		n := min(len(a), len(marks))
		if a, b = a[n:], mark(marks[:n], a[:n], b); slices.Contains(marks[:n], 0) {
			return false
		}
	}
	return true
}

// filter returns the members of s that are in t, or those that are not.
func (s *Set) filter(t *Set, in bool) *Set {
	switch s.width() {
	case 2:
		return filter(members[int16](s), t, in)
	case 4:
		return filter(members[int32](s), t, in)
	}
	return filter(members[int64](s), t, in)
}

func filter[T member](a []T, t *Set, in bool) *Set {
	marks := spare[T](len(a))
	if len(a) <= t.Len()/skew {
		for i, v := range a {
			marks[i] = -T(bit(t.Contains(int64(v))))
		}
	} else {
		mark(marks, a, as[T](t))
	}
	// The result overwrites the marks that have been read.
	n, flip := 0, T(bit(!in))
	for i, v := range a {
		keep := (marks[i] ^ flip) & 1
		marks[n] = v
		n += int(keep)
	}
	result := wrap(marks[:n])
	result.tighten()
	return result
}

// markPlain sets marks[i] to -1 for each a[i] that is in b. It returns the end
// of b, with at least the values above all of a.
func markPlain[T member](marks, a, b []T) []T {
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		x, y := a[i], b[j]
		marks[i] |= -T(bit(x == y))
		i += bit(x <= y)
		j += bit(y <= x)
	}
	return b[j:]
}

func union[T member](a, b []T) *Set {
	out := spare[T](len(a) + len(b))
	i, j, n := 0, 0, 0
	for ; i < len(a) && j < len(b); n++ {
		x, y := a[i], b[j]
		out[n] = min(x, y)
		i += bit(x <= y)
		j += bit(y <= x)
	}
	n += copy(out[n:], a[i:])
	n += copy(out[n:], b[j:])
	result := wrap(out[:n])
	result.tighten()
	return result
}

// spare returns n zeros, with the capacity that the allocator really gives.
func spare[T member](n int) []T {
	width := alloc.Sizeof[T]()
	return make([]T, n, alloc.Bytes(n*width)/width)
}

// as returns the members of s that fit a T, without a copy if they are Ts.
func as[T member](s *Set) []T {
	if s.width() == alloc.Sizeof[T]() {
		return members[T](s)
	}
	values := make([]T, 0, s.len)
	for v := range s.From(-1 << (8*alloc.Sizeof[T]() - 1)) {
		if int64(T(v)) != v {
			break
		}
		values = append(values, T(v))
	}
	return values
}

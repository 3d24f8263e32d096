package skiplist

import (
	"cmp"
	"math/rand/v2"
)

// Span is the ranks from From up to but not including To. The lowest element
// has rank 0. Methods that take a Span ignore the ranks that do not exist.
type Span struct{ From, To int }

// Len returns the number of ranks in s.
func (s Span) Len() int {
	if s.To <= s.From {
		return 0
	}
	return s.To - s.From
}

func (s Span) within(n int) Span { return Span{max(s.From, 0), min(s.To, n)} }

// Bound is one end of a range of scores or members. Its zero value sets no limit.
type Bound[T cmp.Ordered] struct {
	value              T
	limited, exclusive bool
}

// Including returns a bound that takes in v.
func Including[T cmp.Ordered](v T) Bound[T] { return Bound[T]{value: v, limited: true} }

// Excluding returns a bound that stops short of v.
func Excluding[T cmp.Ordered](v T) Bound[T] {
	return Bound[T]{value: v, limited: true, exclusive: true}
}

// Len returns the number of elements.
func (l *List[M]) Len() int { return l.len }

// At returns the element with this rank. It panics if there is none.
func (l *List[M]) At(rank int) (member M, score float64) {
	if uint(rank) >= uint(l.len) {
		panic("skiplist: rank out of range")
	}
	b, i := l.seekRank(nil, rank)
	return b.members[i], scoreOf(b.keys[i])
}

// Random returns any element with equal chance, or false if there is none.
func (l *List[M]) Random() (member M, score float64, ok bool) {
	if l.len > 0 {
		member, score = l.At(rand.IntN(l.len))
	}
	return member, score, l.len > 0
}

// ByScore returns the span of the elements with scores between two bounds.
func (l *List[M]) ByScore(low, high Bound[float64]) Span {
	s := Span{0, l.len}
	if l.len == 0 || !orderable(low.value, high.value) {
		return Span{}
	}
	if low.limited {
		s.From = l.rankOfScore(low.value, low.exclusive)
	}
	if high.limited {
		s.To = l.rankOfScore(high.value, !high.exclusive)
	}
	return Span{s.From, max(s.From, s.To)}
}

// ByMember returns the span of the elements that have this score and a member
// between two bounds. Give all members one score to use them as an ordered set.
func (l *List[M]) ByMember(score float64, low, high Bound[M]) Span {
	if !orderable(low.value, score) || !orderable(high.value, score) {
		return Span{}
	}
	s := l.ByScore(Including(score), Including(score))
	if low.limited {
		s.From = l.rankOf(low.value, score, low.exclusive)
	}
	if high.limited {
		s.To = l.rankOf(high.value, score, !high.exclusive)
	}
	return Span{s.From, max(s.From, s.To)}
}

// After returns the span of all elements after this one, which need not be
// present. Unlike a rank, the last element of a page still marks the place
// where the next page starts when others have come, gone or moved.
func (l *List[M]) After(member M, score float64) Span {
	if !orderable(member, score) {
		return Span{}
	}
	return Span{l.rankOf(member, score, true), l.len}
}

// Before returns the span of all elements before this one, which need not be present.
func (l *List[M]) Before(member M, score float64) Span {
	if !orderable(member, score) {
		return Span{}
	}
	return Span{0, l.rankOf(member, score, false)}
}

// rankOfScore counts the elements below a score, and those at it if through is set.
func (l *List[M]) rankOfScore(score float64, through bool) int {
	key := keyOf(score)
	if through {
		key++
	}
	b, rank := l.seekKey(key)
	return rank + b.keys.below(key)
}

// rankOf counts the elements before this one, and itself if through is set.
func (l *List[M]) rankOf(member M, score float64, through bool) int {
	rank, found := l.Rank(member, score)
	if found && through {
		rank++
	}
	return rank
}

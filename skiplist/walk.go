package skiplist

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// All yields every member and its score, lowest first.
//
// The loop may write to l, in this and every other walk, which then goes on from
// the last element that it yielded. So an element removed before its turn is not
// yielded, one that is added may or may not be, and no other is skipped or repeated.
func (l *List[M]) All() iter.Seq2[M, float64] { return l.Ascend(Span{0, math.MaxInt}) }

// Backward yields every member and its score, highest first. The loop may write.
func (l *List[M]) Backward() iter.Seq2[M, float64] { return l.Descend(Span{0, math.MaxInt}) }

// A mark is an element's place in the order, which outlasts the element.
type mark[M cmp.Ordered] struct {
	member M
	key    uint64
}

func (b *block[M]) mark(i int) mark[M] { return mark[M]{b.members[i], b.keys[i]} }

// markAt returns the mark of a rank. That is entry i of b, if b has such an entry.
func (l *List[M]) markAt(rank int, b *block[M], i int) mark[M] {
	if uint(i) >= uint(b.n) {
		b, i = l.seekRank(nil, rank)
	}
	return b.mark(i)
}

// rankOfMark counts the elements before m, and the one at it if through is set.
func (l *List[M]) rankOfMark(m mark[M], through bool) int {
	return l.rankOf(m.member, scoreOf(m.key), through)
}

// Ascend yields the elements of a span, lowest first. The loop may write: the walk
// ends at the element that was last in the span when it began.
func (l *List[M]) Ascend(s Span) iter.Seq2[M, float64] {
	return func(yield func(M, float64) bool) {
		s := s.within(l.len)
		left := s.Len()
		if left == 0 {
			return
		}
		b, i := l.seekRank(nil, s.From)
		l.warm(b)
		last, version := l.markAt(s.To-1, b, i+left-1), l.version
	blocks:
		for left > 0 {
			end := i + min(b.n-i, left)
			if left -= end - i; left > 0 {
				l.warm(b.next)
			}
			for ; i < end; i++ {
				at := b.mark(i)
				if !yield(at.member, scoreOf(at.key)) {
					return
				}
				if l.version != version {
					b, i, left = l.above(at, last)
					version = l.version
					continue blocks
				}
			}
			b, i = b.next, 0
		}
	}
}

// above returns the place of the first element above at, and how many there are
// from it up to last.
func (l *List[M]) above(at, last mark[M]) (b *block[M], i, n int) {
	s := Span{l.rankOfMark(at, true), l.rankOfMark(last, true)}
	if s.Len() > 0 {
		b, i = l.seekRank(nil, s.From)
	}
	return b, i, s.Len()
}

// Descend yields the elements of a span, highest first. The loop may write: the
// walk ends at the element that was first in the span when it began.
func (l *List[M]) Descend(s Span) iter.Seq2[M, float64] {
	return func(yield func(M, float64) bool) {
		s := s.within(l.len)
		left := s.Len()
		if left == 0 {
			return
		}
		b, i := l.seekRank(nil, s.To-1)
		l.warm(b)
		last, version := l.markAt(s.From, b, i-left+1), l.version
	blocks:
		for left > 0 {
			end := max(i-left, -1)
			if left -= i - end; left > 0 {
				l.warm(b.prev)
			}
			for ; i > end; i-- {
				at := b.mark(i)
				if !yield(at.member, scoreOf(at.key)) {
					return
				}
				if l.version != version {
					b, i, left = l.below(at, last)
					version = l.version
					continue blocks
				}
			}
			if left > 0 {
				b, i = b.prev, b.prev.n-1
			}
		}
	}
}

// below is above for a walk down.
func (l *List[M]) below(at, last mark[M]) (b *block[M], i, n int) {
	s := Span{l.rankOfMark(last, false), l.rankOfMark(at, false)}
	if s.Len() > 0 {
		b, i = l.seekRank(nil, s.To-1)
	}
	return b, i, s.Len()
}

// AppendSpan appends the elements of a span to dst, lowest first unless reverse is
// set. It is quicker than a loop over Ascend, which must allow for writes.
func (l *List[M]) AppendSpan[E ~struct {
	Member M
	Score  float64
}](dst []E, s Span, reverse bool) []E {
	s = s.within(l.len)
	left := s.Len()
	if left == 0 {
		return dst
	}
	at, step := len(dst), 1
	dst = slices.Grow(dst, left)[:at+left]
	if reverse {
		at, step = len(dst)-1, -1
	}
	b, i := l.seekRank(nil, s.From)
	for l.warm(b); left > 0; b, i = b.next, 0 {
		end := i + min(b.n-i, left)
		if left -= end - i; left > 0 {
			l.warm(b.next)
		}
		keys := b.keys[i:end]
		for j, member := range b.members[i:end] {
			dst[at] = E{member, scoreOf(keys[j])}
			at += step
		}
	}
	return dst
}

// Between yields the elements with scores from low to high, both included,
// lowest first. It searches once, where Ascend of ByScore searches three times.
// The loop may write.
func (l *List[M]) Between(low, high float64) iter.Seq2[M, float64] {
	return func(yield func(M, float64) bool) {
		if l.len == 0 || !orderable(low, high) {
			return
		}
		// Ending at the present top keeps a loop that raises scores from going on for ever.
		past, version := min(keyOf(high), l.top.keys[l.top.n-1])+1, l.version
		b, _ := l.seekKey(keyOf(low))
		l.warm(b)
	blocks:
		for i := b.keys.below(keyOf(low)); b != nil; {
			end := b.keys.below(past)
			if end == b.n {
				l.warm(b.next)
			}
			for ; i < end; i++ {
				at := b.mark(i)
				if !yield(at.member, scoreOf(at.key)) {
					return
				}
				if l.version != version {
					b, i = l.after(at)
					version = l.version
					continue blocks
				}
			}
			if end < b.n {
				return
			}
			b, i = b.next, 0
		}
	}
}

// after returns the place of the first element above at, or nil.
func (l *List[M]) after(at mark[M]) (*block[M], int) {
	if rank := l.rankOfMark(at, true); rank < l.len {
		return l.seekRank(nil, rank)
	}
	return nil, 0
}

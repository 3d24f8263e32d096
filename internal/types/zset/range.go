package zset

import (
	"iter"
	"math"
	"strings"

	"github.com/inred-go/inred/skiplist"
)

type rankSpan = skiplist.Span

// RangeBy says which of a Range's bounds count.
type RangeBy uint8

// The kinds of range.
const (
	ByRank RangeBy = iota
	ByScore
	ByLex
)

// ScoreBound is one end of a range of scores, which may be infinite. A range
// with a bound of NaN is empty.
type ScoreBound struct {
	Score     float64
	Exclusive bool
}

// LexBound is one end of a range of members.
type LexBound struct {
	Member    string
	Exclusive bool
	// Infinite is -1 for Redis's "-", which is below every member, and 1 for "+".
	Infinite int
}

// precedes reports whether member lies below the bound, or at it if through is set.
func (b LexBound) precedes(member string, through bool) bool {
	if b.Infinite != 0 {
		return b.Infinite > 0
	}
	order := strings.Compare(member, b.Member)
	return order < 0 || through && order == 0
}

// Range selects consecutive elements of a sorted set.
type Range struct {
	By RangeBy
	// Start and Stop are ranks, both included. Negative ones count from the
	// end, and under Reverse rank 0 is the highest element.
	Start, Stop int
	// The minimum is the lower bound even under Reverse.
	Min, Max       ScoreBound
	MinLex, MaxLex LexBound
	// Reverse walks from high to low.
	Reverse bool
	// After, if set, leaves out all that the walk meets up to and including
	// this element, which need not be in the set.
	After *Scored
	// If Limited, the walk skips Offset elements and then takes Count. As in
	// Redis, a negative offset selects nothing and a negative count everything.
	Limited       bool
	Offset, Count int
}

// Range is ZRANGE and all its kin. For ZRANGESTORE, give the result to New.
func (z *SortedSet) Range(r *Range) []Scored { return z.collect(z.span(r), r.Reverse) }

// Members is Range without the scores.
func (z *SortedSet) Members(r *Range) []string {
	s := z.span(r)
	if s.Len() == 0 {
		return nil
	}
	members := make([]string, 0, s.Len())
	z.walkKept(s, r.Reverse, func(member string, _ float64) bool {
		members = append(members, member)
		return true
	})
	return members
}

// Count is ZCOUNT and ZLEXCOUNT: the length of Range, without walking it.
func (z *SortedSet) Count(r *Range) int { return z.span(r).Len() }

// RemoveRange is ZREMRANGEBYRANK, BYSCORE and BYLEX. It returns how many it removed.
func (z *SortedSet) RemoveRange(r *Range) int {
	s := z.span(r)
	z.removeSpan(s)
	return s.Len()
}

// Pop removes and returns up to count elements: the lowest, lowest first, or
// if highest is set the highest, highest first.
func (z *SortedSet) Pop(count int, highest bool) []Scored {
	s := trimSpan(rankSpan{To: z.Len()}, 0, max(count, 0), highest)
	switch {
	case s.Len() == 1 && z.indexed != nil:
		return []Scored{z.indexed.pop(highest)}
	case s.Len() == 1:
		at, e := z.packed.at(s.From)
		z.packed.list.Delete(at, s.From, 1)
		return []Scored{e}
	}
	popped := z.collect(s, highest)
	z.removeSpan(s)
	return popped
}

// span returns the ranks that r selects, all of which exist.
func (z *SortedSet) span(r *Range) (s rankSpan) {
	switch r.By {
	case ByRank:
		s = z.byRank(r.Start, r.Stop, r.Reverse)
	case ByScore:
		s = z.byScore(r.Min, r.Max)
	case ByLex:
		s = z.byLex(r.MinLex, r.MaxLex, r.Reverse)
	}
	switch {
	case r.After == nil:
	case math.IsNaN(r.After.Score):
		return rankSpan{}
	case r.Reverse:
		s.To = min(s.To, z.rankOf(*r.After, false))
	default:
		s.From = max(s.From, z.rankOf(*r.After, true))
	}
	if r.Limited {
		return trimSpan(s, r.Offset, r.Count, r.Reverse)
	}
	return s
}

// trimSpan applies LIMIT.
func trimSpan(s rankSpan, offset, count int, reverse bool) rankSpan {
	if offset < 0 || offset >= s.Len() {
		return rankSpan{}
	}
	if left := s.Len() - offset; count < 0 || count > left {
		count = left
	}
	if reverse {
		return rankSpan{From: s.To - offset - count, To: s.To - offset}
	}
	return rankSpan{From: s.From + offset, To: s.From + offset + count}
}

func (z *SortedSet) byRank(start, stop int, reverse bool) rankSpan {
	n := z.Len()
	if start < 0 {
		start = max(start+n, 0)
	}
	if stop < 0 {
		stop += n
	}
	stop = min(stop, n-1)
	if start > stop {
		return rankSpan{}
	}
	return trimSpan(rankSpan{To: n}, start, stop-start+1, reverse)
}

func (b ScoreBound) bound() skiplist.Bound[float64] {
	if b.Exclusive {
		return skiplist.Excluding(b.Score)
	}
	return skiplist.Including(b.Score)
}

func (z *SortedSet) byScore(low, high ScoreBound) rankSpan {
	switch {
	case z.indexed != nil:
		return z.indexed.order.ByScore(low.bound(), high.bound())
	case math.IsNaN(low.Score) || math.IsNaN(high.Score):
		return rankSpan{}
	}
	return z.packed.between(
		point{Scored: Scored{Score: low.Score}, after: low.Exclusive, anyMember: true},
		point{Scored: Scored{Score: high.Score}, after: !high.Exclusive, anyMember: true})
}

func (z *SortedSet) byLex(low, high LexBound, reverse bool) rankSpan {
	n := z.Len()
	switch {
	case n == 0 || low.Infinite > 0 || high.Infinite < 0:
		return rankSpan{}
	case low.Infinite < 0 && high.Infinite > 0:
		return rankSpan{To: n}
	}
	score, top := z.scoreRange()
	switch {
	case score != top:
		return z.byMixedLex(low, high, reverse)
	case z.indexed == nil:
		return z.packed.between(low.point(score, low.Exclusive), high.point(score, !high.Exclusive))
	}
	s := rankSpan{To: n}
	if low.Infinite == 0 {
		s.From = z.rankOf(Scored{low.Member, score}, low.Exclusive)
	}
	// A search among tied scores costs more than walking a narrow range.
	const narrow = 8
	switch {
	case high.Infinite != 0:
	case high.precedes(z.at(min(s.From+narrow, n-1)).Member, !high.Exclusive):
		s.To = z.rankOf(Scored{high.Member, score}, !high.Exclusive)
	default:
		s.To = s.From
		for member := range z.indexed.order.Ascend(rankSpan{From: s.From, To: n}) {
			if !high.precedes(member, !high.Exclusive) {
				break
			}
			s.To++
		}
	}
	return s
}

// point returns the bound's position among members that all have one score.
func (b LexBound) point(score float64, after bool) point {
	if b.Infinite != 0 {
		return point{Scored: Scored{Score: math.Inf(b.Infinite)}, after: b.Infinite > 0, anyMember: true}
	}
	return point{Scored: Scored{b.Member, score}, after: after}
}

// scoreRange returns the lowest and the highest score of a set that is not empty.
func (z *SortedSet) scoreRange() (low, high float64) {
	if z.indexed == nil {
		return z.packed.scoreRange()
	}
	return z.at(0).Score, z.at(z.Len() - 1).Score
}

// byMixedLex serves sets whose scores differ, for which Redis promises nothing.
// It walks as Redis does in a listpack, so that the encoding does not matter:
// from the first member within the near bound, until one is past the far bound.
func (z *SortedSet) byMixedLex(low, high LexBound, reverse bool) rankSpan {
	whole := rankSpan{To: z.Len()}
	if low.precedes(z.at(whole.To-1).Member, low.Exclusive) || !high.precedes(z.at(0).Member, !high.Exclusive) {
		return rankSpan{}
	}
	offset, count := 0, 0
	for member := range z.walk(whole, reverse) {
		early, late := low.precedes(member, low.Exclusive), !high.precedes(member, !high.Exclusive)
		if reverse {
			early, late = late, early
		}
		if early && count == 0 {
			offset++
			continue
		}
		if late {
			break
		}
		count++
	}
	return trimSpan(whole, offset, count, reverse)
}

// rankOf counts the elements before e, and e itself if through is set.
func (z *SortedSet) rankOf(e Scored, through bool) int {
	if z.indexed == nil {
		return z.packed.search(z.packed.front(), point{Scored: e, after: through}).rank
	}
	if through {
		return z.indexed.order.After(e.Member, e.Score).From
	}
	return z.indexed.order.Before(e.Member, e.Score).To
}

// at returns the element with this rank, whose member stays valid.
func (z *SortedSet) at(rank int) (e Scored) {
	if z.indexed != nil {
		e.Member, e.Score = z.indexed.order.At(rank)
	} else {
		_, e = z.packed.at(rank)
	}
	return e
}

// walk yields views of the elements of a span.
func (z *SortedSet) walk(s rankSpan, reverse bool) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		switch {
		case z.indexed == nil:
			z.packed.walk(s, reverse, yield)
		case reverse:
			z.indexed.order.Descend(s)(yield)
		default:
			z.indexed.order.Ascend(s)(yield)
		}
	}
}

// walkKept is walk with members that stay valid.
func (z *SortedSet) walkKept(s rankSpan, reverse bool, yield func(string, float64) bool) {
	if z.indexed == nil {
		z.packed.walkKept(s, reverse, yield)
	} else {
		z.walk(s, reverse)(yield)
	}
}

// collect returns the elements of a span, with members that stay valid.
func (z *SortedSet) collect(s rankSpan, reverse bool) []Scored {
	if s.Len() == 0 {
		return nil
	}
	elements := make([]Scored, 0, s.Len())
	if z.indexed != nil {
		return z.indexed.order.AppendSpan(elements, s, reverse)
	}
	z.packed.walkKept(s, reverse, func(member string, score float64) bool {
		elements = append(elements, Scored{member, score})
		return true
	})
	return elements
}

func (z *SortedSet) removeSpan(s rankSpan) {
	switch {
	case s.Len() == 0:
	case z.indexed != nil:
		z.indexed.removeSpan(s)
	default:
		z.packed.list.Delete(z.packed.list.Seek(s.From), s.From, s.Len())
	}
}

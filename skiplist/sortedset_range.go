package skiplist

import "iter"

// At returns the member with this rank. It panics if there is none.
func (z *SortedSet[M]) At(rank int) (member M, score float64) { return z.order().At(rank) }

// Random returns any member with equal chance, or false if there is none.
func (z *SortedSet[M]) Random() (member M, score float64, ok bool) { return z.order().Random() }

// ByScore returns the span of the members with scores between two bounds.
func (z *SortedSet[M]) ByScore(low, high Bound[float64]) Span { return z.order().ByScore(low, high) }

// ByMember returns the span of the members that have this score and lie between
// two bounds. Give all members one score to use them as an ordered set.
func (z *SortedSet[M]) ByMember(score float64, low, high Bound[M]) Span {
	return z.order().ByMember(score, low, high)
}

// After returns the span of all that follow this member and score, which need
// not be present. It turns pages as [List.After] does.
func (z *SortedSet[M]) After(member M, score float64) Span { return z.order().After(member, score) }

// Before returns the span of all that precede this member and score, which need
// not be present.
func (z *SortedSet[M]) Before(member M, score float64) Span { return z.order().Before(member, score) }

// All yields every member and its score, lowest first. The loop may write to z,
// as in [List.All]. It may change the score of the member that it is given, and does
// not meet that one again. Any other whose score changes counts as removed and added.
func (z *SortedSet[M]) All() iter.Seq2[M, float64] { return z.once(z.order().All()) }

// Backward yields every member and its score, highest first. The loop may write.
func (z *SortedSet[M]) Backward() iter.Seq2[M, float64] { return z.once(z.order().Backward()) }

// Ascend yields the members of a span, lowest first. The loop may write.
func (z *SortedSet[M]) Ascend(s Span) iter.Seq2[M, float64] { return z.once(z.order().Ascend(s)) }

// AppendSpan appends the members of a span to dst, lowest first unless reverse is set.
func (z *SortedSet[M]) AppendSpan[E ~struct {
	Member M
	Score  float64
}](dst []E, s Span, reverse bool) []E {
	return z.order().AppendSpan(dst, s, reverse)
}

// Descend yields the members of a span, highest first. The loop may write.
func (z *SortedSet[M]) Descend(s Span) iter.Seq2[M, float64] { return z.once(z.order().Descend(s)) }

// Between yields the members with scores from low to high, both included,
// lowest first. It is quicker than Ascend of ByScore. The loop may write.
func (z *SortedSet[M]) Between(low, high float64) iter.Seq2[M, float64] {
	return z.once(z.order().Between(low, high))
}

// once keeps a walk from meeting a member again that the loop has moved ahead.
func (z *SortedSet[M]) once(walk iter.Seq2[M, float64]) iter.Seq2[M, float64] {
	return func(yield func(M, float64) bool) {
		var moved map[M]bool
		for member, score := range walk {
			if moved != nil && moved[member] {
				continue
			}
			version := z.version
			if !yield(member, score) {
				return
			}
			if z.version == version {
				continue
			}
			if now, ok := z.Score(member); ok && now != score {
				if moved == nil {
					moved = map[M]bool{}
				}
				moved[member] = true
			}
		}
	}
}

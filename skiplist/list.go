package skiplist

import (
	"cmp"
	"iter"

	"github.com/inred-go/inred/internal/base/nocopy"
)

// List is an ordered set of (score, member) pairs, for callers who know each
// member's score. One member may appear under several scores. The zero value
// is an empty list. Copy one with Clone: go vet reports an assignment.
type List[M cmp.Ordered] struct {
	_ nocopy.Marker
	state[M]
}

type state[M cmp.Ordered] struct {
	top     *block[M]
	height  int // levels above the bottom one
	len     int
	size    int
	spare   int32  // slots that each block leaves unused; tests make blocks tiny
	version uint32 // changes with every write, which tells a walk to find its place again
}

// Size returns the heap that the list holds, without the bytes of string
// members, which it shares with the caller.
func (l *List[M]) Size() int { return l.size }

// Clone returns a copy.
func (l *List[M]) Clone() *List[M] { return &List[M]{state: l.clone()} }

// Clear removes all elements.
func (l *List[M]) Clear() { *l = List[M]{spare: l.spare, version: l.version + 1} }

// Add inserts an element. It returns false, having changed nothing, if the
// element is already there or the score is NaN.
func (l *List[M]) Add(member M, score float64) bool {
	return orderable(member, score) && l.insert(keyOf(score), member)
}

// Load adds many elements. It is quickest when they come in order.
func (l *List[M]) Load(elements iter.Seq2[M, float64]) {
	for member, score := range elements {
		if orderable(member, score) {
			l.push(keyOf(score), member)
		}
	}
}

// Rank returns the number of elements before this one, and whether it is present.
func (l *List[M]) Rank(member M, score float64) (rank int, found bool) {
	if l.len == 0 || !orderable(member, score) {
		return 0, false
	}
	key := keyOf(score)
	b, rank := l.descend(nil, key, member)
	i, found := b.locate(key, member, false)
	return rank + i, found
}

// Remove takes an element out, and reports whether it was there.
func (l *List[M]) Remove(member M, score float64) bool {
	var p path[M]
	b, i, found := l.lookUp(&p, member, score)
	if found {
		l.removeAt(&p, b, i, 1)
	}
	return found
}

// Move changes an element's score, and reports whether it did: not if the
// element is absent or the new score is NaN. If the member is already there
// under the new score, the two become one.
func (l *List[M]) Move(member M, from, to float64) bool {
	var p path[M]
	l.anticipate(keyOf(to), member)
	b, i, found := l.lookUp(&p, member, from)
	if !found || !orderable(member, to) {
		return false
	}
	l.moveAt(&p, b, i, keyOf(to))
	return true
}

func (l *List[M]) lookUp(p *path[M], member M, score float64) (b *block[M], i int, found bool) {
	if l.len == 0 || !orderable(member, score) {
		return nil, 0, false
	}
	key := keyOf(score)
	b, _ = l.descend(p, key, member)
	i, found = b.locate(key, member, false)
	return b, i, found
}

// RemoveSpan takes out the elements of a span, and returns how many there were.
func (l *List[M]) RemoveSpan(s Span) int {
	s = s.within(l.len)
	for left := s.Len(); left > 0; {
		var p path[M]
		b, i := l.seekRank(&p, s.From)
		k := min(left, b.n-i)
		l.removeAt(&p, b, i, k)
		left -= k
	}
	return s.Len()
}

// PopMin removes and returns the lowest element, or false if there is none.
func (l *List[M]) PopMin() (member M, score float64, ok bool) { return l.take(0) }

// PopMax removes and returns the highest element, or false if there is none.
func (l *List[M]) PopMax() (member M, score float64, ok bool) { return l.take(l.len - 1) }

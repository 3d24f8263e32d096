package skiplist

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/inred-go/inred/dict"
)

// SortedSet gives each member one score, and keeps the members in order of it.
// The zero value is an empty set. Copy one with Clone: go vet reports an assignment.
type SortedSet[M cmp.Ordered] struct {
	list[M]
	keys dict.Dict[M, uint64]
}

// list is a List without its methods, save the MarshalJSON of its state.
type list[M cmp.Ordered] List[M]

func (z *SortedSet[M]) order() *List[M] { return (*List[M])(&z.list) }

// Len returns the number of members.
func (z *SortedSet[M]) Len() int { return z.len }

// Size returns the heap that the set holds, without the bytes of string
// members, which it shares with the caller.
func (z *SortedSet[M]) Size() int { return z.size + z.keys.Size() }

// Clone returns a copy.
func (z *SortedSet[M]) Clone() *SortedSet[M] {
	return &SortedSet[M]{state: z.order().clone(), keys: *z.keys.Clone()}
}

// Clear removes all members.
func (z *SortedSet[M]) Clear() {
	z.order().Clear()
	z.keys.Clear()
}

// Add sets a member's score, and reports whether the member is new. A score
// of NaN changes nothing.
func (z *SortedSet[M]) Add(member M, score float64) bool {
	return orderable(member, score) && z.set(member, keyOf(score), false)
}

// Load adds many members. It is quickest when they come in order.
func (z *SortedSet[M]) Load(elements iter.Seq2[M, float64]) {
	for member, score := range elements {
		if orderable(member, score) {
			z.set(member, keyOf(score), true)
		}
	}
}

func (z *SortedSet[M]) set(member M, key uint64, likelyLast bool) bool {
	if !likelyLast {
		z.order().anticipate(key, member)
	}
	kept, found := z.keys.GetOrInsert(member)
	old := *kept
	*kept = key
	switch {
	case found && old != key:
		z.order().move(old, key, member)
	case found:
	case likelyLast:
		z.order().push(key, member)
	default:
		z.order().insert(key, member)
	}
	return !found
}

// Increment adds delta to a member's score, which starts at zero, and returns
// the sum. If that is NaN, it changes nothing and returns false.
func (z *SortedSet[M]) Increment(member M, delta float64) (float64, bool) {
	score, _ := z.Score(member)
	if score += delta; !orderable(member, score) {
		return 0, false
	}
	z.set(member, keyOf(score), false)
	return score, true
}

// Score returns a member's score, or false if it is absent.
func (z *SortedSet[M]) Score(member M) (float64, bool) {
	if key, ok := z.keys.Get(member); ok {
		return scoreOf(key), true
	}
	return 0, false
}

// Rank returns the number of members before this one, or false if it is
// absent. Its rank from the top is Len()-1-rank.
func (z *SortedSet[M]) Rank(member M) (int, bool) {
	key, ok := z.keys.Get(member)
	if !ok {
		return 0, false
	}
	b, rank := z.order().descend(nil, key, member)
	i, _ := b.locate(key, member, true)
	return rank + i, true
}

// Remove takes a member out, and reports whether it was there.
func (z *SortedSet[M]) Remove(member M) bool {
	key, ok := z.keys.Take(member)
	if ok {
		z.order().remove(key, member)
	}
	return ok
}

// RemoveSpan takes out the members of a span, and returns how many there were.
func (z *SortedSet[M]) RemoveSpan(s Span) int {
	for member := range z.Ascend(s) {
		z.keys.Delete(member)
	}
	return z.order().RemoveSpan(s)
}

// PopMin removes and returns the lowest member, or false if there is none.
func (z *SortedSet[M]) PopMin() (member M, score float64, ok bool) { return z.pop(0) }

// PopMax removes and returns the highest member, or false if there is none.
func (z *SortedSet[M]) PopMax() (member M, score float64, ok bool) { return z.pop(z.len - 1) }

func (z *SortedSet[M]) pop(rank int) (member M, score float64, ok bool) {
	if member, score, ok = z.order().take(rank); ok {
		z.keys.Delete(member)
	}
	return member, score, ok
}

// Scan visits a few members, in no set order, and returns the cursor for the
// next call. A scan starts and ends at zero. However the set and its scores
// change meanwhile, it visits each member that is present throughout exactly once.
func (z *SortedSet[M]) Scan(cursor uint64, visit func(member M, score float64)) (next uint64) {
	return z.keys.Scan(cursor, func(member M, key uint64) { visit(member, scoreOf(key)) })
}

// check returns the first broken invariant, or nil.
func (z *SortedSet[M]) check() error {
	if err := z.order().check(); err != nil {
		return err
	}
	if z.keys.Len() != z.len {
		return fmt.Errorf("invariant 7: %d members in the table, %d in the list", z.keys.Len(), z.len)
	}
	for member, score := range z.All() {
		if kept, ok := z.Score(member); !ok || kept != score {
			return fmt.Errorf("invariant 7: %v is listed at %v, but the table says %v", member, score, kept)
		}
	}
	return nil
}

// The compiler lets an importer inline what a SortedSet calls in other packages
// only if it has done so here.
var _ = SortedSet[string]{}

package geo

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/skiplist"
)

// An Index gives each member a position and finds the members in an area. The
// zero value is empty and ready to use. Copy one with Clone: go vet reports an
// assignment.
type Index struct {
	_ nocopy.Marker
	state
}

// state holds the set by a pointer, as MarshalJSON needs a receiver that may be copied.
type state struct{ set *skiplist.SortedSet[string] }

var noPlaces skiplist.SortedSet[string]

func (s state) read() *skiplist.SortedSet[string] { return cmp.Or(s.set, &noPlaces) }

func (s *state) write() *skiplist.SortedSet[string] {
	if s.set == nil {
		s.set = new(skiplist.SortedSet[string])
	}
	return s.set
}

// Add puts member at p, moving it if need be, and reports whether it is new.
// The only error is [ErrPoint].
func (x *Index) Add(member string, p Point) (bool, error) {
	score, err := p.Score()
	if err != nil {
		return false, err
	}
	return x.write().Add(member, score), nil
}

// Remove removes member and reports whether it was there.
func (x *Index) Remove(member string) bool { return x.set != nil && x.set.Remove(member) }

// Point returns the centre of member's cell, which is within 0.34 m of the
// point that was added.
func (x *Index) Point(member string) (Point, bool) {
	score, ok := x.read().Score(member)
	if !ok {
		return Point{}, false
	}
	return FromScore(score), true
}

// Distance returns the metres between two members, or false if either is absent.
func (x *Index) Distance(a, b string) (float64, bool) {
	p, hasA := x.Point(a)
	q, hasB := x.Point(b)
	if !hasA || !hasB {
		return 0, false
	}
	return Distance(p, q), true
}

// Search appends to dst the members that q selects. The error is [ErrPoint] or
// [ErrQuery].
func (x *Index) Search(dst []Hit[string], q Query) ([]Hit[string], error) {
	return Search(dst, x.between, q)
}

// Nearest appends to dst the k members nearest to centre, nearest first, or all if
// there are fewer. The error is [ErrPoint], or [ErrQuery] if k is negative.
func (x *Index) Nearest(dst []Hit[string], centre Point, k int) ([]Hit[string], error) {
	if k == 0 { // to a Query, no limit
		return dst, centre.check()
	}
	return x.Search(dst, Query{Area: Around(centre), Count: k})
}

func (x *Index) between(low, high float64, yield func(string, float64) bool) {
	x.read().Between(low, high)(yield)
}

// All yields every member and its position, in order of score. The loop may write
// to x, as in [skiplist.SortedSet.All].
func (x *Index) All() iter.Seq2[string, Point] {
	return func(yield func(string, Point) bool) {
		for member, score := range x.read().All() {
			if !yield(member, FromScore(score)) {
				return
			}
		}
	}
}

// Len returns the number of members.
func (x *Index) Len() int { return x.read().Len() }

// Size returns the bytes of heap that x holds, as [skiplist.SortedSet.Size] counts them.
func (x *Index) Size() int {
	if x.set == nil {
		return 0
	}
	return alloc.Of[skiplist.SortedSet[string]]() + x.set.Size()
}

// Clear removes all members.
func (x *Index) Clear() { x.replace(nil) }

// replace empties the old set, so that a walk that is under way ends.
func (x *Index) replace(set *skiplist.SortedSet[string]) {
	if x.set != nil {
		x.set.Clear()
	}
	x.set = set
}

// Clone returns an independent copy.
func (x *Index) Clone() *Index { return &Index{set: x.read().Clone()} }

// check returns the first broken invariant, or nil.
func (x *Index) check() error {
	for member, score := range x.read().All() {
		if again, _ := FromScore(score).Score(); again != score {
			return fmt.Errorf("invariant 1: %q has score %f, which is no point's", member, score)
		}
	}
	return nil
}

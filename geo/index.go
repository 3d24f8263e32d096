package geo

import (
	"fmt"
	"iter"

	"github.com/inred-go/inred/skiplist"
)

// An Index gives each member a position and finds the members in an area. The
// zero value is empty and ready to use.
type Index struct {
	set skiplist.SortedSet[string]
}

// Add puts member at p, moving it if need be, and reports whether it is new.
// The only error is [ErrPoint].
func (x *Index) Add(member string, p Point) (bool, error) {
	score, err := p.Score()
	if err != nil {
		return false, err
	}
	return x.set.Add(member, score), nil
}

// Remove removes member and reports whether it was there.
func (x *Index) Remove(member string) bool { return x.set.Remove(member) }

// Point returns the centre of member's cell, which is within 0.34 m of the
// point that was added.
func (x *Index) Point(member string) (Point, bool) {
	score, ok := x.set.Score(member)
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

func (x *Index) between(low, high float64, yield func(string, float64) bool) {
	x.set.Between(low, high)(yield)
}

// All yields every member and its position, in order of score. The loop must not write.
func (x *Index) All() iter.Seq2[string, Point] {
	return func(yield func(string, Point) bool) {
		for member, score := range x.set.All() {
			if !yield(member, FromScore(score)) {
				return
			}
		}
	}
}

// Len returns the number of members.
func (x *Index) Len() int { return x.set.Len() }

// Size returns the bytes of heap that x holds, as [skiplist.SortedSet.Size] counts them.
func (x *Index) Size() int { return x.set.Size() }

// Clear removes all members.
func (x *Index) Clear() { x.set.Clear() }

// Clone returns an independent copy.
func (x *Index) Clone() *Index { return &Index{*x.set.Clone()} }

// check returns the first broken invariant, or nil.
func (x *Index) check() error {
	for member, score := range x.set.All() {
		if again, _ := FromScore(score).Score(); again != score {
			return fmt.Errorf("invariant 1: %q has score %f, which is no point's", member, score)
		}
	}
	return nil
}

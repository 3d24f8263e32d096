package geo

import (
	"fmt"
	"math"
	"slices"
)

// Order says how a search sorts its hits.
type Order uint8

// The orders. Hits at equal distances come in the source's order.
const (
	Unsorted      Order = iota // by score, unless Count asks for the nearest
	NearestFirst               // ASC
	FarthestFirst              // DESC
)

// A Query holds the options of GEOSEARCH.
type Query struct {
	Area  Area
	Order Order
	// Count, if not zero, keeps only the first hits in Order, or the nearest
	// if there is no Order.
	Count int
	// Any stops the search at the first Count hits found, and sorts only those.
	Any bool
	// WithDistance fills in Hit.Distance even if the order does not need it.
	WithDistance bool
}

// A Hit is a place that a search found.
type Hit[M any] struct {
	Member M
	Score  float64
	// Distance is the metres from the area's centre. It is zero in an unsorted
	// search without WithDistance.
	Distance float64
}

// Point returns the place's position.
func (h Hit[M]) Point() Point { return FromScore(h.Score) }

// A Source is a collection ordered by score. It calls yield, in order, for each
// member with a score from low to high, ends included, until yield returns false.
// A search of a circle or a box calls it a few times, with rising scores. A search
// for the nearest places [Around] a point calls it some dozens of times, in any order.
type Source[M any] func(low, high float64, yield func(member M, score float64) bool)

func (q Query) check() error {
	if q.Count < 0 || q.Any && q.Count == 0 {
		return fmt.Errorf("%w: count %d is not positive", ErrQuery, q.Count)
	}
	if q.Order > FarthestFirst {
		return fmt.Errorf("%w: unknown order %d", ErrQuery, q.Order)
	}
	return q.Area.check()
}

// Search appends to dst the members of source that q selects. The error is
// [ErrPoint] or [ErrQuery].
func Search[M any](dst []Hit[M], source Source[M], q Query) ([]Hit[M], error) {
	if err := q.check(); err != nil {
		return dst, err
	}
	start, stopAt := len(dst), math.MaxInt
	if q.Any {
		stopAt = start + min(q.Count, math.MaxInt-start)
	} else if q.Count > 0 && q.Order == Unsorted {
		q.Order = NearestFirst
	}
	if q.Area.shape == earth && q.Order == NearestFirst && q.Count > 0 && !q.Any {
		return nearest(dst, source, q.Area.centre, q.Count), nil
	}
	dst = collect(dst, source, q.Area, stopAt, q.WithDistance || q.Order != Unsorted)
	if q.Order == Unsorted {
		return dst, nil
	}

	// The sort's scratch space lies in dst, so a reused dst saves that too.
	end, keep := len(dst), len(dst)-start
	if q.Count > 0 {
		keep = min(keep, q.Count)
	}
	dst = slices.Grow(dst, end-start)[:2*end-start]
	sign := 1.0
	if q.Order == FarthestFirst {
		sign = -1
	}
	sortFirst(dst[start:end], dst[end:], keep, sign)
	clear(dst[start+keep:])
	return dst[:start+keep], nil
}

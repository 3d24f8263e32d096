package geo

import (
	"cmp"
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
	start, stop := len(dst), -1
	if q.Any {
		stop = q.Count
	} else if q.Count > 0 && q.Order == Unsorted {
		q.Order = NearestFirst
	}
	s := newSieve(q.Area)
	collect := func(member M, score float64) bool {
		if s.contains(score) {
			dst = append(dst, Hit[M]{Member: member, Score: score})
		}
		return len(dst)-start != stop
	}
	for _, span := range s.cover(make([]span, 0, 32)) {
		// The 1 takes in fractions, which a caller's own scores may have.
		source(float64(span.first), float64(span.last+1), collect)
		if len(dst)-start == stop {
			break
		}
	}
	return dst[:start+arrange(dst[start:], q)], nil
}

// arrange measures and sorts hits as q asks, and returns how many to keep.
func arrange[M any](hits []Hit[M], q Query) int {
	if q.WithDistance || q.Order != Unsorted {
		cos := math.Cos(q.Area.centre.Latitude * radian)
		for i := range hits {
			hits[i].Distance = distance(q.Area.centre, cos, hits[i].Point())
		}
	}
	if q.Order != Unsorted {
		slices.SortStableFunc(hits, func(a, b Hit[M]) int {
			if q.Order == FarthestFirst {
				a, b = b, a
			}
			return cmp.Compare(a.Distance, b.Distance)
		})
	}
	if q.Count == 0 || q.Count >= len(hits) {
		return len(hits)
	}
	clear(hits[q.Count:])
	return q.Count
}

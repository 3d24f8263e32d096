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
	start := len(dst)
	w := walk[M]{sieve: newSieve(q.Area), hits: dst, stopAt: -1}
	if q.Any {
		w.stopAt = start + min(q.Count, math.MaxInt-start)
	} else if q.Count > 0 && q.Order == Unsorted {
		q.Order = NearestFirst
	}
	w.run(source)
	dst = w.hits
	if q.WithDistance || q.Order != Unsorted {
		measure(dst[start:], q.Area.centre)
	}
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

func measure[M any](hits []Hit[M], centre Point) {
	cos := math.Cos(centre.Latitude * radian)
	for i := range hits {
		hits[i].Distance = distance(centre, cos, hits[i].Point())
	}
}

// patience is how many members between two spans are worth stepping over to
// save a seek. Where places are sparse, one seek thus serves many spans.
const patience = 8

// A walk collects the members of a source that are in an area.
type walk[M any] struct {
	sieve
	hits    []Hit[M]
	stopAt  int     // the length of hits that ends the walk
	spans   []span  // those not yet passed
	next    float64 // the lowest score of spans[0]
	end     float64 // a score above spans[0], and below the span after
	skipped int
	seek    bool
	buffer  [24]span
}

func (w *walk[M]) run(source Source[M]) {
	w.spans = w.cover(w.buffer[:0])
	_, last := w.spans[len(w.spans)-1].scores()
	w.next, w.end = w.spans[0].scores()
	visit := w.visit
	for w.seek = true; w.seek; {
		w.seek, w.skipped = false, 0
		source(w.next, last, visit)
	}
}

func (w *walk[M]) visit(member M, score float64) bool {
	for score > w.end {
		w.spans, w.skipped = w.spans[1:], 0
		w.next, w.end = w.spans[0].scores()
	}
	if score < w.next {
		w.skipped++
		w.seek = w.skipped > patience
		return !w.seek
	}
	if w.contains(score) {
		w.hits = append(w.hits, Hit[M]{Member: member, Score: score})
	}
	return len(w.hits) != w.stopAt
}

package search

import (
	"math"
	"strings"

	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/skiplist"
)

// nan is the bits of a NaN, which stands for no number.
const nan = 0x7ff8000000000001

// numbers gives some ids a number, and keeps those ids in its order.
type numbers struct {
	bits  column[uint64] // each XORed with nan, so that zero is none
	order skiplist.List[uint32]
}

// at returns an id's number, or NaN.
func (n *numbers) at(id uint32) float64 { return math.Float64frombits(n.bits.at(id) ^ nan) }

// put sets an id's number, or with NaN takes it away.
func (n *numbers) put(id uint32, v float64) {
	old, bits := n.at(id), math.Float64bits(v)^nan
	switch {
	case old == v, math.IsNaN(old) && math.IsNaN(v):
		return
	case math.IsNaN(v):
		n.order.Remove(id, old)
		bits = 0
	case math.IsNaN(old):
		n.order.Add(id, v)
	default:
		n.order.Move(id, old, v)
	}
	n.bits.put(id, bits)
}

// anyBelow reports whether some number is less than v.
func (n *numbers) anyBelow(v float64) bool {
	if n.order.Len() == 0 {
		return false
	}
	_, least := n.order.At(0)
	return least < v
}

func (n *numbers) size() int { return n.bits.size(alloc.Bytes) + n.order.Size() }

// places is the source for a search of geohashes.
func (n *numbers) places(low, high float64, yield func(uint32, float64) bool) {
	n.order.Between(low, high)(yield)
}

// within yields the ids of the places in an area, and reports whether it reached the end.
func (n *numbers) within(area *geo.Area, yield func(uint32) bool) bool {
	// A search returns its hits at once, so each asks for many times as many as the last.
	for seen, count := 0, maxFew/8; ; seen, count = count, 16*min(count, math.MaxInt/16) {
		hits, _ := geo.Search(nil, n.places, geo.Query{Area: *area, Count: count, Any: true}) // the planner has checked the area
		for _, hit := range hits[seen:] {
			if !yield(hit.Member) {
				return false
			}
		}
		if len(hits) < count {
			return true
		}
	}
}

// numberOf returns the number that stands for a value of a Number or a Place
// field. That is NaN if the value is missing, and also if it does not parse.
func numberOf(kind Kind, v value) float64 {
	switch {
	case !v.Found:
		return math.NaN()
	case kind == Place:
		longitude, latitude, _ := strings.Cut(v.Str, ",")
		score, err := geo.Point{Longitude: parseFloat(longitude), Latitude: parseFloat(latitude)}.Score()
		if err != nil {
			return math.NaN()
		}
		return score
	case v.IsInt:
		return float64(v.Int)
	}
	return parseFloat(v.Str)
}

func parseFloat(text string) float64 {
	f, ok := number.ParseFloat(strings.TrimSpace(text))
	if !ok {
		return math.NaN()
	}
	return f
}

package inred

import (
	"fmt"
	"strings"

	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/internal/types/zset"
)

// A Place is a named position. A key of places is a sorted set, so ZRem removes one.
type Place struct {
	Member string
	geo.Point
}

// GeoAdd adds or moves places, and returns how many are new.
func (c *commands) GeoAdd(key string, places ...Place) (int, error) {
	added, _, err := c.GeoAddIf(key, 0, places...)
	return added, err
}

// GeoAddIf is GeoAdd with NX or XX. It also returns how many places moved.
func (c *commands) GeoAddIf(key string, condition Condition, places ...Place) (added, moved int, err error) {
	if condition > XX {
		return 0, 0, invalid("GeoAddIf takes NX or XX")
	}
	members := make([]Z, 0, 4)
	for _, p := range places {
		score, err := p.Score()
		if err != nil {
			return 0, 0, fmt.Errorf("%w: %w", ErrInvalid, err)
		}
		members = append(members, Z{Member: p.Member, Score: score})
	}
	return c.ZAddIf(key, condition, members...)
}

// GeoPos returns the positions of members, to within 0.34 metres of those added.
func (c *commands) GeoPos(key string, members ...string) ([]Maybe[geo.Point], error) {
	return fromScores(c, key, members, geo.FromScore)
}

// GeoHash returns the standard geohashes of members.
func (c *commands) GeoHash(key string, members ...string) ([]Maybe[string], error) {
	return fromScores(c, key, members, func(score float64) string { return geo.FromScore(score).Geohash() })
}

// GeoDist returns the metres between two members.
func (c *commands) GeoDist(key, member1, member2 string) (float64, error) {
	return read(c, key, ErrNotFound, func(z *zset.SortedSet) (float64, error) {
		a, okA := z.Score(member1)
		b, okB := z.Score(member2)
		if !okA || !okB {
			return 0, ErrNotFound
		}
		return geo.Distance(geo.FromScore(a), geo.FromScore(b)), nil
	})
}

// A GeoQuery describes a search. Lengths are in metres: multiply by
// geo.Kilometer or geo.Mile for other units.
type GeoQuery struct {
	// The centre is From, or the position of FromMember if that is not nil.
	From       geo.Point
	FromMember *string
	// The area is a circle, or a box if Box is set or it has a width or a height.
	Radius        float64
	Width, Height float64
	Box           bool

	Order geo.Order
	Count int  // if not zero, only so many hits: the nearest, or the first in Order
	Any   bool // stop at the first Count hits found, near or not
}

// GeoSearch returns the places in an area. If the key exists and FromMember is
// not in it, the error is ErrNotFound.
func (c *commands) GeoSearch(key string, q GeoQuery) ([]geo.Hit[string], error) {
	if q.Radius != 0 && q.isBox() {
		return nil, invalid("a GeoQuery takes a radius or a box, not both")
	}
	return read(c, key, nil, q.search)
}

func (q *GeoQuery) isBox() bool { return q.Box || q.Width != 0 || q.Height != 0 }

func (q *GeoQuery) search(z *zset.SortedSet) ([]geo.Hit[string], error) {
	centre := q.From
	if q.FromMember != nil {
		score, ok := z.Score(*q.FromMember)
		if !ok {
			return nil, ErrNotFound
		}
		centre = geo.FromScore(score)
	}
	query := geo.Query{Order: q.Order, Count: q.Count, Any: q.Any, WithDistance: true}
	if q.isBox() {
		query.Area = geo.Box(centre, q.Width, q.Height)
	} else {
		query.Area = geo.Circle(centre, q.Radius)
	}
	hits, err := geo.Search(nil, func(low, high float64, yield func(string, float64) bool) { z.Between(low, high)(yield) }, query)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	for i := 0; z.Packed() != nil && i < len(hits); i++ {
		hits[i].Member = strings.Clone(hits[i].Member)
	}
	return hits, nil
}

// GeoSearchStore stores the places that GeoSearch finds in dst, and returns how
// many. If distanceUnit is not zero, such as geo.Meter, their scores are their
// distances in that unit instead of their positions.
func (c *commands) GeoSearchStore(dst, src string, q GeoQuery, distanceUnit float64) (int, error) {
	if !(distanceUnit >= 0) {
		return 0, invalid("distanceUnit must not be negative")
	}
	return batchTo(c, dst, []string{src}, func(c commands) (int, error) {
		hits, err := c.GeoSearch(src, q)
		elements := make([]Z, len(hits))
		for i, hit := range hits {
			if elements[i] = (Z{Member: hit.Member, Score: hit.Score}); distanceUnit != 0 {
				elements[i].Score = hit.Distance / distanceUnit
			}
		}
		return c.storeScored(dst, elements, err, EventGeoSearchStore)
	})
}

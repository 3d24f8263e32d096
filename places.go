package inred

import (
	"fmt"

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
	return maybes(zset.ZMScore(&c.scope, key, members, geo.FromScore))
}

// GeoHash returns the standard geohashes of members.
func (c *commands) GeoHash(key string, members ...string) ([]Maybe[string], error) {
	return maybes(zset.ZMScore(&c.scope, key, members, func(score float64) string { return geo.FromScore(score).Geohash() }))
}

// GeoDist returns the metres between two members.
func (c *commands) GeoDist(key, member1, member2 string) (float64, error) {
	return zset.GeoDist(&c.scope, key, member1, member2)
}

// A GeoQuery describes a search. Lengths are in metres: multiply by
// geo.Kilometer or geo.Mile for other units.
type GeoQuery struct {
	// The centre is From, or the position of FromMember if that is not nil.
	From       geo.Point
	FromMember *string
	// The area is a circle if it has a radius, or a box if it has a width or a
	// height. With none, a Count finds the nearest places on the whole earth. Set
	// Box or Circle for an area whose size may be zero.
	Radius        float64
	Width, Height float64
	Box, Circle   bool

	Order geo.Order
	Count int  // if not zero, only so many hits: the nearest, or the first in Order
	Any   bool // stop at the first Count hits found, near or not
}

// GeoSearch returns the places in an area. If the key exists and FromMember is
// not in it, the error is ErrNotFound.
func (c *commands) GeoSearch(key string, q GeoQuery) ([]geo.Hit[string], error) {
	return zset.GeoSearch(&c.scope, key, zset.GeoQuery(q))
}

// GeoSearchStore stores the places that GeoSearch finds in dst, and returns how
// many. If distanceUnit is not zero, such as geo.Meter, their scores are their
// distances in that unit instead of their positions.
func (c *commands) GeoSearchStore(dst, src string, q GeoQuery, distanceUnit float64) (int, error) {
	if !(distanceUnit >= 0) {
		return 0, invalid("distanceUnit must not be negative")
	}
	return zset.GeoSearchStore(&c.scope, dst, src, zset.GeoQuery(q), distanceUnit)
}

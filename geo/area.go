package geo

import (
	"errors"
	"fmt"
	"math"
)

// ErrQuery reports a search with no area, with a negative size or count, or with
// Any but no Count.
var ErrQuery = errors.New("geo: invalid query")

// Radians in one step of longitude and of latitude.
const (
	stepX = 2 * MaxLongitude * radian / steps
	stepY = 2 * MaxLatitude * radian / steps
)

// An Area is a circle or a box around a centre. Make one with [Circle], [Box] or
// [Around].
type Area struct {
	centre Point
	shape  shape
	// Metres from the centre to the edge. Both are the radius in a circle.
	east, north float64
}

type shape uint8

const (
	circle shape = iota + 1
	box
	earth // a circle without an edge
)

// Around returns the whole earth, with distances measured from centre. With a Count,
// a [Query] finds that many nearest places, however far away they are.
func Around(centre Point) Area { return Area{centre, earth, math.Inf(1), math.Inf(1)} }

// Circle returns the area within radius metres of centre.
func Circle(centre Point, radius float64) Area { return Area{centre, circle, radius, radius} }

// Box returns an area of width by height metres around centre. As in Redis, a
// place is inside if it is within height/2 of the centre's latitude, and within
// width/2 of the point that has its own latitude and the centre's longitude.
func Box(centre Point, width, height float64) Area { return Area{centre, box, width / 2, height / 2} }

func (a Area) check() error {
	if a.shape == 0 {
		return fmt.Errorf("%w: no area: use Circle, Box, or Around for the nearest places", ErrQuery)
	}
	if !(a.east >= 0 && a.north >= 0) {
		return fmt.Errorf("%w: size is negative or not a number", ErrQuery)
	}
	return a.centre.check()
}

// Contains reports whether p is inside a or on its edge.
func (a Area) Contains(p Point) bool {
	if a.shape != box {
		return Distance(a.centre, p) <= a.east
	}
	return meridianDistance(p, a.centre) <= a.north &&
		Distance(p, Point{a.centre.Longitude, p.Latitude}) <= a.east
}

// A sieve decides from a score's steps whether it is in an area, and leaves
// only places near the edge to trigonometry.
//
// With dx and dy the steps from the centre, the haversine of a place within the
// area's bounds lies between low.x*dx² + low.y*dy² and the same sum for high.
type sieve struct {
	area            Area
	x, y            float64 // the centre, in steps
	reachX, reachY  float64 // no place inside is more steps from the centre
	sureY           float64 // a place with a greater dy needs the exact test
	low, high       struct{ x, y float64 }
	inside, outside float64 // haversines a little short of and beyond the edge
}

// margin is the angle by which bounds err on the safe side. It is about 6 µm,
// a thousand times the rounding error of a distance.
const margin = 1e-12

// origin is the step whose centre would lie at zero degrees.
const origin = steps/2 - 0.5

// init fits a new sieve to an area, given the cosine of its centre's latitude.
func (s *sieve) init(a Area, cosine float64) {
	s.area, s.x, s.y = a, a.centre.Longitude*radian/stepX+origin, a.centre.Latitude*radian/stepY+origin
	latitude := math.Abs(a.centre.Latitude) * radian
	east := min(a.east/earthRadius, math.Pi)
	north := min(a.north/earthRadius, math.Pi) + margin
	cosLow := cos(min(latitude+north, MaxLatitude*radian))
	cosHigh := cos(max(latitude-north, 0))
	sinInside, sinOutside := sin(max(east-margin, 0)/2), sin((east+margin)/2)
	s.inside, s.outside = sinInside*sinInside*(1-1e-9), sinOutside*sinOutside*(1+1e-9)

	reach := math.Pi // the angle of longitude either side of the centre
	if a.shape == box {
		if half := math.Sqrt(s.outside) / cosLow; half < 1 {
			reach = 2 * asin(half)
		}
		s.low.x, s.high.x = cosLow*cosLow, cosHigh*cosHigh
		s.sureY = (north - 2*margin) / stepY
	} else {
		if latitude+north < math.Pi/2-1e-6 { // no pole inside
			reach = asin(sin(north)/cosine) * (1 + 1e-9)
		}
		s.low.x, s.high.x = cosine*cosLow, cosine*cosHigh
		s.low.y, s.high.y = squaredSlope(north)*stepY*stepY, stepY*stepY/4
		s.sureY = math.Inf(1)
	}
	s.low.x *= squaredSlope(reach) * stepX * stepX
	s.high.x *= stepX * stepX / 4
	s.reachX, s.reachY = (reach+margin)/stepX, north/stepY
}

// squaredSlope returns the least of (sin(t/2)/t)² for t up to limit.
func squaredSlope(limit float64) float64 {
	slope := sin(limit/2) / limit
	return slope * slope
}

// count returns 1 if score is in the area, and else 0. Neither is likelier, so
// it does not branch on which.
func (s *sieve) count(score float64) int {
	hash := uint64(int64(score))
	dx := math.Abs(float64(squeeze(hash>>1)) - s.x)
	dy := math.Abs(float64(squeeze(hash)) - s.y)
	if dx > steps/2 {
		dx = steps - dx
	}
	xx, yy := dx*dx, dy*dy
	in := one(s.high.x*xx+s.high.y*yy < s.inside) & one(dy < s.sureY)
	out := one(s.low.x*xx+s.low.y*yy > s.outside) | one(dy > s.reachY)
	if in == out || hash >= steps*steps {
		return one(s.area.Contains(FromScore(score)))
	}
	return in
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

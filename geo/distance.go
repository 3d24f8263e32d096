package geo

import "math"

const (
	earthRadius = 6372797.560856
	radian      = math.Pi / 180 // in one degree
)

// Distance returns the metres between a and b by the haversine formula, as GEODIST does.
func Distance(a, b Point) float64 {
	r := newRuler(a)
	return r.to(b)
}

// A ruler measures distances from one point.
type ruler struct {
	x, y   float64 // longitude and latitude in radians
	cosine float64 // of y
}

// group is how many distances are measured together.
const group = 64

func newRuler(from Point) ruler {
	return ruler{float64(from.Longitude * radian), float64(from.Latitude * radian), cos(from.Latitude * radian)}
}

// to returns the metres to p. Here and below, conversions to float64 keep the
// compiler from fusing a product into a sum, so that every processor and the
// vector kernel round alike.
func (r *ruler) to(p Point) float64 {
	x, y := float64(p.Longitude*radian), float64(p.Latitude*radian)
	v := sin((x - r.x) / 2)
	if v == 0 {
		return earthRadius * math.Abs(y-r.y)
	}
	u := sin((y - r.y) / 2)
	haversine := float64(u*u) + float64(r.cosine*cos(y)*v*v)
	return 2 * earthRadius * asin(math.Sqrt(haversine))
}

func meridianDistance(a, b Point) float64 {
	return earthRadius * math.Abs(float64(b.Latitude*radian)-float64(a.Latitude*radian))
}

// small is half the angle of 100 km, below which four terms of Taylor's series
// give a sine or an arcsine to the last bit, faster than package math.
const small = 1.0 / 128

// The factors of x³, x⁵ and so on in the two series.
var (
	sinTerms = [...]float64{
		-1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000,
		1.0 / 355687428096000, -1.0 / 121645100408832000, 1.0 / 51090942171709440000,
	}
	asinTerms = [...]float64{1.0 / 6, 3.0 / 40, 15.0 / 336}
)

// line returns a + b*x.
func line(a, b, x float64) float64 { return a + float64(b*x) }

func sin(x float64) float64 {
	if xx, c := x*x, &sinTerms; xx < small*small {
		return line(x, x*xx, line(c[0], line(c[1], c[2], xx), xx))
	}
	return math.Sin(x)
}

func asin(x float64) float64 {
	if xx, c := x*x, &asinTerms; xx < small*small {
		return line(x, x*xx, line(c[0], line(c[1], c[2], xx), xx))
	}
	return math.Asin(min(x, 1))
}

const halfPiRest = 6.123233995736766e-17 // what a float64 of π/2 leaves out

// cos is good to the last bit or two for the angle of any latitude. It sums
// Taylor's series for sin(π/2 - |x|), in pairs so that the products overlap.
func cos(x float64) float64 {
	t := math.Pi/2 - math.Abs(x) + halfPiRest
	if t < 0 {
		return math.Cos(x)
	}
	c, t2 := &sinTerms, t*t
	t4 := t2 * t2
	t8 := t4 * t4
	low := line(line(c[0], c[1], t2), line(c[2], c[3], t2), t4)
	high := line(line(c[4], c[5], t2), line(c[6], c[7], t2), t4)
	high = line(high, line(c[8], c[9], t2), t8)
	return line(t, t*t2, line(low, high, t8))
}

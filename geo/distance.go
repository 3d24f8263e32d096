package geo

import "math"

const (
	earthRadius = 6372797.560856
	radian      = math.Pi / 180 // in one degree
)

// Distance returns the metres between a and b by the haversine formula, as GEODIST does.
func Distance(a, b Point) float64 { return distance(a, cos(a.Latitude*radian), b) }

// distance takes the cosine of a's latitude, which a search computes once.
// Here and below, conversions to float64 keep the compiler from fusing a
// product into a sum, which would round differently on some processors.
func distance(a Point, cosA float64, b Point) float64 {
	v := sin(angle(a.Longitude, b.Longitude) / 2)
	if v == 0 {
		return meridianDistance(a, b)
	}
	u := sin(angle(a.Latitude, b.Latitude) / 2)
	haversine := float64(u*u) + float64(cosA*cos(b.Latitude*radian)*v*v)
	return 2 * earthRadius * asin(math.Sqrt(haversine))
}

// small is half the angle of 100 km, below which four terms of Taylor's series
// give a sine or an arcsine to the last bit, faster than package math.
const small = 1.0 / 128

func sin(x float64) float64 {
	if xx := x * x; xx < small*small {
		return x + x*xx*(-1.0/6+xx*(1.0/120-xx*(1.0/5040)))
	}
	return math.Sin(x)
}

func asin(x float64) float64 {
	if xx := x * x; xx < small*small {
		return x + x*xx*(1.0/6+xx*(3.0/40+xx*(15.0/336)))
	}
	return math.Asin(min(x, 1))
}

// cos is good to the last bit or two for the angle of any latitude. It sums
// Taylor's series for sin(π/2 - |x|), in pairs so that the products overlap.
func cos(x float64) float64 {
	const halfPiRest = 6.123233995736766e-17 // what a float64 of π/2 leaves out
	t := math.Pi/2 - math.Abs(x) + halfPiRest
	if t < 0 {
		return math.Cos(x)
	}
	const (
		c3  = -1.0 / (2 * 3)
		c5  = -c3 / (4 * 5)
		c7  = -c5 / (6 * 7)
		c9  = -c7 / (8 * 9)
		c11 = -c9 / (10 * 11)
		c13 = -c11 / (12 * 13)
		c15 = -c13 / (14 * 15)
		c17 = -c15 / (16 * 17)
		c19 = -c17 / (18 * 19)
		c21 = -c19 / (20 * 21)
	)
	t2 := t * t
	t4 := t2 * t2
	t8 := t4 * t4
	high := c11 + c13*t2 + t4*(c15+c17*t2) + t8*(c19+c21*t2)
	return t + t*t2*(c3+c5*t2+t4*(c7+c9*t2)+t8*high)
}

func meridianDistance(a, b Point) float64 {
	return earthRadius * math.Abs(angle(a.Latitude, b.Latitude))
}

func angle(from, to float64) float64 { return float64(to*radian) - float64(from*radian) }

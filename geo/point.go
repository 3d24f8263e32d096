package geo

import (
	"errors"
	"fmt"
	"math"
)

// The limits of a valid [Point], in degrees either side of zero. As on a web
// map, the polar caps are left out.
const (
	MaxLongitude = 180.0
	MaxLatitude  = 85.05112878
)

// Units of length in metres, as Redis defines them.
const (
	Meter     = 1.0
	Kilometer = 1000.0
	Foot      = 0.3048
	Mile      = 1609.34
)

const steps = 1 << 26

// ErrPoint reports a position beyond [MaxLongitude] or [MaxLatitude].
var ErrPoint = errors.New("geo: invalid longitude,latitude pair")

// A Point is a position in degrees east and north.
type Point struct {
	Longitude, Latitude float64
}

func (p Point) check() error {
	if math.Abs(p.Longitude) <= MaxLongitude && math.Abs(p.Latitude) <= MaxLatitude {
		return nil
	}
	return fmt.Errorf("%w %f,%f", ErrPoint, p.Longitude, p.Latitude)
}

// Score returns the score that GEOADD gives p, or [ErrPoint].
func (p Point) Score() (float64, error) {
	if err := p.check(); err != nil {
		return 0, err
	}
	return float64(interleave(step(p.Longitude, MaxLongitude), step(p.Latitude, MaxLatitude))), nil
}

// FromScore returns the position that score stands for, as GEOPOS does. Any
// number gives a valid point.
func FromScore(score float64) Point {
	var hash uint64
	if score > 0 && score < 1<<64 {
		hash = uint64(score)
	} else if score < 0 && score >= -1<<63 { // wraps, as in Redis on x86
		hash = uint64(int64(score))
	}
	return Point{centre(squeeze(hash>>1), MaxLongitude), centre(squeeze(hash), MaxLatitude)}
}

// Geohash returns the standard geohash of a valid point, in 11 characters. As
// in Redis the last is always 0, since a score has bits for only ten.
func (p Point) Geohash() string {
	const alphabet = "0123456789bcdefghjkmnpqrstuvwxyz"
	hash := interleave(step(p.Longitude, 180), step(p.Latitude, 90))
	text := [11]byte{10: '0'}
	for i := range 10 {
		text[i] = alphabet[hash>>(47-5*i)&31]
	}
	return string(text[:])
}

// step returns the step in [0, 2^26] of degrees in [-limit, limit].
func step(degrees, limit float64) uint32 {
	return uint32((degrees + limit) / (2 * limit) * steps)
}

// centre returns the degrees in the middle of step i.
func centre(i uint32, limit float64) float64 {
	if i >= steps {
		return limit
	}
	size := 2 * limit / steps
	low := float64(float64(i)*size) - limit // the conversion forbids fusing, as in distance
	high := float64((float64(i)+1)*size) - limit
	return (low + high) / 2
}

func interleave(x, y uint32) uint64 { return spread(x)<<1 | spread(y) }

// spread moves bit i to bit 2i.
func spread(v uint32) uint64 {
	b := uint64(v)
	b = (b | b<<16) & 0x0000ffff0000ffff
	b = (b | b<<8) & 0x00ff00ff00ff00ff
	b = (b | b<<4) & 0x0f0f0f0f0f0f0f0f
	b = (b | b<<2) & 0x3333333333333333
	return (b | b<<1) & 0x5555555555555555
}

// squeeze moves bit 2i to bit i.
func squeeze(b uint64) uint32 {
	b &= 0x5555555555555555
	b = (b | b>>1) & 0x3333333333333333
	b = (b | b>>2) & 0x0f0f0f0f0f0f0f0f
	b = (b | b>>4) & 0x00ff00ff00ff00ff
	b = (b | b>>8) & 0x0000ffff0000ffff
	return uint32(b | b>>16)
}

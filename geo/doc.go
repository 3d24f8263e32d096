// Package geo finds the places within a circle or a box on the earth, or those
// nearest to a point.
//
// An [Index] holds named places. The functions under it work on any collection
// that is ordered by score: [Point.Score] gives the key to sort by, and [Search]
// reads only the ranges of scores that cover the area.
//
// # Layout
//
// A score is Redis's 52-bit geohash. Longitude and latitude each become one of
// 2^26 steps, about 0.6 m and 0.3 m at the equator, and their bits alternate:
//
//	bit   51   50   49   48  ...  1   0
//	      x25  y25  x24  y24 ...  x0  y0     x is longitude, y is latitude
//
// Palermo, at 13.361389 E and 38.115556 N, scores 3479099956230698. As in Redis,
// longitude 180 and latitude 85.05112878 take a step of their own, 2^26, and so
// score above 2^52. A score stands for the centre of its cell.
//
// Distances are in metres along a sphere of Redis's radius, which can be 0.5%
// off the real earth. A search returns exactly the places that a test of every
// place would: near the poles, across longitude 180 and at any size.
// Distances up to about 100 km are measured with AVX2 where the CPU has it, to
// the same bit as in plain Go, which the purego build tag selects.
//
// # Invariants
//
//  1. Every score in an Index is that of a valid Point.
//
// Any number of goroutines may read an Index while nobody writes.
package geo

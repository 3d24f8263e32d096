package geo_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/rtree"

	"github.com/inred-go/inred/geo"
)

const (
	earthRadius = 6372797.560856
	radian      = math.Pi / 180
)

// Places lie evenly in 10 by 10 degrees, about the size of France.
func randomPoint(r *rand.Rand, inset float64) geo.Point {
	return geo.Point{Longitude: -2 + inset + (10-2*inset)*r.Float64(), Latitude: 42 + inset + (10-2*inset)*r.Float64()}
}

type fixture struct {
	index   geo.Index
	tree    rtree.RTreeG[string]
	centres []geo.Point
}

var fixtures = map[int]*fixture{}

func load(b *testing.B, n int) *fixture {
	if fixtures[n] == nil {
		f, r := new(fixture), rand.New(rand.NewPCG(1, 2))
		for i := range n {
			name, p := strconv.Itoa(i), randomPoint(r, 0)
			if _, err := f.index.Add(name, p); err != nil {
				b.Fatal(err)
			}
			p, _ = f.index.Point(name)
			at := [2]float64{p.Longitude, p.Latitude}
			f.tree.Insert(at, at, name)
		}
		for range 1 << 14 {
			f.centres = append(f.centres, randomPoint(r, 1))
		}
		fixtures[n] = f
	}
	return fixtures[n]
}

// searchTree is the usual way to ask an R-tree for a circle: search its
// bounding box, and measure each place in that.
func (f *fixture) searchTree(dst []geo.Hit[string], c geo.Point, radius float64) []geo.Hit[string] {
	cos := math.Cos(c.Latitude * radian)
	dy, dx := radius/earthRadius/radian, math.Asin(math.Sin(radius/earthRadius)/cos)/radian
	low, high := [2]float64{c.Longitude - dx, c.Latitude - dy}, [2]float64{c.Longitude + dx, c.Latitude + dy}
	f.tree.Search(low, high, func(p, _ [2]float64, name string) bool {
		u, v := math.Sin((p[1]-c.Latitude)*radian/2), math.Sin((p[0]-c.Longitude)*radian/2)
		if d := 2 * earthRadius * math.Asin(math.Sqrt(u*u+cos*math.Cos(p[1]*radian)*v*v)); d <= radius {
			dst = append(dst, geo.Hit[string]{Member: name, Distance: d})
		}
		return true
	})
	return dst
}

func benchmarkSearch(b *testing.B, q geo.Query) {
	for _, size := range []struct{ n, hits int }{{10_000, 100}, {1_000_000, 3}, {1_000_000, 100}, {1_000_000, 10_000}} {
		b.Run(fmt.Sprintf("n=%d/hits=%d", size.n, size.hits), func(b *testing.B) {
			f := load(b, size.n)
			side := 10 * radian * earthRadius
			radius := side * math.Sqrt(math.Cos(47*radian)*float64(size.hits)/float64(size.n)/math.Pi)
			ours := func(dst []geo.Hit[string], c geo.Point) []geo.Hit[string] {
				q.Area = geo.Circle(c, radius)
				dst, _ = f.index.Search(dst, q)
				return dst
			}
			theirs := func(dst []geo.Hit[string], c geo.Point) []geo.Hit[string] {
				dst = f.searchTree(dst, c, radius)
				if q.Order == geo.NearestFirst {
					slices.SortFunc(dst, func(a, b geo.Hit[string]) int { return cmp.Compare(a.Distance, b.Distance) })
				}
				return dst[:min(len(dst), cmp.Or(q.Count, len(dst)))]
			}
			for _, c := range f.centres[:10] {
				require.Len(b, ours(nil, c), len(theirs(nil, c)))
			}
			b.Run("impl=inred", f.time(ours))
			b.Run("impl=rtree", f.time(theirs))
		})
	}
}

func (f *fixture) time(search func([]geo.Hit[string], geo.Point) []geo.Hit[string]) func(*testing.B) {
	return func(b *testing.B) {
		var hits []geo.Hit[string]
		total := 0
		for i := 0; b.Loop(); i++ {
			hits = search(hits[:0], f.centres[i%len(f.centres)])
			total += len(hits)
		}
		b.ReportMetric(float64(total)/float64(b.N), "hits/op")
	}
}

func BenchmarkRadius(b *testing.B) { benchmarkSearch(b, geo.Query{}) }

func BenchmarkRadiusWithDistance(b *testing.B) { benchmarkSearch(b, geo.Query{WithDistance: true}) }

func BenchmarkRadiusSorted(b *testing.B) { benchmarkSearch(b, geo.Query{Order: geo.NearestFirst}) }

func BenchmarkRadiusNearestTen(b *testing.B) {
	benchmarkSearch(b, geo.Query{Order: geo.NearestFirst, Count: 10})
}

// nearestInTree is the usual way to ask an R-tree for the k nearest. It measures on
// a flat map, which is cheaper than on the sphere, and right only nearby.
func (f *fixture) nearestInTree(dst []geo.Hit[string], c geo.Point, k int) []geo.Hit[string] {
	cos := math.Cos(c.Latitude * radian)
	f.tree.Nearby(func(low, high [2]float64, _ string, _ bool) float64 {
		dx, dy := cos*max(low[0]-c.Longitude, c.Longitude-high[0], 0), max(low[1]-c.Latitude, c.Latitude-high[1], 0)
		return dx*dx + dy*dy
	}, func(_, _ [2]float64, name string, square float64) bool {
		dst = append(dst, geo.Hit[string]{Member: name, Distance: math.Sqrt(square) * radian * earthRadius})
		return len(dst) < k
	})
	return dst
}

func BenchmarkNearest(b *testing.B) {
	for _, size := range []struct{ n, k int }{{10_000, 10}, {1_000_000, 1}, {1_000_000, 10}, {1_000_000, 100}} {
		b.Run(fmt.Sprintf("n=%d/k=%d", size.n, size.k), func(b *testing.B) {
			f := load(b, size.n)
			b.Run("impl=inred", f.time(func(dst []geo.Hit[string], c geo.Point) []geo.Hit[string] {
				dst, _ = f.index.Nearest(dst, c, size.k)
				return dst
			}))
			b.Run("impl=rtree", f.time(func(dst []geo.Hit[string], c geo.Point) []geo.Hit[string] { return f.nearestInTree(dst, c, size.k) }))
		})
	}
}

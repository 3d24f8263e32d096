package geo

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/benchtest"
)

func BenchmarkOps(b *testing.B) { ops.Run(b) }
func TestOps(t *testing.T)      { require.NoError(t, ops.Check()) }

// A sample holds n places, spread over 10 by 10 degrees, in each form. The
// baseline is a map from name to point, and a scan of a slice for searches.
type sample struct {
	names  []string
	points []Point
	scores []float64
	index  *Index
	byName map[string]Point
}

func newSample(n int) *sample {
	s := &sample{names: benchtest.Texts("short", n), index: new(Index), byName: map[string]Point{}}
	r := rand.New(rand.NewPCG(1, 2))
	for _, name := range s.names {
		score, _ := Point{10 * r.Float64(), 40 + 10*r.Float64()}.Score()
		p := FromScore(score)
		s.points, s.scores, s.byName[name] = append(s.points, p), append(s.scores, score), p
		_, _ = s.index.Add(name, p)
	}
	return s
}

func (s *sample) name(i int) string { return s.names[benchtest.Pick(i, len(s.names))] }
func (s *sample) point(i int) Point { return s.points[benchtest.Pick(i, len(s.names))] }

func haversine(a, b Point) float64 {
	u, v := math.Sin((b.Latitude-a.Latitude)*radian/2), math.Sin((b.Longitude-a.Longitude)*radian/2)
	return 2 * earthRadius * math.Asin(math.Sqrt(u*u+math.Cos(a.Latitude*radian)*math.Cos(b.Latitude*radian)*v*v))
}

// bisect is the textbook's geohash.
func bisect(p Point, maxLatitude float64, n int) (hash uint64) {
	at, low, high := [2]float64{p.Longitude, p.Latitude}, [2]float64{-180, -maxLatitude}, [2]float64{180, maxLatitude}
	for i := range n {
		if hash <<= 1; at[i&1] >= (low[i&1]+high[i&1])/2 {
			hash, low[i&1] = hash|1, (low[i&1]+high[i&1])/2
		} else {
			high[i&1] = (low[i&1] + high[i&1]) / 2
		}
	}
	return hash
}

func row(op string, setup func(s *sample) (_, _ benchtest.Step)) benchtest.Row {
	return benchtest.Row{Op: op, Setup: func(n int) (_, _ benchtest.Step) { return setup(newSample(n)) }}
}

// pointRow is for an operation that does not depend on the number of places.
func pointRow(op string, setup func(s *sample) (_, _ benchtest.Step)) benchtest.Row {
	r := row(op, setup)
	r.Sizes = []int{10_000}
	return r
}

// search looks in an area that holds about 20 places.
func search(shape string, q Query) benchtest.Row {
	r := row("Search", func(s *sample) (_, _ benchtest.Step) {
		radius := 2.4e6 / math.Sqrt(float64(len(s.names)))
		var a, b []Hit[string]
		return func(i int) int {
				if q.Area = Circle(s.point(i), radius); shape == "box" {
					q.Area = Box(s.point(i), 2*radius, 2*radius)
				}
				a, _ = s.index.Search(a[:0], q)
				return len(a)
			}, func(i int) int {
				c := s.point(i)
				b = b[:0]
				for j, p := range s.points {
					if math.Abs(p.Latitude-c.Latitude) > radius/earthRadius/radian {
						continue
					}
					from := c
					if shape == "box" {
						from.Latitude = p.Latitude
					}
					if d := haversine(from, p); d <= radius {
						b = append(b, Hit[string]{Member: s.names[j], Distance: d})
					}
				}
				if q.Order == NearestFirst {
					slices.SortFunc(b, func(x, y Hit[string]) int { return cmp.Compare(x.Distance, y.Distance) })
				}
				return len(b)
			}
	})
	r.Shape = shape
	return r
}

//go:noinline
func sumLatitudes(x *Index) (sum int) {
	for _, p := range x.All() {
		sum += int(p.Latitude)
	}
	return sum
}

var ops = benchtest.Table{
	Package: "geo",
	Forms:   formRows,
	Types:   []any{new(Index), new(Point), new(Area), new(Hit[string])},
	Exempt:  []string{"Len", "Size"},
	Sizes:   []int{100, 100_000},
	Rows: []benchtest.Row{
		search("circle", Query{WithDistance: true}),
		search("sorted", Query{Order: NearestFirst}),
		search("box", Query{}),
		row("Nearest", func(s *sample) (_, _ benchtest.Step) {
			var hits []Hit[string]
			return func(i int) int { hits, _ = s.index.Nearest(hits[:0], s.point(i), 10); return int(hits[9].Distance) },
				func(i int) int {
					best := slices.Repeat([]float64{math.Inf(1)}, 10)
					for _, p := range s.points {
						if d := haversine(s.point(i), p); d < best[9] {
							best[9] = d
							slices.Sort(best)
						}
					}
					return int(best[9])
				}
		}),
		row("Remove+Add", func(s *sample) (_, _ benchtest.Step) {
			return func(i int) int {
					s.index.Remove(s.name(i))
					_, _ = s.index.Add(s.name(i), s.point(i+1))
					return s.index.Len()
				}, func(i int) int {
					delete(s.byName, s.name(i))
					s.byName[s.name(i)] = s.point(i + 1)
					return len(s.byName)
				}
		}),
		row("Point", func(s *sample) (_, _ benchtest.Step) {
			return func(i int) int { p, _ := s.index.Point(s.name(i)); return int(p.Latitude) },
				func(i int) int { return int(s.byName[s.name(i)].Latitude) }
		}),
		row("Distance", func(s *sample) (_, _ benchtest.Step) {
			return func(i int) int { d, _ := s.index.Distance(s.name(2*i), s.name(2*i+1)); return int(d) },
				func(i int) int { return int(haversine(s.byName[s.name(2*i)], s.byName[s.name(2*i+1)])) }
		}),
		row("All", func(s *sample) (_, _ benchtest.Step) {
			return func(int) int { return sumLatitudes(s.index) }, func(int) (sum int) {
				for _, p := range s.byName {
					sum += int(p.Latitude)
				}
				return sum
			}
		}),
		row("Clone+Clear", func(s *sample) (_, _ benchtest.Step) {
			return func(int) int { c := s.index.Clone(); defer c.Clear(); return c.Len() },
				func(int) int { c := maps.Clone(s.byName); defer clear(c); return len(c) }
		}),
		pointRow("Area.Contains", func(s *sample) (_, _ benchtest.Step) {
			return func(i int) int { return benchtest.Bit(Circle(s.point(i), 4e5).Contains(s.point(i + 1))) },
				func(i int) int { return benchtest.Bit(haversine(s.point(i), s.point(i+1)) <= 4e5) }
		}),
		pointRow("Point.Score", func(s *sample) (_, _ benchtest.Step) {
			return func(i int) int { score, _ := s.point(i).Score(); return int(int64(score)) },
				func(i int) int { return int(bisect(s.point(i), MaxLatitude, 52)) }
		}),
		pointRow("Point.Geohash", func(s *sample) (_, _ benchtest.Step) {
			var kept string
			return func(i int) int { kept = s.point(i).Geohash(); return int(kept[9]) }, func(i int) int {
				hash, text := bisect(s.point(i), 90, 50), []byte("00000000000")
				for j := range 10 {
					text[j] = "0123456789bcdefghjkmnpqrstuvwxyz"[hash>>(45-5*j)&31]
				}
				kept = string(text)
				return int(kept[9])
			}
		}),
		pointRow("Hit.Point", func(s *sample) (_, _ benchtest.Step) {
			return func(i int) int {
					p := Hit[string]{Score: s.scores[i%10_000]}.Point()
					return int(1000 * (p.Longitude + p.Latitude))
				}, func(i int) int {
					var x, y uint64
					for hash, bit := uint64(s.scores[i%10_000]), 0; bit < 26; hash, bit = hash>>2, bit+1 {
						x, y = x|hash>>1&1<<bit, y|hash&1<<bit
					}
					longitude, latitude := (float64(x)+0.5)/steps*360-180, (float64(y)+0.5)/steps*2*MaxLatitude-MaxLatitude
					return int(1000 * (longitude + latitude))
				}
		}),
	},
}

var formRows = benchtest.Forms("", true, func(n int) (*Index, map[string]Point) {
	s := newSample(n)
	return s.index, s.byName
})

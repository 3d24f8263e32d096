package geo

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var long = flag.Bool("long", false, "run a hundred times as many random searches")

func rounds(n uint64) uint64 {
	if *long {
		return 100 * n
	}
	return n
}

// A scene is a centre, a size, and places that crowd the edge of such an area.
type scene struct {
	*rand.Rand
	centre Point
	size   float64
}

func newScene(seed uint64) scene {
	s := scene{Rand: rand.New(rand.NewPCG(seed, 0))}
	s.size = math.Pow(10, 8.5*s.Float64()-0.7) // 20 cm to beyond the whole earth
	if s.IntN(4) == 0 {
		s.size = 21e6 * s.Float64()
	}
	coordinate := func(limit float64) float64 {
		offset := min(s.size/1e5*s.Float64(), limit) * float64(s.IntN(2))
		return []float64{limit * s.Float64(), limit * s.Float64(), limit - offset, offset}[s.IntN(4)] * float64(1-2*s.IntN(2))
	}
	s.centre = Point{coordinate(MaxLongitude), coordinate(MaxLatitude)}
	return s
}

func (s scene) place() Point {
	angle := s.size / earthRadius * []float64{1, 1, 2 * s.Float64(), 8 * s.Float64()}[s.IntN(4)]
	bearing, from := 2*math.Pi*s.Float64(), s.centre.Latitude*radian
	to := math.Asin(math.Sin(from)*math.Cos(angle) + math.Cos(from)*math.Sin(angle)*math.Cos(bearing))
	east := math.Atan2(math.Sin(bearing)*math.Sin(angle)*math.Cos(from), math.Cos(angle)-math.Sin(from)*math.Sin(to))
	longitude := s.centre.Longitude + east/radian
	if s.IntN(8) > 0 {
		longitude = math.Remainder(longitude, 360)
	}
	return Point{max(-MaxLongitude, min(longitude, MaxLongitude)), max(-MaxLatitude, min(to/radian, MaxLatitude))}
}

func (s scene) area() Area {
	stretch := []float64{1, 1, 0.5 + s.Float64(), 1e-4, 1e4}
	if s.IntN(2) == 0 {
		return Box(s.centre, 2*s.size*stretch[s.IntN(5)], 2*s.size*stretch[s.IntN(5)])
	}
	return Circle(s.centre, s.size*stretch[s.IntN(3)])
}

func (s scene) index(t testing.TB, n int) *Index {
	x := new(Index)
	for i := range n {
		if _, err := x.Add(strconv.Itoa(i), s.place()); err != nil {
			t.Fatal(err)
		}
	}
	return x
}

func bruteForce(x *Index, q Query) (hits []Hit[string]) {
	for member, score := range x.set.All() {
		if p := FromScore(score); q.Area.Contains(p) && (!q.Any || len(hits) < q.Count) {
			hits = append(hits, Hit[string]{member, score, Distance(q.Area.centre, p)})
		}
	}
	if q.Order == FarthestFirst {
		slices.SortStableFunc(hits, func(a, b Hit[string]) int { return cmp.Compare(b.Distance, a.Distance) })
	} else if q.Order == NearestFirst || q.Count > 0 && !q.Any {
		slices.SortStableFunc(hits, func(a, b Hit[string]) int { return cmp.Compare(a.Distance, b.Distance) })
	}
	return hits[:min(len(hits), cmp.Or(q.Count, len(hits)))]
}

func TestSearchEqualsBruteForce(t *testing.T) {
	total := 0
	for seed := range rounds(600) {
		s := newScene(seed)
		x := s.index(t, 200)
		require.NoError(t, x.check(), "seed %d", seed)
		p, _ := x.Point("0")
		edge := Distance(s.centre, p)
		for _, area := range []Area{
			s.area(), s.area(), s.area(), Circle(p, 0), Box(p, 0, 0),
			Circle(s.centre, edge), Circle(s.centre, math.Nextafter(edge, 0)),
			Box(s.centre, 2*Distance(p, Point{s.centre.Longitude, p.Latitude}), 2*meridianDistance(p, s.centre)),
		} {
			q := Query{Area: area, Order: Order(s.IntN(3)), WithDistance: true}
			if s.IntN(3) == 0 {
				q.Count, q.Any = 1+s.IntN(60), s.IntN(2) == 0
			}
			got, err := x.Search([]Hit[string]{{Member: "kept"}}, q)
			if want := bruteForce(x, q); err != nil || got[0].Member != "kept" || !slices.Equal(want, got[1:]) {
				require.NoError(t, err)
				require.Equal(t, append([]Hit[string]{{Member: "kept"}}, want...), got, "seed %d, %+v", seed, q)
			}
			total += len(got) - 1
		}
	}
	assert.Greater(t, total, 100_000)
}

func TestNextIsTheLeastHashOfARect(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		x, y := r.Uint32N(16), r.Uint32N(16)
		width, height := r.Uint32N(16), r.Uint32N(16)
		box, want := rect{interleave(x, y), interleave(x+width, y+height)}, uint64(noHash)
		for hash := uint64(1024); hash != noHash; hash-- {
			if squeeze(hash>>1)-x <= width && squeeze(hash)-y <= height {
				want = hash
			}
			if got := box.next(hash); got != want {
				require.Equal(t, want, got, "from %d in %v", hash, box)
			}
		}
	}
}

func TestSearchReadsFewMembersOutsideTheArea(t *testing.T) {
	var x Index
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 20_000 {
		_, _ = x.Add(strconv.Itoa(i), Point{2*r.Float64() - 1, 2*r.Float64() - 1})
	}
	// At the origin, the four quarters of an area lie furthest apart in score.
	for _, area := range []Area{Circle(Point{}, 5000), Box(Point{}, 200e3, 1), Box(Point{}, 1, 200e3)} {
		read := 0
		hits, err := Search(nil, func(low, high float64, yield func(string, float64) bool) {
			x.between(low, high, func(member string, score float64) bool { read++; return yield(member, score) })
		}, Query{Area: area, WithDistance: true})
		require.NoError(t, err)
		require.Equal(t, len(bruteForce(&x, Query{Area: area})), len(hits))
		assert.Less(t, read, 1500)
	}
}

func TestManyMembersShareAScoreThatIsRounded(t *testing.T) {
	var x Index
	for i := range 400 {
		_, _ = x.Add(strconv.Itoa(i), Point{MaxLongitude, float64(i/20) * stepY / radian})
	}
	for i := range 80 {
		q := Query{Area: Circle(Point{MaxLongitude, float64(i) / 4 * stepY / radian}, 0.4), WithDistance: true}
		hits, err := x.Search(nil, q)
		require.NoError(t, err)
		require.Equal(t, bruteForce(&x, q), slices.Concat(hits))
	}
}

func TestEndlessAreasAndForeignScores(t *testing.T) {
	scores := []float64{math.Inf(-1), -5, 0, 0.5, 3479099956230698.5, 1 << 52, 3 << 52, 1e300, math.Inf(1)}
	source := func(low, high float64, yield func(int, float64) bool) {
		for i := sort.SearchFloat64s(scores, low); i < len(scores) && scores[i] <= high; i++ {
			if !yield(i, scores[i]) {
				return
			}
		}
	}
	for _, area := range []Area{Circle(Point{}, math.Inf(1)), Box(Point{180, 85}, math.Inf(1), math.MaxFloat64)} {
		hits, err := Search(nil, source, Query{Area: area, Count: math.MaxInt, Any: true})
		require.NoError(t, err)
		assert.Len(t, hits, 5, "scores that no point has are not searched")
	}
	for _, score := range append(scores, math.NaN(), 1<<63) {
		assert.NoError(t, FromScore(score).check(), "score %g", score)
	}
}

func TestBadInput(t *testing.T) {
	var x Index
	for _, p := range []Point{{180.0001, 0}, {0, -85.06}, {math.NaN(), 0}, {0, math.Inf(1)}} {
		_, err := x.Add("a", p)
		assert.ErrorIs(t, err, ErrPoint)
		_, err = x.Search(nil, Query{Area: Circle(p, 1)})
		assert.ErrorIs(t, err, ErrPoint)
	}
	assert.Zero(t, x.Len())
	for _, q := range []Query{
		{Area: Circle(Point{}, -1)}, {Area: Circle(Point{}, math.NaN())}, {Area: Box(Point{}, 1, -1)},
		{Count: -1}, {Any: true}, {Order: 3},
	} {
		_, err := x.Search(nil, q)
		assert.ErrorIs(t, err, ErrQuery, "%+v", q)
	}
}

func TestIndex(t *testing.T) {
	var x Index
	for i, p := range []Point{{1, 2}, {3, 4}} {
		added, err := x.Add("a", p)
		require.NoError(t, err)
		assert.Equal(t, i == 0, added)
		at, _ := x.Point("a")
		assert.Less(t, Distance(p, at), 0.34)
	}
	_, ok := x.Distance("a", "b")
	assert.False(t, ok)
	assert.Positive(t, x.Size())

	c := x.Clone()
	assert.True(t, x.Remove("a"))
	assert.False(t, x.Remove("a"))
	for member, p := range c.All() {
		assert.Equal(t, "a", member)
		assert.InDelta(t, 3, p.Longitude, 1e-5)
	}
	assert.Equal(t, 1, c.Len())
	c.Clear()
	assert.Zero(t, c.Len())
}

func TestReadersDoNotWrite(t *testing.T) {
	s := newScene(1)
	x, q := s.index(t, 500), Query{Area: Circle(s.centre, s.size), Order: NearestFirst}
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			hits, err := x.Search(nil, q)
			assert.NoError(t, err)
			assert.Equal(t, bruteForce(x, q), hits)
		})
	}
	wg.Wait()
}

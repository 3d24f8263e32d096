package geo

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNearestAgreesWithSortingAll(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	anywhere := func() Point { return Point{360*r.Float64() - 180, (2*r.Float64() - 1) * MaxLatitude} }
	near := func(c Point, spread float64) Point {
		return Point{math.Remainder(c.Longitude+spread*r.NormFloat64(), 360), min(max(c.Latitude+spread*r.NormFloat64(), -MaxLatitude), MaxLatitude)}
	}
	towns := []Point{{180, 0}, {-180, MaxLatitude}, {180, -MaxLatitude}, {0, 0}, {13.4, 52.5}}
	for round := range 60 {
		var x Index
		town, spread := towns[round%len(towns)], []float64{0, 1e-5, 0.01, 3, 100, 1}[round%6]
		for i := range r.IntN(600) {
			_, err := x.Add(strconv.Itoa(i), near(town, spread))
			require.NoError(t, err)
		}
		for _, c := range []Point{town, near(town, spread), anywhere(), {town.Longitude - math.Copysign(180, town.Longitude), -town.Latitude}} {
			all, err := x.Search(nil, Query{Area: Around(c), Order: NearestFirst})
			require.NoError(t, err)
			require.Len(t, all, x.Len())
			for _, k := range []int{0, 1, 7, 100, math.MaxInt} {
				got, err := x.Nearest([]Hit[string]{{Member: "kept"}}, c, k)
				require.NoError(t, err)
				require.True(t, slices.Equal(append([]Hit[string]{{Member: "kept"}}, all[:min(k, len(all))]...), got), "round %d, %d nearest to %v", round, k, c)
			}
		}
	}
}

func TestNearestReadsLittle(t *testing.T) {
	s := newSample(50_000)
	for _, c := range []Point{{5, 45}, {-47, -15}, {179, 80}} {
		read := 0
		hits, err := Search(nil, func(low, high float64, yield func(string, float64) bool) {
			s.index.between(low, high, func(member string, score float64) bool { read++; return yield(member, score) })
		}, Query{Area: Around(c), Count: 5})
		require.NoError(t, err)
		require.Len(t, hits, 5)
		require.Less(t, read, 5000, c)
	}
}

func TestQueryWithoutAreaIsRefused(t *testing.T) {
	var x Index
	_, err := x.Search(nil, Query{Count: 3})
	require.ErrorIs(t, err, ErrQuery)
	_, err = x.Nearest(nil, Point{}, -1)
	require.ErrorIs(t, err, ErrQuery)
	_, err = x.Nearest(nil, Point{Latitude: 90}, 1)
	require.ErrorIs(t, err, ErrPoint)
}

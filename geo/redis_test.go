package geo

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/redistest"
)

func text(f float64) string { return strconv.FormatFloat(f, 'g', -1, 64) }

func rounded(metres float64) string { return strconv.FormatFloat(metres, 'f', 4, 64) }

func number(t *testing.T, r redistest.Reply) float64 {
	f, err := strconv.ParseFloat(r.Text, 64)
	require.NoError(t, err)
	return f
}

func TestPointsEqualRedis(t *testing.T) {
	redis := redistest.Start(t)
	for seed := range rounds(1000) {
		s := newScene(seed)
		a, b := s.centre, s.place()
		replies := redis.Pipeline([][]string{
			{"GEOADD", "k", text(a.Longitude), text(a.Latitude), "a", text(b.Longitude), text(b.Latitude), "b"},
			{"ZSCORE", "k", "a"}, {"GEOPOS", "k", "a"}, {"GEOHASH", "k", "a"}, {"GEODIST", "k", "a", "b"},
		})
		score, err := a.Score()
		require.NoError(t, err)
		other, err := b.Score()
		require.NoError(t, err)
		at, position := FromScore(score), replies[2].Items[0].Items
		require.Equal(t, number(t, replies[1]), score, "score of %v", a)
		require.Equal(t, Point{number(t, position[0]), number(t, position[1])}, at, "position of %v", a)
		require.Equal(t, replies[3].Items[0].Text, at.Geohash(), "geohash of %v", a)
		if d := Distance(at, FromScore(other)); d < 19e6 {
			require.Equal(t, replies[4].Text, rounded(d), "distance from %v to %v", a, b)
		} else { // near the antipode the formula magnifies the last bit of a sine
			require.InDelta(t, number(t, replies[4]), d, 0.3)
		}
	}
}

func TestSearchEqualsRedis(t *testing.T) {
	redis, compared, missed := redistest.Start(t), 0, 0
	for seed := range rounds(300) {
		s := newScene(seed)
		x, area := s.index(t, 60), s.area()
		load := []string{"ZADD", "k"}
		for member, score := range x.set.All() {
			load = append(load, text(score), member)
		}
		search := []string{"GEOSEARCH", "k", "FROMLONLAT", text(s.centre.Longitude), text(s.centre.Latitude), "ASC"}
		if area.shape == box {
			search = append(search, "BYBOX", text(2*area.east), text(2*area.north), "m")
		} else {
			search = append(search, "BYRADIUS", text(area.east), "m")
		}
		reply := redis.Pipeline([][]string{load, search})[1]
		require.Equal(t, redistest.Array, reply.Kind, reply.Text)
		hits, err := x.Search(nil, Query{Area: area})
		require.NoError(t, err)
		var got []string
		for _, h := range hits {
			got = append(got, h.Member)
		}

		// Redis overlooks some places of an area that reaches the edge of the map.
		require.Subset(t, got, reply.Strings(), "seed %d", seed)
		var v sieve
		v.init(area, newRuler(s.centre).cosine)
		if v.x-v.reachX > 0 && v.x+v.reachX < steps-1 && v.y-v.reachY > 0 && v.y+v.reachY < steps-1 {
			assert.Len(t, reply.Items, len(got), "seed %d: %v", seed, search)
			compared++
		} else if len(got) != len(reply.Items) {
			missed++
		}
	}
	t.Logf("%d searches within the map; Redis overlooked places in %d others", compared, missed)
	assert.Greater(t, compared, 50)
}

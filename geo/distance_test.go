package geo

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSeriesEqualPackageMath(t *testing.T) {
	for i := 1; i <= 5000; i++ {
		share := float64(i) / 5000
		x, latitude := 2*small*share, MaxLatitude*radian*share
		require.InEpsilon(t, math.Sin(x), sin(x), 5e-16)
		require.InEpsilon(t, math.Asin(x), asin(x), 8e-16)
		require.InEpsilon(t, math.Cos(latitude), cos(-latitude), 8e-16)
	}
}

func TestDistanceIsSymmetric(t *testing.T) {
	for seed := range uint64(1000) {
		s := newScene(seed)
		p := s.place()
		require.Equal(t, Distance(s.centre, p), Distance(p, s.centre), "seed %d", seed)
		require.Zero(t, Distance(p, p))
	}
}

func TestDistanceAcrossTheEarth(t *testing.T) {
	for latitude := -90.0; latitude <= 90; latitude++ {
		assert.InDelta(t, math.Pi*earthRadius, Distance(Point{-70, latitude}, Point{110, -latitude}), 0.5)
	}
}

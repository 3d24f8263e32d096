//go:build !purego

package geo

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKernelGivesTheBitsOfDistance(t *testing.T) {
	if !useAVX2 {
		t.Skip("not on this CPU")
	}
	measured := 0
	for seed := range rounds(2000) {
		s := newScene(seed)
		scores := []float64{math.NaN(), math.Inf(1), -1, -0.5, 0, 0.5, steps*steps - 0.5, steps * steps}
		for range 4 * s.IntN(16) {
			score, _ := s.place().Score()
			scores = append(scores, score+0.5*float64(s.IntN(2)))
		}
		centre := []Point{s.centre, FromScore(scores[s.IntN(len(scores))])}[seed%2]
		r, got := newRuler(centre), slices.Clone(scores)
		r.measureNear(got)
		for i, d := range got {
			if want := Distance(centre, FromScore(scores[i])); !math.IsNaN(d) {
				if measured++; d != want {
					require.Equal(t, want, d, "seed %d, score %f", seed, scores[i])
				}
			}
		}
	}
	require.Greater(t, measured, 10_000)
}

func TestSearchWithoutTheKernel(t *testing.T) {
	defer func(has bool) { useAVX2 = has }(useAVX2)
	useAVX2 = false
	TestSearchEqualsBruteForce(t)
}

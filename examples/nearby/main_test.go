package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/examples/internal/demo/demotest"
	"github.com/inred-go/inred/geo"
)

func TestSearchEqualsMeasuringEverySight(t *testing.T) {
	s := demotest.Store(t)
	require.NoError(t, load(s))
	for _, here := range sights {
		for _, metres := range []float64{10, 1000, 2500, 4000, 1e8} {
			var want, got []string
			for name, there := range sights {
				if geo.Distance(here, there) <= metres {
					want = append(want, name)
				}
			}
			var distances []float64
			for _, hit := range demotest.Must(near(s, here, metres)) {
				got, distances = append(got, hit.Member), append(distances, hit.Distance)
			}
			assert.ElementsMatch(t, want, got)
			assert.IsNonDecreasing(t, distances)
		}
	}
}

func Example() {
	main()
	// Output:
	// within 2 km of the Pont Neuf:
	//    483 m  Louvre
	//    771 m  Notre-Dame
	//   1258 m  Panthéon
}

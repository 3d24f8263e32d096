// Command nearby finds the sights within a walk of a point in Paris.
package main

import (
	"fmt"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/examples/internal/demo"
	"github.com/inred-go/inred/geo"
)

func main() { demo.Main(run) }

var sights = map[string]geo.Point{
	"Arc de Triomphe": {Longitude: 2.2950, Latitude: 48.8738},
	"Eiffel Tower":    {Longitude: 2.2945, Latitude: 48.8584},
	"Louvre":          {Longitude: 2.3376, Latitude: 48.8606},
	"Notre-Dame":      {Longitude: 2.3499, Latitude: 48.8530},
	"Panthéon":        {Longitude: 2.3464, Latitude: 48.8462},
	"Sacré-Cœur":      {Longitude: 2.3431, Latitude: 48.8867},
}

func load(s *inred.Store) error {
	var places []inred.Place
	for name, point := range sights {
		places = append(places, inred.Place{Member: name, Point: point})
	}
	_, err := s.GeoAdd("sights", places...)
	return err
}

// near returns the sights within so many metres, nearest first.
func near(s *inred.Store, here geo.Point, metres float64) ([]geo.Hit[string], error) {
	return s.GeoSearch("sights", inred.GeoQuery{From: here, Radius: metres, Order: geo.NearestFirst})
}

func run(s *inred.Store) error {
	if err := load(s); err != nil {
		return err
	}
	fmt.Println("within 2 km of the Pont Neuf:")
	hits, err := near(s, geo.Point{Longitude: 2.3413, Latitude: 48.8570}, 2*geo.Kilometer)
	for _, hit := range hits {
		fmt.Printf("%6.0f m  %s\n", hit.Distance, hit.Member)
	}
	return err
}

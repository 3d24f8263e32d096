package geo_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/inred-go/inred/geo"
)

func Example() {
	var cities geo.Index
	for name, p := range map[string]geo.Point{
		"Palermo": {Longitude: 13.361389, Latitude: 38.115556},
		"Catania": {Longitude: 15.087269, Latitude: 37.502669},
		"Rome":    {Longitude: 12.496366, Latitude: 41.902782},
	} {
		if _, err := cities.Add(name, p); err != nil {
			log.Fatal(err)
		}
	}
	here := geo.Point{Longitude: 15, Latitude: 37}
	hits, err := cities.Search(nil, geo.Query{Area: geo.Circle(here, 200*geo.Kilometer), Order: geo.NearestFirst})
	if err != nil {
		log.Fatal(err)
	}
	for _, h := range hits {
		fmt.Printf("%s %.4f km\n", h.Member, h.Distance/geo.Kilometer)
	}
	// Output:
	// Catania 56.4413 km
	// Palermo 190.4424 km
}

func ExamplePoint_Score() {
	score, err := geo.Point{Longitude: 13.361389, Latitude: 38.115556}.Score()
	if err != nil {
		log.Fatal(err)
	}
	p := geo.FromScore(score)
	fmt.Printf("%.0f %.7f %.7f %s\n", score, p.Longitude, p.Latitude, p.Geohash())
	// Output: 3479099956230698 13.3613893 38.1155564 sqc8b49rny0
}

func ExampleSearch() {
	// Any collection that is ordered by score will do. These are Palermo and Catania.
	scores := []float64{3479099956230698, 3479447370796909}
	source := func(low, high float64, yield func(row int, score float64) bool) {
		row, _ := slices.BinarySearch(scores, low)
		for row < len(scores) && scores[row] <= high && yield(row, scores[row]) {
			row++
		}
	}
	area := geo.Box(geo.Point{Longitude: 15, Latitude: 37}, 50*geo.Kilometer, 200*geo.Kilometer)
	hits, err := geo.Search(nil, source, geo.Query{Area: area})
	if err != nil {
		log.Fatal(err)
	}
	for _, h := range hits {
		fmt.Printf("row %d at %.2f\n", h.Member, h.Point())
	}
	// Output: row 1 at {15.09 37.50}
}

func ExampleIndex_Nearest() {
	var cities geo.Index
	_, _ = cities.Add("Lisbon", geo.Point{Longitude: -9.14, Latitude: 38.72})
	_, _ = cities.Add("Oslo", geo.Point{Longitude: 10.75, Latitude: 59.91})
	_, _ = cities.Add("Lima", geo.Point{Longitude: -77.04, Latitude: -12.05})

	hits, _ := cities.Nearest(nil, geo.Point{Longitude: -25.67, Latitude: 37.74}, 2)
	for _, hit := range hits {
		fmt.Println(hit.Member)
	}
	// Output:
	// Lisbon
	// Oslo
}

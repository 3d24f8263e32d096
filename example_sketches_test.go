//nolint:errcheck // the examples check only the errors that they are about
package inred_test

import (
	"fmt"
	"slices"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/geo"
)

func ExampleStore_SetBit() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	for _, user := range []int64{3, 7, 1000} {
		s.SetBit("online", user, true)
	}
	fmt.Println(s.BitCount("online"))
	online, _ := s.Bitmap("online")
	fmt.Println(slices.Collect(online.All()))
	// Output:
	// 3 <nil>
	// [3 7 1000]
}

func ExampleStore_BitOp() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.SetBit("monday", 1, true)
	s.SetBit("monday", 5, true)
	s.SetBit("tuesday", 5, true)
	s.BitOp(bitmap.And, "both", "monday", "tuesday")
	fmt.Println(s.BitPos("both", true))
	// Output: 5 <nil>
}

func ExampleStore_BitField() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	level, _ := bitmap.Unsigned(4, 0) // four bits, at offset 0
	up := inred.BitFieldOp{Field: level, Incr: true, Value: 10, Overflow: bitmap.Saturate}
	results, _ := s.BitField("hero", up, up)
	fmt.Println(results[0].Value, results[1].Value)
	// Output: 10 15
}

func ExampleStore_PFAdd() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.PFAdd("searches:mon", "tea", "jam", "tea")
	s.PFAdd("searches:tue", "jam", "figs")
	fmt.Println(s.PFCount("searches:mon"))
	fmt.Println(s.PFCount("searches:mon", "searches:tue"))
	// Output:
	// 2 <nil>
	// 3 <nil>
}

func ExampleStore_BFAdd() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.BFReserve("seen", bloom.Options{Capacity: 10_000, Rate: 0.001}) // optional
	fmt.Println(s.BFAdd("seen", "/about"))
	fmt.Println(s.BFMExists("seen", "/about", "/jobs"))
	// Output:
	// true <nil>
	// [true false] <nil>
}

func ExampleStore_GeoSearch() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.GeoAdd("cities",
		inred.Place{Member: "Ghent", Point: geo.Point{Longitude: 3.72, Latitude: 51.05}},
		inred.Place{Member: "Antwerp", Point: geo.Point{Longitude: 4.40, Latitude: 51.22}},
		inred.Place{Member: "Paris", Point: geo.Point{Longitude: 2.35, Latitude: 48.86}})
	brussels := geo.Point{Longitude: 4.35, Latitude: 50.85}
	hits, _ := s.GeoSearch("cities", inred.GeoQuery{From: brussels, Radius: 100 * geo.Kilometer, Order: geo.NearestFirst})
	for _, hit := range hits {
		fmt.Printf("%s, %.0f km\n", hit.Member, hit.Distance/geo.Kilometer)
	}
	// Output:
	// Antwerp, 41 km
	// Ghent, 49 km
}

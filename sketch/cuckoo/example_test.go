package cuckoo_test

import (
	"fmt"
	"log"

	"github.com/inred-go/inred/sketch/cuckoo"
)

func Example() {
	online, err := cuckoo.New(cuckoo.Options{Capacity: 100_000, BucketSize: 4})
	if err != nil {
		log.Fatal(err)
	}
	for _, player := range []string{"ada", "bob"} {
		if err := online.Add(player); err != nil {
			log.Fatal(err)
		}
	}
	online.Remove("bob")
	fmt.Println(online.Contains("ada"), online.Contains("bob"), online.Len())
	// Output: true false 1
}

func ExampleFilter_Count() {
	var sessions cuckoo.Filter
	_ = sessions.Add("ada")
	_ = sessions.Add("ada")
	fmt.Println(sessions.Count("ada"))
	sessions.Remove("ada")
	fmt.Println(sessions.Contains("ada"))
	// Output:
	// 2
	// true
}

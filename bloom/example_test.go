package bloom_test

import (
	"fmt"
	"log"
	"strconv"
	"sync"

	"github.com/inred-go/inred/bloom"
)

func Example() {
	seen, err := bloom.New(1_000_000, 0.01)
	if err != nil {
		log.Fatal(err)
	}
	seen.AddString("ada")
	fmt.Println(seen.ContainsString("ada"), seen.ContainsString("bob"))
	fmt.Println(seen.ContainsBatch(nil, []string{"cy", "ada"}))
	// Output:
	// true false
	// [false true]
}

func ExampleFilter_AddStringAtomic() {
	seen, err := bloom.New(1000, 0.001)
	if err != nil {
		log.Fatal(err)
	}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if seen.AddStringAtomic("/index.html") {
				fmt.Println("fetched once")
			}
		})
	}
	wg.Wait()
	// Output: fetched once
}

func ExampleScalable() {
	seen, err := bloom.NewScalable(bloom.Options{Capacity: 100, Rate: 1e-6})
	if err != nil {
		log.Fatal(err)
	}
	for i := range 1000 {
		if _, err := seen.AddString(strconv.Itoa(i)); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(seen.Len(), "keys in", seen.Layers(), "layers with room for", seen.Cap())
	// Output: 1000 keys in 4 layers with room for 1500
}

func ExampleFilter_Merge() {
	east, err := bloom.New(1000, 0.01)
	if err != nil {
		log.Fatal(err)
	}
	west := east.Clone() // only filters of one capacity and rate merge
	east.AddString("ada")
	west.AddString("bob")
	err = east.Merge(west)
	fmt.Println(east.ContainsString("bob"), east.Len(), err)
	// Output: true 2 <nil>
}

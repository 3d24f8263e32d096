package tdigest_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/inred-go/inred/sketch/tdigest"
)

func Example() {
	var latencies tdigest.Digest
	for ms := range 1000 {
		if err := latencies.Add(float64(ms)); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("p99 is %.0f ms, and %.0f%% take under 250\n", latencies.Quantile(0.99), 100*latencies.CDF(250))
	// Output: p99 is 990 ms, and 25% take under 250
}

func ExampleDigest_Merge() {
	var east, west, world tdigest.Digest
	_ = east.Add(12)
	_ = west.Add(80)
	_ = west.Add(95)
	if err := world.Merge(&east, &west); err != nil {
		log.Fatal(err)
	}
	fmt.Println(world.Len(), world.Min(), world.Quantile(0.5), world.Max())
	// Output: 3 12 80 95
}

func ExampleDigest_MarshalJSON() {
	var d tdigest.Digest
	_ = d.Add(1.5)
	text, _ := json.Marshal(&d)
	fmt.Println(string(text))
	// Output: {"compression":100,"compressions":0,"buffer":[1.5]}
}

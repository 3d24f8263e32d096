package stream_test

import (
	"fmt"
	"time"

	"github.com/inred-go/inred/stream"
)

func Example() {
	now := time.UnixMilli(1000)
	var s stream.Stream
	for _, city := range []string{"Oslo", "Lima", "Pune"} {
		if _, _, err := s.AddWith(now, stream.AddOptions{Trim: stream.Trim{MaxLen: 2}}, "city", city); err != nil {
			panic(err)
		}
	}
	for e := range s.All() {
		city, _ := e.Get("city")
		fmt.Println(e.ID, city)
	}
	// Output:
	// 1000-1 Lima
	// 1000-2 Pune
}

// One worker takes a job and dies. Another finds the job a minute later.
func ExampleStream_AutoClaim() {
	now := time.UnixMilli(1000)
	var s stream.Stream
	_ = s.CreateGroup("workers", stream.Position{})
	_, _ = s.Add(now, "job", "resize")
	_, _ = s.ReadGroup(now, "workers", "first", stream.ReadGroupOptions{})

	now = now.Add(time.Minute)
	claimed, _ := s.AutoClaim(now, "workers", "second", stream.AutoClaimOptions{MinIdle: 30 * time.Second})
	for _, e := range claimed.Entries {
		fmt.Println(e.Fields, s.Ack("workers", e.ID))
	}
	// Output: [job resize] 1
}

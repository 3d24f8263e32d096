package aof_test

import (
	"fmt"
	"os"

	"github.com/inred-go/inred/aof"
)

func Example() {
	dir, err := os.MkdirTemp("", "visits")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)

	for range 2 {
		s, err := aof.Open(dir, aof.Options{Sync: aof.SyncAlways})
		if err != nil {
			panic(err)
		}
		fmt.Println(s.Incr("starts"))
		if err := s.Close(); err != nil {
			panic(err)
		}
	}
	// Output:
	// 1 <nil>
	// 2 <nil>
}

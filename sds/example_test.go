package sds_test

import (
	"fmt"
	"log"

	"github.com/inred-go/inred/sds"
)

func Example() {
	var s sds.String
	fmt.Fprintf(&s, "  order %d  ", 42)
	s.Trim(" ")
	fmt.Printf("%s, ending in %s\n", s.Bytes(), s.Range(-2, -1))
	// Output: order 42, ending in 42
}

func ExampleString_SetRange() {
	var s sds.String
	if err := s.SetRange(2, "hi"); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", s.String())
	// Output: "\x00\x00hi"
}

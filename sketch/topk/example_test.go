package topk_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/inred-go/inred/sketch/topk"
)

func Example() {
	top, err := topk.New(topk.Options{K: 2})
	if err != nil {
		log.Fatal(err)
	}
	for word := range strings.FieldsSeq("go zig go c go zig go") {
		top.Add(word)
	}
	for word, count := range top.All() {
		fmt.Println(word, count)
	}
	// Output:
	// go 4
	// zig 2
}

func ExampleSketch_AddN() {
	bytesSent, err := topk.New(topk.Options{K: 1})
	if err != nil {
		log.Fatal(err)
	}
	bytesSent.AddN("/index.html", 4_000)
	fmt.Println(bytesSent.AddN("/film.mp4", 700_000_000))
	// Output: /index.html true
}

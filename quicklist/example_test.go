package quicklist_test

import (
	"fmt"
	"log"

	"github.com/inred-go/inred/quicklist"
)

func Example() {
	var jobs quicklist.List
	jobs.PushBack("resize")
	jobs.PushBack("upload")
	jobs.PushFront("urgent")

	next, _ := jobs.PopFront()
	fmt.Println(next, jobs.Len(), jobs.At(1))
	// Output: urgent 2 upload
}

// A log is mostly used at its ends, so the rest can stay compressed.
func ExampleNew() {
	lines, err := quicklist.New(quicklist.Options{CompressDepth: 1})
	if err != nil {
		log.Fatal(err)
	}
	for i := range 100_000 {
		lines.PushBack(fmt.Sprintf("GET /items/%d 200 OK", i))
	}
	fmt.Println(lines.At(50_000))
	fmt.Println(lines.Size() < lines.EncodedLen()/2)
	// Output:
	// GET /items/50000 200 OK
	// true
}

func ExampleList_Indexes() {
	var l quicklist.List
	for _, s := range []string{"a", "b", "a", "a"} {
		l.PushBack(s)
	}
	for i := range l.Indexes("a", 3) {
		fmt.Println(i)
	}
	// Output:
	// 0
	// 2
}

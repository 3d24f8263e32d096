package skiplist_test

import (
	"fmt"

	"github.com/inred-go/inred/skiplist"
)

func Example() {
	var board skiplist.SortedSet[string]
	board.Add("ada", 310)
	board.Add("bob", 120)
	board.Add("cy", 250)
	board.Increment("bob", 200)

	for name, points := range board.Descend(skiplist.Span{From: board.Len() - 2, To: board.Len()}) {
		fmt.Println(name, points)
	}
	rank, _ := board.Rank("cy")
	fmt.Println("cy is number", board.Len()-rank)
	// Output:
	// bob 320
	// ada 310
	// cy is number 3
}

// A sliding window: drop what is older than a minute, and count the rest.
func ExampleSortedSet_RemoveSpan() {
	var requests skiplist.SortedSet[int]
	for id, second := range []float64{3, 40, 41, 95} {
		requests.Add(id, second)
	}
	var unlimited skiplist.Bound[float64]
	requests.RemoveSpan(requests.ByScore(unlimited, skiplist.Excluding(100.0-60)))
	fmt.Println(requests.Len())
	// Output: 3
}

// The next page starts after the last element seen, wherever that now ranks.
func ExampleList() {
	var events skiplist.List[string]
	events.Add("b", 2)
	events.Add("c", 2)
	events.Add("d", 3)
	member, score := events.At(0)

	events.Add("a", 1)
	for member, score := range events.Ascend(events.After(member, score)) {
		fmt.Println(member, score)
	}
	// Output:
	// c 2
	// d 3
}

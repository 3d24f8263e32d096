package intset_test

import (
	"fmt"
	"slices"

	"github.com/inred-go/inred/intset"
)

func Example() {
	var s intset.Set
	s.Add(300)
	s.Add(-2)
	fmt.Println(s.Contains(300), s.Width())
	s.Add(1 << 20)
	fmt.Println(slices.Collect(s.All()), s.Width())
	// Output:
	// true 2
	// [-2 300 1048576] 4
}

func ExampleSet_Intersect() {
	ada, bob := intset.Of(3, 14, 15, 92), intset.Of(2, 3, 71, 92)
	fmt.Println(slices.Collect(ada.Intersect(bob).All()))
	// Output: [3 92]
}

package ziplist_test

import (
	"fmt"

	"github.com/inred-go/inred/ziplist"
)

func Example() {
	var l ziplist.List
	l.AppendString("hi")
	l.AppendInt(5)
	l.AppendString("300")
	fmt.Printf("% x\n", l.Bytes())
	// Output: 10 00 00 00 03 00 82 68 69 03 05 01 c1 2c 02 ff
}

// A list of fields and values is a small map.
func ExampleList_Find() {
	var cart ziplist.List
	cart.Append(ziplist.String("tea"), ziplist.Int(2), ziplist.String("jam"), ziplist.Int(1))

	if field := cart.Find(ziplist.String("jam"), 2); field != ziplist.End {
		at := cart.Next(field)
		n, _ := cart.At(at).Int()
		cart.Replace(at, ziplist.Int(n+1000))
	}
	for item, n := range cart.Pairs() {
		fmt.Println(item, n)
	}
	// Output:
	// tea 2
	// jam 1001
}

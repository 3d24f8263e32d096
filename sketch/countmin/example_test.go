package countmin_test

import (
	"fmt"
	"log"

	"github.com/inred-go/inred/sketch/countmin"
)

func Example() {
	var views countmin.Sketch
	views.AddN("/home", 9000)
	views.AddN("/about", 999)
	views.Add("/about")
	fmt.Println(views.Count("/about"), "of", views.Total(), "and at most", views.Bound(), "too many")
	// Output: 1000 of 10000 and at most 10 too many
}

func ExampleSum() {
	var monday, tuesday countmin.Sketch
	monday.AddN("go", 5)
	tuesday.AddN("go", 2)
	recent, err := countmin.Sum(monday.Options(), countmin.Term{Sketch: &monday, Weight: 1}, countmin.Term{Sketch: &tuesday, Weight: 10})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(recent.Count("go"))
	// Output: 25
}

func ExampleOptionsFor() {
	fmt.Println(countmin.OptionsFor(0.0001, 0.001))
	// Output: {20000 10} <nil>
}

package hll_test

import (
	"fmt"

	"github.com/inred-go/inred/hll"
)

func Example() {
	var visitors hll.Sketch
	for i := range 300_000 {
		visitors.AddString(fmt.Sprint(i % 100_000))
	}
	fmt.Println(visitors.Count(), "visitors in", visitors.Size(), "bytes")
	// Output: 99565 visitors in 12288 bytes
}

func ExampleSketch_Merge() {
	var monday, tuesday hll.Sketch
	monday.AddString("ada")
	monday.AddString("grace")
	tuesday.AddString("ada")
	tuesday.AddString("edsger")

	var week hll.Sketch
	week.Merge(&monday)
	week.Merge(&tuesday)
	fmt.Println(week.Count())
	// Output: 3
}

func ExampleBytes() {
	b, changed, err := hll.Empty().Add(hll.DefaultSparseLimit, "ada", "grace", "ada")
	fmt.Println(changed, err)
	fmt.Println(b.CacheCount())
	fmt.Println(hll.Bytes("some other string").CacheCount())
	// Output:
	// true <nil>
	// 2 <nil>
	// 0 hll: not a HyperLogLog sketch
}

func ExampleSketch_CountUnion() {
	var web, app hll.Sketch
	web.AddString("ada")
	app.AddString("ada")
	app.AddString("grace")
	fmt.Println(web.CountUnion(&app), web.Count())
	// Output: 2 1
}

func ExampleSketch_MarshalBinary() {
	var here, there hll.Sketch
	here.AddString("ada")
	data, _ := here.MarshalBinary() // Redis takes these bytes with SET
	err := there.UnmarshalBinary(data)
	fmt.Println(len(data), there.Count(), err)
	// Output: 21 1 <nil>
}

package bitmap_test

import (
	"fmt"
	"slices"

	"github.com/inred-go/inred/bitmap"
)

func Example() {
	var online bitmap.Bitmap
	for _, user := range []int64{1, 7, 10} {
		if _, err := online.Set(user, true); err != nil {
			panic(err)
		}
	}
	fmt.Println(online.Count(), online.Get(7), slices.Collect(online.All()))
	fmt.Printf("% x\n", []byte(online))
	// Output:
	// 3 true [1 7 10]
	// 41 20
}

func ExampleBitmap_CountRange() {
	b := bitmap.Bitmap("foobar")
	fmt.Println(b.CountRange(bitmap.Range{Start: -2, End: -1}))
	fmt.Println(b.CountRange(bitmap.Range{Start: 5, End: 30, Unit: bitmap.Bits}))
	// Output:
	// 7
	// 17
}

func ExampleBitmap_Next() {
	seats := bitmap.Bitmap{0b1110_1111}
	fmt.Println(seats.Next(false, 0), seats.Next(false, 4))
	// Output: 3 8
}

func ExampleCombine() {
	monday, tuesday, wednesday := bitmap.Bitmap{0b1100_0000}, bitmap.Bitmap{0b0110_0000}, bitmap.Bitmap{0, 1}
	once, err := bitmap.Combine(nil, bitmap.One, monday, tuesday, wednesday)
	fmt.Println(slices.Collect(once.All()), err)
	// Output: [0 2 15] <nil>
}

func ExampleBitmap_AddField() {
	level, err := bitmap.Unsigned(4, 100)
	if err != nil {
		panic(err)
	}
	var b bitmap.Bitmap
	fmt.Println(b.AddField(level, 9, bitmap.Fail))
	fmt.Println(b.AddField(level, 9, bitmap.Fail))
	fmt.Println(b.AddField(level, 9, bitmap.Saturate))
	fmt.Println(b.AddField(level, 9, bitmap.Wrap))
	// Output:
	// 9 true
	// 0 false
	// 15 true
	// 8 true
}

package sparse_test

import (
	"fmt"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/sparse"
)

func Example() {
	s, err := inred.New(inred.Options{})
	if err != nil {
		panic(err)
	}
	defer s.Close()

	players := sparse.In(s)
	fmt.Println(players.Add("monday", 76561197960287930, 76561197960287931))
	fmt.Println(players.Add("tuesday", 76561197960287931, 76561198000000000))
	fmt.Println(players.CombineInto("returned", sparse.And, "monday", "tuesday"))
	for id, err := range players.All("returned") {
		fmt.Println(id, err)
	}
	// Output:
	// 2 <nil>
	// 2 <nil>
	// 1 <nil>
	// 76561197960287931 <nil>
}

func ExampleIn() {
	s, err := inred.New(inred.Options{})
	if err != nil {
		panic(err)
	}
	defer s.Close()

	if _, err := sparse.In(s).AddRange("free", 1000, 1999); err != nil {
		panic(err)
	}
	err = s.Atomic([]string{"free", "taken"}, func(tx *inred.Tx) error {
		seats := sparse.In(tx)
		seat, err := seats.Min("free")
		if err != nil {
			return err
		}
		if _, err := seats.Remove("free", seat); err != nil {
			return err
		}
		_, err = seats.Add("taken", seat)
		return err
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(sparse.In(s).Range("free", 0, 5000, 2))
	// Output: [1001 1002] <nil>
}

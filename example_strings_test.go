//nolint:errcheck // the examples check only the errors that they are about
package inred_test

import (
	"fmt"

	"github.com/inred-go/inred"
)

func ExampleStore_Get() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.Set("colour", "teal")
	s.RPush("queue", "job")
	for _, key := range []string{"colour", "shape", "queue"} {
		value, err := s.Get(key)
		fmt.Printf("%q %v\n", value, err)
	}
	// Output:
	// "teal" <nil>
	// "" inred: not found
	// "" inred: key holds another type of value
}

// IfEq makes a compare-and-swap.
func ExampleStore_SetArgs() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.Set("door", "shut")
	for range 2 {
		r, _ := s.SetArgs("door", "open", inred.SetArgs{If: inred.IfEq, Match: "shut", Get: true})
		fmt.Println("was", r.Old.Value, "stored", r.Stored)
	}
	// Output:
	// was shut stored true
	// was open stored false
}

func ExampleStore_MGet() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.MSet("fr", "Paris", "it", "Rome")
	capitals, _ := s.MGet("fr", "xx", "it")
	for _, c := range capitals {
		fmt.Printf("%t %q\n", c.Found, c.Value)
	}
	// Output:
	// true "Paris"
	// false ""
	// true "Rome"
}

func ExampleStore_AppendGet() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.SetBytes("magic", []byte{0xca, 0xfe}, 0)
	buf := make([]byte, 0, 64) // reuse it, and reads allocate nothing
	buf, _ = s.AppendGet(buf[:0], "magic")
	fmt.Printf("%x\n", buf)
	// Output: cafe
}

func ExampleStore_Append() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.Append("greeting", "Hello")
	s.Append("greeting", " world")
	s.SetRange("greeting", 6, "there")
	fmt.Println(s.GetRange("greeting", -7, -1))
	// Output: o there <nil>
}

func ExampleStore_IncrBy() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.Incr("views")
	fmt.Println(s.IncrBy("views", 10))
	fmt.Println(s.Get("views")) // a counter is a string
	// Output:
	// 11 <nil>
	// 11 <nil>
}

func ExampleStore_IncrByFloat() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.Set("price", "0.1")
	fmt.Println(s.IncrByFloat("price", 0.2))
	// Output: 0.3 <nil>
}

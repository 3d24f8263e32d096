//nolint:errcheck // the examples check only the errors that they are about
package inred_test

import (
	"fmt"

	"github.com/inred-go/inred"
)

func ExampleStore_Subscribe() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	sub, _ := s.Subscribe("chat")
	s.Publish("chat", "hello")
	s.Publish("chat", "bye")
	for m, err := range sub.All() {
		if err != nil || m.Payload == "bye" {
			break // which ends the subscription
		}
		fmt.Println(m.Payload)
	}
	// Output: hello
}

func ExampleStore_PSubscribe() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	sub, _ := s.PSubscribe("news.*")
	defer sub.Close()
	s.Publish("ads", "Buy now")
	s.Publish("news.sport", "Late equaliser")
	fmt.Printf("%+v\n", <-sub.C())
	// Output: {Channel:news.sport Pattern:news.* Payload:Late equaliser}
}

func ExampleStore_Events() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	events, _ := s.Events(inred.EventArgs{Match: "user:*"})
	defer events.Close()
	s.HSet("user:1", "plan", "free")
	s.Incr("signups")
	s.Del("user:1")
	for range 2 {
		e := <-events.C()
		fmt.Println(e.Kind, e.Key)
	}
	// Output:
	// hset user:1
	// del user:1
}

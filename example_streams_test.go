//nolint:errcheck // the examples check only the errors that they are about
package inred_test

import (
	"context"
	"fmt"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/stream"
)

func ExampleStore_XAdd() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.XAdd("weather", "sky", "clear", "wind", "3")
	s.XAdd("weather", "sky", "grey", "wind", "7")
	entries, _ := s.XRange("weather", stream.ID{}, stream.MaxID(), 0)
	for _, e := range entries {
		fmt.Println(e.Fields)
	}
	// Output:
	// [sky clear wind 3]
	// [sky grey wind 7]
}

func ExampleStore_XReadBlock() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	last, _ := s.XAdd("log", "line", "started")
	go s.XAdd("log", "line", "ready")
	read, _ := s.XReadBlock(context.Background(), 10, inred.XFrom{Key: "log", After: last})
	fmt.Println(read[0].Entries[0].Get("line"))
	// Output: ready true
}

// A group gives each entry to one consumer, and keeps it pending until XAck.
func ExampleStore_XReadGroup() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.XGroupCreateMkStream("mail", "senders", stream.Position{})
	first, _ := s.XAdd("mail", "subject", "Welcome")
	s.XAdd("mail", "subject", "Invoice")
	for _, consumer := range []string{"a", "b"} {
		read, _ := s.XReadGroup(inred.XReadGroupArgs{Group: "senders", Consumer: consumer, Keys: []string{"mail"}, Count: 1})
		fmt.Println(consumer, read[0].Entries[0].Fields)
	}
	s.XAck("mail", "senders", first)
	pending, _ := s.XPending("mail", "senders")
	fmt.Printf("%+v\n", pending.Consumers)
	// Output:
	// a [subject Welcome]
	// b [subject Invoice]
	// [{Consumer:b Count:1}]
}

// Command consumers shares a stream among the workers of a consumer group. One
// dies with messages in hand, and another recovers them.
//
// A message stays pending for the worker that read it until it is acknowledged.
// One that has been pending too long may be claimed by any other.
package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/examples/internal/demo"
	"github.com/inred-go/inred/stream"
)

const (
	orders, group = "orders", "shipping"
	patience      = 300 * time.Millisecond // a worker that is silent for so long counts as dead
)

func main() { demo.Main(run) }

func place(s *inred.Store, items ...string) error {
	err := s.XGroupCreateMkStream(orders, group, stream.Position{})
	for i := 0; i < len(items) && err == nil; i++ {
		_, err = s.XAdd(orders, "item", items[i])
	}
	return err
}

// take returns a few messages: abandoned ones if there are any, or else new
// ones. If there are neither, the error is inred.ErrNotFound.
func take(s *inred.Store, worker string) ([]stream.Entry, error) {
	for opts := (stream.AutoClaimOptions{MinIdle: patience, Count: 2}); ; {
		claimed, err := s.XAutoClaim(orders, group, worker, opts)
		if err != nil || len(claimed.Entries) > 0 {
			return claimed.Entries, err
		}
		if opts.Start = claimed.Next; opts.Start.IsZero() {
			break
		}
	}
	read, err := s.XReadGroup(inred.XReadGroupArgs{Group: group, Consumer: worker, Keys: []string{orders}, Count: 2})
	if err != nil {
		return nil, err
	}
	return read[0].Entries, nil
}

// drain ships and acknowledges all that a worker can take now.
func drain(s *inred.Store, worker string, ship func(item string)) error {
	messages, err := take(s, worker)
	for ; err == nil; messages, err = take(s, worker) {
		for _, m := range messages {
			item, _ := m.Get("item")
			ship(item)
			if _, err := s.XAck(orders, group, m.ID); err != nil {
				return err
			}
		}
	}
	if errors.Is(err, inred.ErrNotFound) {
		return nil
	}
	return err
}

func run(s *inred.Store) error {
	if err := place(s, "kettle", "lamp", "rug", "stool"); err != nil {
		return err
	}
	held, err := take(s, "worker-1")
	if err != nil {
		return err
	}
	fmt.Println("worker-1 dies holding", len(held), "orders")

	for range 2 {
		if err := drain(s, "worker-2", func(item string) { fmt.Println("worker-2 ships the", item) }); err != nil {
			return err
		}
		pending, err := s.XPending(orders, group)
		if err != nil {
			return err
		}
		fmt.Println("pending:", pending.Count)
		if pending.Count > 0 {
			time.Sleep(patience)
		}
	}
	return nil
}

//nolint:errcheck // the examples check only the errors that they are about
package inred_test

import (
	"errors"
	"fmt"
	"log"
	"strconv"
	"time"

	"github.com/inred-go/inred"
)

func Example() {
	s, err := inred.New(inred.Options{MaxMemory: 64 << 20})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()

	s.SetEx("code:1", "4711", 5*time.Minute)
	for _, key := range []string{"code:1", "code:2"} {
		switch code, err := s.Get(key); {
		case errors.Is(err, inred.ErrNotFound):
			fmt.Println(key, "is missing")
		case err != nil:
			fmt.Println(key, "failed:", err)
		default:
			fmt.Println(key, "is", code)
		}
	}
	// Output:
	// code:1 is 4711
	// code:2 is missing
}

// A bound turns on eviction. Keys with a pinned prefix are spared.
func ExampleOptions_eviction() {
	s, _ := inred.New(inred.Options{MaxKeys: 100, Pinned: []string{"config:"}})
	defer s.Close()

	s.Set("config:theme", "dark")
	for i := range 1000 {
		s.Set("page:"+strconv.Itoa(i), "<html>")
	}
	stats := s.Stats()
	fmt.Println(stats.Keys, "kept,", stats.Evicted, "evicted")
	fmt.Println(s.Get("config:theme"))
	// Output:
	// 100 kept, 901 evicted
	// dark <nil>
}

func ExampleOptions_onRemove() {
	s, _ := inred.New(inred.Options{
		MaxKeys:  1,
		OnRemove: func(r inred.Removal) { fmt.Println(r.Key, r.Value, r.Cause) },
	})
	defer s.Close()

	s.Set("a", "1")
	s.Set("a", "2")
	s.Set("b", "3")
	s.Del("b")
	// Output:
	// a 1 replaced
	// a 2 evicted
	// b 3 deleted
}

func ExamplePolicy() {
	s, _ := inred.New(inred.Options{MaxKeys: 1, Policy: inred.NoEviction})
	defer s.Close()

	s.Set("first", "1")
	fmt.Println(errors.Is(s.Set("second", "2"), inred.ErrOutOfMemory))
	s.SetPolicy(inred.AllKeysLRU)
	s.Set("second", "2")
	fmt.Println(s.Keys("*"))
	// Output:
	// true
	// [second] <nil>
}

func ExampleStore_Stats() {
	s, _ := inred.New(inred.Options{CountHits: true})
	defer s.Close()

	s.Set("a", "1")
	s.MGet("a", "a", "a", "b")
	fmt.Println(s.Stats().HitRatio())
	// Output: 0.75
}

func ExampleStore_Atomic() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.Set("checking", "100")
	transfer := func(amount int64) error {
		return s.Atomic([]string{"checking", "savings"}, func(tx *inred.Tx) error {
			tx.IncrBy("savings", amount)
			if left, _ := tx.DecrBy("checking", amount); left < 0 {
				return errors.New("too little money") // which undoes both steps
			}
			return nil
		})
	}
	fmt.Println(transfer(70))
	fmt.Println(transfer(70))
	fmt.Println(s.MGet("checking", "savings"))
	// Output:
	// <nil>
	// too little money
	// [{30 true} {70 true}] <nil>
}

func ExampleStore_Watch() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.Set("title", "Draft")
	for attempt := 1; ; attempt++ {
		watch, _ := s.Watch("title")
		title, _ := s.Get("title")
		if attempt == 1 {
			s.Set("title", "Final") // somebody else is quicker
		}
		err := watch.Atomic(nil, func(tx *inred.Tx) error { return tx.Set("title", title+"!") })
		fmt.Println(attempt, err)
		if !errors.Is(err, inred.ErrChanged) {
			break
		}
	}
	fmt.Println(s.Get("title"))
	// Output:
	// 1 inred: a watched key has changed
	// 2 <nil>
	// Final! <nil>
}

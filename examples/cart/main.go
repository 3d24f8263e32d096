// Command cart keeps a shopping cart in a hash, where an item that is only
// reserved for a while has a TTL of its own.
package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/examples/internal/demo"
)

func main() { demo.Main(run) }

// A cart maps items to quantities.
type cart struct {
	store *inred.Store
	key   string
}

// add leaves the TTL of an item as it is.
func (c cart) add(item string, n int64) error {
	_, err := c.store.HIncrBy(c.key, item, n)
	return err
}

// reserve adds one of an item, which drops out unless it is bought in time.
func (c cart) reserve(item string, ttl time.Duration) error {
	_, err := c.store.HSetEx(c.key, inred.NX, inred.Expiry{TTL: ttl}, item, "1")
	return err
}

// checkout empties the cart and returns what was in it. Nothing can be added,
// and nothing can expire, between the two steps.
func (c cart) checkout() (items map[string]string, err error) {
	err = c.store.Atomic([]string{c.key}, func(tx *inred.Tx) error {
		if items, err = tx.HGetAll(c.key); err == nil {
			_, err = tx.Del(c.key)
		}
		return err
	})
	return items, err
}

func run(s *inred.Store) error {
	const hold = 300 * time.Millisecond
	c := cart{s, "cart:1"}
	if err := errors.Join(c.add("tea", 2), c.add("mug", 1), c.add("tea", 1), c.reserve("seat-14C", hold)); err != nil {
		return err
	}
	items, err := s.HGetAll(c.key)
	if err != nil {
		return err
	}
	fmt.Println("in the cart:", items)

	time.Sleep(2 * hold)
	items, err = c.checkout()
	fmt.Println("bought, too late for the seat:", items)
	return err
}

// Command flashsale lets a crowd rush a small stock, and never oversells.
//
// It does so in two ways. Atomic holds the keys while it decides, which suits a
// quick decision. Watch holds nothing, so the decision may be slow, and starts
// over if somebody else was quicker.
package main

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/examples/internal/demo"
)

func main() { demo.Main(run) }

// A sale keeps a counter of what is left, and a list of those who got one.
type sale struct {
	store         *inred.Store
	stock, orders string
}

func open(s *inred.Store, item string, units int) (sale, error) {
	sa := sale{s, "stock:" + item, "orders:" + item}
	return sa, s.Set(sa.stock, strconv.Itoa(units))
}

// buy checks the stock and takes from it in one step.
func (sa sale) buy(buyer string) error {
	return sa.store.Atomic([]string{sa.stock, sa.orders}, func(tx *inred.Tx) error {
		if left, err := tx.Get(sa.stock); err != nil || left == "0" {
			return err
		}
		return sa.take(tx, buyer)
	})
}

// buySlowly takes from the stock only if it is still as it was when checked.
func (sa sale) buySlowly(buyer string) error {
	for {
		if err := sa.try(buyer); !errors.Is(err, inred.ErrChanged) {
			return err
		}
	}
}

func (sa sale) try(buyer string) error {
	watch, err := sa.store.Watch(sa.stock)
	if err != nil {
		return err
	}
	defer watch.Close()

	if left, err := sa.store.Get(sa.stock); err != nil || left == "0" {
		return err
	}
	time.Sleep(time.Millisecond) // ask another service for a price, under no lock
	return watch.Atomic([]string{sa.orders}, func(tx *inred.Tx) error { return sa.take(tx, buyer) })
}

func (sa sale) take(tx *inred.Tx, buyer string) error {
	if _, err := tx.Decr(sa.stock); err != nil {
		return err
	}
	_, err := tx.RPush(sa.orders, buyer)
	return err
}

func run(s *inred.Store) error {
	return errors.Join(rush(s, "tickets", sale.buy), rush(s, "sneakers", sale.buySlowly))
}

func rush(s *inred.Store, item string, buy func(sale, string) error) error {
	const units, buyers = 20, 500
	sa, err := open(s, item, units)
	if err != nil {
		return err
	}
	err = demo.Together(buyers, func(i int) error { return buy(sa, fmt.Sprint("buyer", i)) })
	if err != nil {
		return err
	}
	sold, err := s.LLen(sa.orders)
	fmt.Printf("%d buyers rushed %d %s: %d sold\n", buyers, units, item, sold)
	return err
}

// Command breaker puts a circuit breaker around a cache's loader. While the source
// is down the breaker spares it, and StaleFor keeps the answers coming. From the
// interop folder:
//
//	go run ./examples/breaker
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/inred-go/inred/cache"
)

const (
	ttl      = time.Second
	failures = 3 // in a row, that open the breaker
	coolDown = 30 * time.Second
)

// A source returns a product's price, or cache.ErrNotFound.
type source func(ctx context.Context, product int64) (cents int, err error)

func newPrices(query source) (*cache.Keyed[int64, int], error) {
	breaker := gobreaker.NewCircuitBreaker[int](gobreaker.Settings{
		Timeout:     coolDown,
		ReadyToTrip: func(c gobreaker.Counts) bool { return c.ConsecutiveFailures >= failures },
		// "No such row" comes from a source that works.
		IsSuccessful: func(err error) bool { return err == nil || errors.Is(err, cache.ErrNotFound) },
	})
	return cache.Standalone(cache.KeyedOptions[int64, int]{
		MaxKeys: 10_000, TTL: ttl, StaleFor: time.Hour,
		Load: func(ctx context.Context, product int64) (int, time.Duration, error) {
			cents, err := breaker.Execute(func() (int, error) { return query(ctx, product) })
			return cents, 0, err
		},
	})
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	var outage error
	queries := 0
	prices, err := newPrices(func(_ context.Context, product int64) (int, error) {
		queries++
		return 100 * int(product), outage
	})
	if err != nil {
		return err
	}
	defer prices.Close()

	products := []int64{1, 2, 3, 4, 5, 6, 7, 8}
	if _, err := prices.GetMany(ctx, products); err != nil {
		return err
	}
	outage, queries = errors.New("the database is down"), 0
	time.Sleep(2 * ttl)
	stale, err := prices.GetMany(ctx, products)
	if err != nil {
		return err
	}
	fmt.Printf("in the outage: %d expired prices served, %d queries\n", len(stale), queries)
	_, err = prices.Get(ctx, 9)
	fmt.Println("a product that was never cached:", err)
	return nil
}

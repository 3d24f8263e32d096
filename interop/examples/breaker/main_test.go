package main

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sony/gobreaker/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/cache"
)

func TestOutageIsBridgedAndTheSourceSpared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, products := t.Context(), []int64{1, 2, 3, 4, 5}
		price, queries, answer := 100, 0, error(nil)
		prices, err := newPrices(func(context.Context, int64) (int, error) {
			queries++
			return price, answer
		})
		require.NoError(t, err)
		defer prices.Close()
		allCost := func(want int) {
			t.Helper()
			got, err := prices.GetMany(ctx, products)
			require.NoError(t, err)
			assert.Equal(t, map[int64]int{1: want, 2: want, 3: want, 4: want, 5: want}, got)
		}

		answer = cache.ErrNotFound
		_, err = prices.GetMany(ctx, []int64{-1, -2, -3, -4})
		require.NoError(t, err, "missing rows do not open the breaker")
		answer = nil
		allCost(100)

		price, queries, answer = 200, 0, errors.New("down")
		for range 5 {
			time.Sleep(2 * ttl)
			allCost(100)
		}
		assert.Equal(t, failures, queries)
		_, err = prices.Get(ctx, 6)
		require.ErrorIs(t, err, gobreaker.ErrOpenState)

		answer = nil
		time.Sleep(coolDown)
		allCost(200)
	})
}

func TestRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { require.NoError(t, run(t.Context())) })
}

package main

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/examples/internal/demo"
	"github.com/inred-go/inred/examples/internal/demo/demotest"
)

func TestBothWaysAtOnceNeverOversell(t *testing.T) {
	const units = 40
	ways := []func(sale, string) error{sale.buySlowly, sale.buySlowly, sale.buy}
	for _, buyers := range []int{1, units - 1, units, units + 1, 100, 2000} {
		s := demotest.Store(t)
		sa := demotest.Must(open(s, "lamp", units))
		require.NoError(t, demo.Together(buyers, func(i int) error { return ways[i%3](sa, strconv.Itoa(i)) }))

		sold := min(buyers, units)
		assert.Equal(t, strconv.Itoa(units-sold), demotest.Must(s.Get(sa.stock)))
		orders := demotest.Must(s.LRange(sa.orders, 0, -1))
		assert.Len(t, orders, sold)
		slices.Sort(orders)
		assert.Len(t, slices.Compact(orders), sold, "a retry must not order twice")
	}
}

func Example() {
	main()
	// Output:
	// 500 buyers rushed 20 tickets: 20 sold
	// 500 buyers rushed 20 sneakers: 20 sold
}

package main

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/examples/internal/demo/demotest"
)

func TestMessagesAreRecoveredOnceAndNotTooSoon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := demotest.Store(t)
		var items, shipped []string
		for i := range 100 {
			items = append(items, strconv.Itoa(i))
		}
		require.NoError(t, place(s, items...))
		for _, dead := range items[:30] {
			assert.Len(t, demotest.Must(take(s, dead)), 2)
		}
		ship := func(item string) { shipped = append(shipped, item) }

		time.Sleep(patience - time.Millisecond)
		require.NoError(t, drain(s, "alive", ship))
		assert.Equal(t, items[60:], shipped)

		time.Sleep(time.Millisecond)
		require.NoError(t, drain(s, "alive", ship))
		assert.ElementsMatch(t, items, shipped)
		assert.Zero(t, demotest.Must(s.XPending(orders, group)).Count)
	})
}

func Example() {
	main()
	// Output:
	// worker-1 dies holding 2 orders
	// worker-2 ships the rug
	// worker-2 ships the stool
	// pending: 2
	// worker-2 ships the kettle
	// worker-2 ships the lamp
	// pending: 0
}

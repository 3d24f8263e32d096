package main

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/examples/internal/demo/demotest"
)

func TestOnlyTheReservedItemExpires(t *testing.T) {
	for wait, want := range map[time.Duration]map[string]string{
		14 * time.Minute: {"tea": "1", "seat": "2"},
		16 * time.Minute: {"tea": "1"},
	} {
		synctest.Test(t, func(t *testing.T) {
			c := cart{demotest.Store(t), "cart"}
			require.NoError(t, c.add("tea", 1))
			require.NoError(t, c.reserve("seat", 15*time.Minute))
			require.NoError(t, c.add("seat", 1))
			time.Sleep(wait)
			assert.Equal(t, want, demotest.Must(c.checkout()))
			assert.Empty(t, demotest.Must(c.checkout()))
		})
	}
}

func Example() {
	main()
	// Output:
	// in the cart: map[mug:1 seat-14C:1 tea:3]
	// bought, too late for the seat: map[mug:1 tea:3]
}

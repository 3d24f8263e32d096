package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/examples/internal/demo/demotest"
)

func TestAMonthCountsItsOwnDaysAndEachUserOnce(t *testing.T) {
	s := demotest.Store(t)
	february := func(day int) time.Time { return time.Date(2026, time.February, day, 0, 0, 0, 0, time.UTC) }
	for user, days := range map[int64][]int{1: {0, 1, 2, 2}, 2: {0}, 3: {29}, 1 << 20: {28}} {
		for _, day := range days {
			require.NoError(t, signIn(s, user, february(day)))
		}
	}
	assert.EqualValues(t, 2, demotest.Must(active(s, bitmap.Or, february(1))))
	assert.Zero(t, demotest.Must(active(s, bitmap.And, february(1))))
	assert.Equal(t, 3, demotest.Must(streak(s, 1, february(2))))
	assert.Zero(t, demotest.Must(streak(s, 1, february(3))))
}

// Of each 50 users, 8 have a rhythm that divides 30, 30 one that fits in the
// month, and 1 comes daily.
func Example() {
	main()
	// Output:
	// 16000 users signed in on 30 June, noted in 12498 bytes
	// 60000 were active in June, 2000 of them every day
	// user 50 has a streak of 30 days
}

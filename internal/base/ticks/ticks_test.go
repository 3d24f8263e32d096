package ticks

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAWindowPassesWithinItsTime(t *testing.T) {
	if Window == 0 {
		t.Skip("no steady counter")
	}
	start := Now()
	time.Sleep(WindowTime)
	require.GreaterOrEqual(t, Now()-start, Window)
}

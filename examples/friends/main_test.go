package main

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/examples/internal/demo/demotest"
)

func TestMutualFriendsAreTheCommonMultiples(t *testing.T) {
	s := demotest.Store(t)
	var want []string
	for i := 1000; i < 3000; i++ {
		for user, divisor := range map[string]int{"two": 2, "three": 3} {
			if i%divisor == 0 {
				require.NoError(t, befriend(s, user, strconv.Itoa(i)))
			}
		}
		if i%6 == 0 {
			want = append(want, strconv.Itoa(i))
		}
	}
	assert.Equal(t, want, demotest.Must(mutual(s, "two", "three")))
	assert.Equal(t, []inred.Z{{Member: "three", Score: float64(len(want))}}, demotest.Must(suggest(s, "two")))
	assert.Empty(t, demotest.Must(suggest(s, "nobody")))
}

func Example() {
	main()
	// Output:
	// ant and doe both know [bee cat]
	// ant may know doe: 2 in common
	// ant may know elk: 1 in common
}

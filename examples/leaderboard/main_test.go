package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/examples/internal/demo/demotest"
)

func TestPagesNeitherRepeatNorSkip(t *testing.T) {
	for _, players := range []int{20, 500} {
		s := demotest.Store(t)
		for i := range players {
			demotest.Must(s.ZIncrBy(board, float64(i%7), fmt.Sprint(i)))
		}
		want := demotest.Must(s.ZRevRangeWithScores(board, 0, -1))

		var got []inred.Z
		for p := demotest.Must(page(s, nil, 7)); len(p) > 0; p = demotest.Must(page(s, p, 7)) {
			got = append(got, p...)
			// The player who marks the place leaps ahead, and a newcomer joins them.
			demotest.Must(s.ZIncrBy(board, 100, p[len(p)-1].Member))
			demotest.Must(s.ZIncrBy(board, 100, fmt.Sprint("new", len(got))))
		}
		assert.Equal(t, want, got)
	}
}

func TestAroundStopsAtTheEnds(t *testing.T) {
	s := demotest.Store(t)
	all := []inred.Z{{Member: "a", Score: 4}, {Member: "b", Score: 3}, {Member: "c", Score: 2}, {Member: "d", Score: 1}}
	demotest.Must(s.ZAdd(board, all...))
	for player, want := range map[string][]inred.Z{"a": all[:2], "c": all[1:], "d": all[2:]} {
		first, players, err := around(s, player, 1)
		assert.NoError(t, err)
		assert.Equal(t, want, players)
		assert.Equal(t, want[0], all[first])
	}
	_, _, err := around(s, "nobody", 1)
	assert.ErrorIs(t, err, inred.ErrNotFound)
}

func Example() {
	main()
	// Output:
	// the top: [{player889 4991} {player531 4989} {player173 4987}]
	// the next page, though player0 has just taken the lead: [{player704 4976} {player346 4974} {player877 4963}]
	// around player42:
	//   478. player758  2602
	//   479. player400  2600
	//   480. player42   2598
	//   481. player931  2589
	//   482. player573  2587
}

package record

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestIndexKeepsItsNumbersAsItGrows(t *testing.T) {
	for _, room := range []int{0, 1, 2, 7, 500} {
		r := NewIndex(room)
		for i := range 500 {
			require.Equal(t, -1, r.Find(strconv.Itoa(i)))
			number, isNew := r.Enter(strconv.Itoa(i))
			require.True(t, isNew)
			require.Equal(t, i, number)
			number, isNew = r.Enter(strconv.Itoa(i / 2))
			require.False(t, isNew)
			require.Equal(t, i/2, number)
		}
	}
}

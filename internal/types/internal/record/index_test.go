package record

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/types/internal/typetest"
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

// BenchmarkIndex numbers the members of two sets that overlap by half, as a union does.
func BenchmarkIndex(b *testing.B) {
	for _, n := range []int{20, 1000, 100_000} {
		names := typetest.ShuffledFields(n * 3 / 2)
		names = append(names, names[:n/2]...)
		b.Run(fmt.Sprintf("impl=index/n=%d", n), func(b *testing.B) {
			for b.Loop() {
				index := NewIndex(len(names))
				for _, name := range names {
					index.Enter(name)
				}
			}
		})
		b.Run(fmt.Sprintf("impl=dict/n=%d", n), func(b *testing.B) {
			for b.Loop() {
				var index dict.Dict[string, int]
				index.Grow(len(names))
				distinct := make([]string, 0, len(names))
				for _, name := range names {
					if number, found := index.GetOrInsert(name); !found {
						*number, distinct = len(distinct), append(distinct, name)
					}
				}
			}
		})
	}
}

package dict

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDictGrowsAndShrinksAcrossChunks(t *testing.T) {
	const n = 70_000
	var d Dict[int, int]
	model := map[int]int{}
	for i := range n {
		d.Set(i, -i)
		model[i] = -i
	}
	require.Greater(t, len(d.homes.chunks), 4)
	require.NoError(t, d.check())
	require.True(t, maps.Equal(model, maps.Collect(d.All())))
	for step, i := range rand.New(rand.NewPCG(1, 1)).Perm(n) {
		if v, ok := d.Take(i); !ok || v != -i {
			t.Fatalf("key %d: got %d, %t", i, v, ok)
		}
		if step%20_000 == 0 {
			require.NoError(t, d.check())
		}
	}
	require.Less(t, d.Size(), 512)
}

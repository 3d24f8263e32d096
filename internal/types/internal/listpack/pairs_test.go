package listpack

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/ziplist"
)

// The list swells and shrinks past each size at which the directory comes or goes.
func TestPairsFollowASlice(t *testing.T) {
	for _, longest := range []int{3, 40, 700} {
		r := rand.New(rand.NewPCG(uint64(longest), 1))
		var p Pairs
		var keys, values []string
		indexed := map[bool]int{}
		for step := range 6000 {
			key := fmt.Sprintf([]string{"%d", "field:%d"}[r.IntN(2)], r.IntN(400))
			value := strings.Repeat("v", r.IntN(longest))
			at, rank := p.Find(key)
			want := slices.Index(keys, key)
			require.Equal(t, want < 0, at == ziplist.End, "step %d", step)
			switch growing := step/1000%2 == 0; {
			case want >= 0 && growing:
				require.Equal(t, want, rank)
				p.SetValue(at, rank, ziplist.String(value))
				values[rank] = value
			case growing:
				if rank = r.IntN(len(keys) + 1); rank < len(keys) {
					at = p.SeekFrom(p.Seek(rank/2), rank/2, rank)
				}
				p.Insert(at, rank, ziplist.String(key), ziplist.String(value))
				keys, values = slices.Insert(keys, rank, key), slices.Insert(values, rank, value)
			case len(keys) > 0:
				rank = r.IntN(len(keys))
				end := min(rank+1+r.IntN(3), len(keys))
				p.Delete(p.Seek(rank), rank, end-rank)
				keys, values = slices.Delete(keys, rank, end), slices.Delete(values, rank, end)
			}
			indexed[p.directory != nil]++
			if step%37 == 0 && len(keys) > 0 {
				p = p.Clone()
				require.NoError(t, p.Check(), "step %d", step)
				require.Equal(t, keys, p.Column(0, 2))
				require.Equal(t, values, p.Column(1, 2))
			}
		}
		require.Len(t, indexed, 2)
	}
}

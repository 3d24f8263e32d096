package keyspace

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSurvivorsOfAShrunkenSizeAreMovedUnchanged(t *testing.T) {
	const bound, n = 32 << 20, 20_000
	s := frozenSpace(t, Settings{MaxMemory: bound})
	ks, old := s.ks, map[string]*Entry{}
	put := func(i, size int) {
		withKey(t, s, strconv.Itoa(i), func(k *Key) {
			require.NoError(t, k.Put(k.NewText(strings.Repeat("v", size)), int64(i%2*2000)))
			old[k.entry.Name()] = k.entry
		})
	}
	for i := range n {
		put(i, 500+1000*(i%4/2))
	}
	require.Empty(t, ks.compactor.shrunk(ks.bytesBySize(), bound))
	for i := 100; i < n; i++ {
		put(i, 10)
	}
	ks.move(ks.compactor.shrunk(ks.bytesBySize(), bound))
	require.Empty(t, ks.compactor.shrunk(ks.bytesBySize(), bound))
	require.NoError(t, ks.Check())
	for i := range 200 {
		withKey(t, s, strconv.Itoa(i), func(k *Key) {
			was := old[k.Name()]
			require.Equal(t, i < 100, k.entry != was, i)
			want, _ := was.Text()
			got, _ := k.entry.Text()
			require.Equal(t, []any{want, was.Deadline()}, []any{got, k.Deadline()})
		})
	}
}

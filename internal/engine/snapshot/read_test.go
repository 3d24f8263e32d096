package snapshot_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/ziplist"
)

// fileOfHashes has n compact hashes, which span many batches, and no checksum.
func fileOfHashes(n int, pairsOf func(i int) []string) *bytes.Reader {
	const hashPacked, len32, end = 16, 0x80, 0xff
	file := []byte("REDIS0010")
	for i := range n {
		var list ziplist.List
		for _, s := range pairsOf(i) {
			list.AppendString(s)
		}
		key, size := fmt.Sprint("h", i), list.EncodedLen()
		file = append(append(file, hashPacked, byte(len(key))), key...)
		file = append(append(file, len32, 0, byte(size>>16), byte(size>>8), byte(size)), list.Bytes()...)
	}
	return bytes.NewReader(append(file, end, 0, 0, 0, 0, 0, 0, 0, 0))
}

func TestCompactCollectionsAreCheckedOnEitherGoroutine(t *testing.T) {
	const n, empty, large = 12_000, 7, 5000
	pairs := func(i int) []string {
		switch i {
		case empty:
			return nil
		case large:
			return []string{"id", fmt.Sprint(i), "text", strings.Repeat("x", 100_000)}
		}
		return []string{"id", fmt.Sprint(i), "text", strings.Repeat("x", 60)}
	}
	s, err := inred.New(inred.Options{})
	require.NoError(t, err)
	defer s.Close()

	for _, bad := range []int{0, large, 9000, n - 1} {
		_, err := s.Load(fileOfHashes(n, func(i int) []string {
			if i == bad {
				return append(pairs(i), "id", "again")
			}
			return pairs(i)
		}))
		require.ErrorIs(t, err, inred.ErrCorrupt)
		assert.ErrorContains(t, err, fmt.Sprintf(`key "h%d", near byte`, bad))
		assert.Zero(t, s.Stats().Keys)
	}

	p, err := s.Load(fileOfHashes(n, pairs))
	require.NoError(t, err)
	assert.EqualValues(t, n-1, p.Keys)
	for i := range n {
		if id, err := s.HGet(fmt.Sprint("h", i), "id"); i != empty && (err != nil || id != fmt.Sprint(i)) {
			t.Fatalf("hash %d has the id %q: %v", i, id, err)
		}
	}
}

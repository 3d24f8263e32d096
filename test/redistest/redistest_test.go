package redistest

import (
	"bufio"
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReplies(t *testing.T) {
	s := Start(t, "--maxmemory", "12345678")
	require.Equal(t, Reply{Kind: Status, Text: "OK"}, s.Do("SET", "k", "a\r\nb"))
	require.Equal(t, Reply{Kind: Integer, Text: "4", Int: 4}, s.Do("STRLEN", "k"))
	require.Equal(t, []Reply{{Kind: Bulk, Text: "a\r\nb"}, {Kind: Nil}}, s.Do("MGET", "k", "none").Items)
	require.Equal(t, Error, s.Do("INCR", "k").Kind)
	require.Equal(t, []string{"maxmemory", "12345678"}, s.Do("CONFIG", "GET", "maxmemory").Strings())
}

func FuzzReadReply(f *testing.F) {
	for _, seed := range []string{"*2\r\n$1\r\na\r\n:-1\r\n", "$99999999999\r\n", "*99999999999\r\n", "\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, err := readReply(bufio.NewReader(bytes.NewReader(data))); err == nil {
			require.Contains(t, []Kind{Nil, Kind(data[0])}, r.Kind)
		}
	})
}

package resp_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/resp"
)

// BenchmarkPipeline times a request in memory, with a client that does next to nothing.
func BenchmarkPipeline(b *testing.B) {
	const (
		get  = "*2\r\n$3\r\nGET\r\n$5\r\nkey:1\r\n"
		set  = "*3\r\n$3\r\nSET\r\n$5\r\nkey:1\r\n$5\r\nvalue\r\n"
		both = "*1\r\n$5\r\nMULTI\r\n" + set + get + "*1\r\n$4\r\nEXEC\r\n"
	)
	for _, op := range []struct{ name, request, reply string }{
		{"Get", get, "$5\r\nvalue\r\n"},
		{"Set", set, "+OK\r\n"},
		{"Exec", both, "+OK\r\n+QUEUED\r\n+QUEUED\r\n*2\r\n+OK\r\n$5\r\nvalue\r\n"},
	} {
		for _, depth := range []int{1, 32} {
			b.Run(fmt.Sprintf("op=%s/depth=%d", op.name, depth), func(b *testing.B) {
				store, err := inred.New(inred.Options{})
				require.NoError(b, err)
				require.NoError(b, store.Set("key:1", "value"))
				server, err := resp.NewServer(store, resp.Options{})
				require.NoError(b, err)
				defer server.Close()
				conn, err := server.Dial(b.Context(), "", "")
				require.NoError(b, err)
				requests, replies := []byte(strings.Repeat(op.request, depth)), make([]byte, depth*len(op.reply))
				for i := 0; b.Loop(); i++ {
					if i%depth == 0 {
						_, _ = conn.Write(requests)
						_, _ = io.ReadFull(conn, replies)
					}
				}
				require.Equal(b, strings.Repeat(op.reply, depth), string(replies))
			})
		}
	}
}

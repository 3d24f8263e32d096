package scaling_test

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/test/heaptest"
)

func TestAnIdleSubscriptionAddsUnder2KiBToItsConnection(t *testing.T) {
	const n = 200
	s := must(inred.New(inred.Options{}))
	defer s.Close()
	server := must(resp.NewServer(s, resp.Options{}))
	defer server.Close()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = server.Serve(listener) }() // until it is closed
	expect := func(conn net.Conn, reply string) {
		got := make([]byte, len(reply))
		must(io.ReadFull(conn, got))
		require.Equal(t, reply, string(got))
	}
	start := heaptest.Live()
	conns := several(n, func() (net.Conn, error) { return net.Dial("tcp", listener.Addr().String()) })
	for _, conn := range conns {
		defer conn.Close()
		must(io.WriteString(conn, "PING\r\n"))
		expect(conn, "+PONG\r\n")
	}
	connected := heaptest.Live()
	payload := strings.Repeat("m", 50_000)
	for i, channel := range series("c", 100, n) {
		must(fmt.Fprintf(conns[i], "SUBSCRIBE %s\r\n", channel))
		expect(conns[i], "*3\r\n$9\r\nsubscribe\r\n$4\r\n"+channel+"\r\n:1\r\n")
		must(s.Publish(channel, payload))
		expect(conns[i], "*3\r\n$7\r\nmessage\r\n$4\r\n"+channel+"\r\n$50000\r\n"+payload+"\r\n")
	}
	added := (heaptest.Live() - connected) / n
	t.Logf("both ends of a connection hold %d bytes, and its subscription %d", (connected-start)/n, added)
	require.Less(t, added, int64(2<<10))
}

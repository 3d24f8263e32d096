package resptest_test

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/resp/resptest"
)

func TestAStoppedServerRefusesUntilItRestarts(t *testing.T) {
	s, err := resptest.Start(resptest.Options{TLS: new(tls.Config)})
	require.NoError(t, err)
	defer s.Close()
	addr, dial, do := s.Addr(), s.Dial, connect(t, s)
	require.Equal(t, ":1", do(`EVAL "return redis.call('INCR', 'n')" 0`))
	s.RequireUserAuth("ada", "secret")
	require.Contains(t, connect(t, s)("PING"), "NOAUTH")

	require.NoError(t, s.Close())
	_, err = dial(t.Context(), "", "")
	require.Error(t, err)
	_, err = net.Dial("tcp", addr)
	require.Error(t, err)

	require.NoError(t, s.Restart())
	require.Equal(t, addr, s.Addr())
	_, err = dial(t.Context(), "", "")
	require.NoError(t, err)
	conn, err := tls.Dial("tcp", addr, s.ClientTLS())
	require.NoError(t, err)
	defer conn.Close()
	fmt.Fprint(conn, "AUTH ada secret\r\nINCR n\r\n")
	in := bufio.NewReader(conn)
	for _, want := range []string{"+OK", ":2"} {
		line, _, err := in.ReadLine()
		require.NoError(t, err)
		require.Equal(t, want, string(line))
	}
}

func TestAPasswordSetAfterTheStart(t *testing.T) {
	s := resptest.NewServer(t)
	s.RequireAuth("secret")
	do := connect(t, s)
	require.Contains(t, do("PING"), "NOAUTH")
	require.Equal(t, "+OK", do("AUTH secret"))
	s.RequireAuth("")
	require.Equal(t, "+PONG", connect(t, s)("PING"))
}

package resptest_test

import (
	"bufio"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/resp/resptest"
)

// connect returns a function that runs a command and returns its reply's first line.
func connect(t *testing.T, s *resptest.Server) func(string) string {
	conn, err := s.Dial(t.Context(), "", "")
	require.NoError(t, err)
	in := bufio.NewReader(conn)
	return func(command string) string {
		fmt.Fprintln(conn, command)
		line, _, err := in.ReadLine()
		if err != nil {
			return err.Error()
		}
		return string(line)
	}
}

func TestFastForwardByTheTTLExpires(t *testing.T) {
	s := resptest.NewServer(t)
	do := connect(t, s)
	do("SET k v EX 10")
	do("HSETEX h EX 10 FIELDS 1 f v")
	require.Equal(t, ":10000", do("PTTL k"))
	s.FastForward(4 * time.Second)
	require.Equal(t, ":6000", do("PTTL k"))
	s.FastForward(6*time.Second - time.Millisecond)
	require.Equal(t, ":1", do("PTTL k"))
	require.Equal(t, ":2", do("EXISTS k h"))
	s.FastForward(time.Millisecond)
	require.Equal(t, ":0", do("EXISTS k h"))
}

func TestSetTime(t *testing.T) {
	s := resptest.NewServer(t)
	do := connect(t, s)
	s.SetTime(time.Unix(1000, 0))
	require.Equal(t, int64(1000), s.Now().Unix())
	do("SET k v EXAT 1060")
	require.Equal(t, ":60", do("TTL k"))
	s.SetTime(time.Unix(1060, 0))
	require.Equal(t, ":-2", do("TTL k"))
}

func TestInjectedErrors(t *testing.T) {
	s := resptest.NewServer(t)
	do := connect(t, s)
	s.SetError("LOADING try later")
	require.Equal(t, "-LOADING try later", do("INCR n"))
	s.SetError("")
	s.FailOnce("INCR", "ERR once")
	s.Fail("client id", "ERR id")
	s.Fail("CONFIG", "ERR config")
	require.Equal(t, "+PONG", do("PING"))
	require.Equal(t, "-ERR once", do("incr n"))
	require.Equal(t, ":1", do("INCR n"))
	require.Equal(t, "-ERR id", do("CLIENT ID"))
	require.Equal(t, "$-1", do("CLIENT GETNAME"))
	require.Equal(t, "-ERR config", do("CONFIG RESETSTAT"))

	s.CloseClientConnections()
	require.Equal(t, "EOF", do("PING"))
	require.Equal(t, ":2", connect(t, s)("INCR n"))
}

func TestTheServerEndsWithItsTest(t *testing.T) {
	var conn net.Conn
	t.Run("inner", func(t *testing.T) {
		var err error
		conn, err = net.Dial("tcp", resptest.NewServer(t).Addr())
		require.NoError(t, err)
	})
	defer conn.Close()
	fmt.Fprintln(conn, "PING")
	_, err := conn.Read(make([]byte, 1))
	require.Error(t, err)
}

package redistest

import (
	"bufio"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Program is a server's executable.
type Program string

// The programs. Valkey is looked for in $VALKEY_BIN, and then on PATH.
const (
	Redis  Program = "redis-server"
	Valkey Program = "valkey-server"
)

func (p Program) path(t testing.TB) string {
	name := string(p)
	if p == Valkey {
		name = filepath.Join(os.Getenv("VALKEY_BIN"), name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skip(p, "is not installed")
	}
	return path
}

// Listen is Start for a server that also has a port on loopback.
func (p Program) Listen(t testing.TB, args ...string) *Server {
	t.Helper()
	return p.ListenAt(t, FreePort(t), args...)
}

// ListenAt is Listen on a given port.
func (p Program) ListenAt(t testing.TB, port string, args ...string) *Server {
	t.Helper()
	s := p.start(t, append([]string{"--bind", "127.0.0.1", "--port", port}, args...))
	s.Addr = "127.0.0.1:" + port
	return s
}

// FreePort returns a port on loopback that was free a moment ago.
func FreePort(t testing.TB) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer l.Close()
	_, port, _ := net.SplitHostPort(l.Addr().String())
	return port
}

// Port returns the port of Addr.
func (s *Server) Port() string { return strings.TrimPrefix(s.Addr, "127.0.0.1:") }

// Over returns a Server that talks over a connection to any server, and closes it
// when the test ends.
func Over(t testing.TB, conn net.Conn) *Server {
	t.Cleanup(func() { _ = conn.Close() })
	return &Server{t: t, conn: conn, in: bufio.NewReader(conn)}
}

// Another returns a new connection to the same server.
func (s *Server) Another() *Server {
	conn, err := net.Dial("unix", s.Socket)
	require.NoError(s.t, err)
	other := Over(s.t, conn)
	other.Socket, other.Dir, other.Addr, other.Kill = s.Socket, s.Dir, s.Addr, s.Kill
	return other
}

// Info returns a field of INFO.
func (s *Server) Info(name string) string {
	_, rest, _ := strings.Cut(s.Do("INFO").Text, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

package resp_test

import (
	"bufio"
	"io"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/resp/resptest"
)

const patience = 20 * time.Second

// A peer is the other end of a connection. It sends inline commands.
type peer struct {
	net.Conn
	t  testing.TB
	in *bufio.Reader
}

func newPeer(t testing.TB, conn net.Conn, err error) *peer {
	t.Helper()
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(patience)))
	return &peer{conn, t, bufio.NewReader(conn)}
}

func inMemory(t testing.TB, s *resptest.Server) *peer {
	conn, err := s.Dial(t.Context(), "", "")
	return newPeer(t, conn, err)
}

func overTCP(t testing.TB, s *resptest.Server) *peer {
	conn, err := net.Dial("tcp", s.Addr())
	return newPeer(t, conn, err)
}

// wrapping hides the kind of its connections, as TLS does, and may disguise their peer.
type wrapping struct {
	net.Listener
	remote net.Addr
}

type wrapped struct {
	net.Conn
	remote net.Addr
}

func (l wrapping) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return wrapped{conn, l.remote}, err
}

func (c wrapped) RemoteAddr() net.Addr { return c.remote }

func from(t testing.TB, s *resptest.Server, ip string) *peer {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go s.Serve(wrapping{l, &net.TCPAddr{IP: net.ParseIP(ip), Port: 1}}) //nolint:errcheck // ends with the server
	conn, err := net.Dial("tcp", l.Addr().String())
	return newPeer(t, conn, err)
}

// eachTransport runs a test once for each way in which the server reads and writes.
func eachTransport(t *testing.T, opts resp.Options, test func(t *testing.T, s *resptest.Server, dial func() *peer)) {
	for name, dial := range map[string]func(testing.TB, *resptest.Server) *peer{
		"memory":  inMemory,
		"tcp":     overTCP,
		"wrapped": func(t testing.TB, s *resptest.Server) *peer { return from(t, s, "::1") },
	} {
		t.Run(name, func(t *testing.T) {
			s := resptest.NewServerWith(t, resptest.Options{Server: opts})
			test(t, s, func() *peer { return dial(t, s) })
		})
	}
}

func (p *peer) send(lines ...string) {
	p.t.Helper()
	_, err := io.WriteString(p, strings.Join(lines, "\r\n")+"\r\n")
	require.NoError(p.t, err)
}

// read returns one reply as a line, such as `*[a :1]`, or "closed".
func (p *peer) read() string {
	p.t.Helper()
	line, err := p.in.ReadString('\n')
	if err != nil {
		require.NotErrorIs(p.t, err, os.ErrDeadlineExceeded)
		return "closed"
	}
	line = strings.TrimSuffix(line, "\r\n")
	n, _ := strconv.Atoi(line[1:])
	switch kind := line[0]; {
	case n < 0:
	case kind == '$' || kind == '=':
		text := make([]byte, n+2)
		_, err := io.ReadFull(p.in, text)
		require.NoError(p.t, err)
		return string(text[:n])
	case kind == '%':
		n *= 2
		fallthrough
	case kind == '*' || kind == '~' || kind == '>':
		items := make([]string, n)
		for i := range items {
			items[i] = p.read()
		}
		return line[:1] + "[" + strings.Join(items, " ") + "]"
	}
	return line
}

func (p *peer) do(line string) string {
	p.t.Helper()
	p.send(line)
	return p.read()
}

func (p *peer) expect(line, want string) {
	p.t.Helper()
	require.Equal(p.t, want, p.do(line))
}

// awaitInfo waits for a line of INFO.
func (p *peer) awaitInfo(line string) {
	p.t.Helper()
	pattern := regexp.MustCompile("(?m)^" + line + "\r$")
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		info := p.do("INFO all")
		if pattern.MatchString(info) {
			return
		}
		require.Less(p.t, time.Since(start), patience/2, "no %s in %s", line, info)
	}
}

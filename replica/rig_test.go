package replica

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/test/redistest"
)

const patience = 30 * time.Second

// onEach runs a test against Redis and against Valkey.
func onEach(t *testing.T, test func(t *testing.T, program redistest.Program)) {
	t.Parallel()
	for _, program := range []redistest.Program{redistest.Redis, redistest.Valkey} {
		t.Run(string(program), func(t *testing.T) {
			t.Parallel()
			test(t, program)
		})
	}
}

// quick makes a server start a copy at once, and notice soon that it has ended.
var quick = []string{"--repl-diskless-sync-delay", "0", "--hz", "200"}

func startPrimary(t testing.TB, program redistest.Program, args ...string) *redistest.Server {
	return program.Listen(t, append(args, quick...)...)
}

func soon(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func tryOpen(t testing.TB, opts Options) (*Replica, error) {
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.DiscardHandler)
	}
	r, err := Open(soon(t), opts)
	if err == nil {
		t.Cleanup(func() { require.NoError(t, r.Close()) })
	}
	return r, err
}

func open(t testing.TB, opts Options) *Replica {
	r, err := tryOpen(t, opts)
	require.NoError(t, err)
	return r
}

func await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "waiting for %s", what)
	}
}

// write runs commands that must work.
func write(t testing.TB, server *redistest.Server, commands ...[]string) {
	t.Helper()
	for i, reply := range server.Pipeline(commands) {
		require.NotEqual(t, redistest.Error, reply.Kind, "%q: %s", commands[i], reply.Text)
	}
}

// script splits lines into commands.
func script(text string) (commands [][]string) {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == ';' }) {
		if words := strings.Fields(line); len(words) > 0 {
			commands = append(commands, words)
		}
	}
	return commands
}

// serve returns a connection that reads a replica through package resp.
func serve(t testing.TB, r *Replica) *redistest.Server {
	server, err := resp.NewServer(r.Store, resp.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	conn, err := server.Dial(t.Context(), "", "")
	require.NoError(t, err)
	return redistest.Over(t, conn)
}

// requireEqual compares every key with the primary's selected database.
func requireEqual(t testing.TB, primary *redistest.Server, r *Replica) {
	t.Helper()
	require.NoError(t, r.CatchUp(soon(t)))
	require.Equal(t, primary.Contents(r.opts.Prefixes...), serve(t, r).Contents())
}

func get(t testing.TB, r *Replica, key string) string {
	t.Helper()
	value, err := r.Get(key)
	require.NoError(t, err)
	return value
}

// A network stands between a replica and its server, and fails on request.
type network struct {
	down   atomic.Bool  // dials are refused
	frozen sync.RWMutex // while it is locked, nothing arrives
	budget atomic.Int64 // if positive, the connection that reads past so many bytes is cut

	mu    sync.Mutex
	conns []net.Conn
}

var errDown = errors.New("the network is down")

func (n *network) dial(ctx context.Context, kind, addr string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, kind, addr)
	if err != nil {
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.down.Load() {
		return nil, errors.Join(errDown, conn.Close())
	}
	n.conns = append(n.conns, conn)
	return faultyConn{conn, n}, nil
}

// cut closes every connection, and refuses new ones until mend.
func (n *network) cut() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.down.Store(true)
	for _, conn := range n.conns {
		_ = conn.Close()
	}
}

func (n *network) mend() { n.down.Store(false) }

type faultyConn struct {
	net.Conn
	network *network
}

func (c faultyConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.network.frozen.RLock()
	defer c.network.frozen.RUnlock()
	if left := c.network.budget.Load(); left > 0 && c.network.budget.Add(-int64(n)) <= 0 {
		_ = c.Close()
		return int(min(left, int64(n))), nil
	}
	return n, err
}

// beforeSending returns a dialer whose connections call a function before they send a word.
func beforeSending(word string, call func()) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, kind, addr string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, kind, addr)
		return watchedConn{conn, word, call}, err
	}
}

type watchedConn struct {
	net.Conn
	word string
	call func()
}

func (c watchedConn) Write(p []byte) (int, error) {
	if strings.Contains(string(p), c.word) {
		c.call()
	}
	return c.Conn.Write(p)
}

// Package redistest runs a private redis-server for tests to compare with.
package redistest

import (
	"bufio"
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const timeout = time.Minute

// Server is a running redis-server and one connection to it, for use by one
// goroutine at a time.
type Server struct {
	Socket string // path of its unix socket
	Dir    string // where it reads and writes its files
	Addr   string // its TCP address, if it came from Listen
	Kill   func() // ends the process at once

	t    testing.TB
	conn net.Conn
	in   *bufio.Reader
}

// Start runs the redis-server on PATH with these extra arguments until the
// test ends. It skips the test if there is none.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	return Redis.start(t, append([]string{"--port", "0"}, args...))
}

func (p Program) start(t testing.TB, args []string) *Server {
	t.Helper()
	program := p.path(t)
	// t.TempDir can be longer than a socket's path may be.
	dir, err := os.MkdirTemp("", "redis")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })

	s := &Server{Socket: filepath.Join(dir, "s"), Dir: dir, t: t}
	first := []string{"--save", "", "--enable-debug-command", "yes"}
	if slices.Contains(args, "--sentinel") { // which must have a file to write its state to
		first = []string{filepath.Join(dir, "sentinel.conf")}
		require.NoError(t, os.WriteFile(first[0], nil, 0o600))
	}
	cmd := exec.Command(program, slices.Concat(first, []string{"--unixsocket", s.Socket, "--dir", dir}, args)...)
	var log bytes.Buffer
	cmd.Stdout, cmd.Stderr = &log, &log
	require.NoError(t, cmd.Start())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	s.Kill = func() {
		_ = cmd.Process.Kill()
		<-exited
	}
	t.Cleanup(s.Kill)

	for deadline := time.After(timeout); !s.ready(); {
		select {
		case <-exited:
			t.Fatalf("redis-server exited:\n%s", &log)
		case <-deadline:
			t.Fatal("redis-server does not answer")
		case <-time.After(2 * time.Millisecond):
		}
	}
	return s
}

// ready connects, and reports whether the server has finished loading.
func (s *Server) ready() bool {
	if s.conn == nil {
		conn, err := net.Dial("unix", s.Socket)
		if err != nil {
			return false
		}
		s.t.Cleanup(func() { _ = conn.Close() })
		s.conn, s.in = conn, bufio.NewReader(conn)
	}
	replies, err := s.exchange([][]string{{"PING"}})
	return err == nil && !strings.HasPrefix(replies[0].Text, "LOADING ")
}

// Do runs one command. An error from Redis is a reply like any other; a broken
// connection fails the test.
func (s *Server) Do(args ...string) Reply {
	s.t.Helper()
	return s.Pipeline([][]string{args})[0]
}

// Pipeline runs many commands in one round trip.
func (s *Server) Pipeline(commands [][]string) []Reply {
	s.t.Helper()
	replies, err := s.exchange(commands)
	require.NoError(s.t, err)
	return replies
}

func (s *Server) exchange(commands [][]string) ([]Reply, error) {
	var request []byte
	for _, args := range commands {
		request = appendCommand(request, args)
	}
	_ = s.conn.SetDeadline(time.Now().Add(timeout))
	if _, err := s.conn.Write(request); err != nil {
		return nil, err
	}
	return readReplies(s.in, len(commands))
}

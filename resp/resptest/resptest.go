// Package resptest gives a test its own Redis stand-in, in the manner of
// net/http/httptest:
//
//	srv := resptest.NewServer(t)
//	rdb := redis.NewClient(&redis.Options{Dialer: srv.Dial}) // or Addr: srv.Addr()
//	srv.FastForward(time.Hour)
//
// The store's clock stands still unless the test moves it. Timeouts of blocking
// commands run on the real one.
package resptest

import (
	"errors"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/script"
)

// Options configure a Server.
type Options struct {
	// Store configures the store. If it has a Now, that is the clock, and
	// FastForward adds to it.
	Store inred.Options
	// Server configures the server. Its Intercept runs after injected errors.
	Server resp.Options
	// Scripts, if set, makes the engine for EVAL, in place of a default one.
	Scripts func(*inred.Store) resp.ScriptEngine
}

// A Server is a resp.Server that ends with its test. It is safe for concurrent use.
type Server struct {
	*resp.Server
	// Store is database 0, for the test to fill and to check.
	Store *inred.Store

	t     testing.TB
	base  func() time.Time
	ahead atomic.Int64 // nanoseconds after base

	mu     sync.Mutex
	addr   string
	faults map[string]fault // by command, or "" for any
}

type fault struct {
	reply string
	once  bool
}

// NewServer returns a server with an empty store.
func NewServer(t testing.TB) *Server {
	t.Helper()
	return NewServerWith(t, Options{})
}

// NewServerWith is NewServer with options.
func NewServerWith(t testing.TB, opts Options) *Server {
	t.Helper()
	s := &Server{t: t, base: opts.Store.Now, faults: map[string]fault{}}
	if s.base == nil {
		start := time.Now().Truncate(time.Millisecond)
		s.base = func() time.Time { return start }
	}
	opts.Store.Now = s.Now
	next := opts.Server.Intercept
	opts.Server.Intercept = func(command string) error {
		if err := s.injected(command); err != nil || next == nil {
			return err
		}
		return next(command)
	}
	if opts.Server.SaveFile == "" {
		opts.Server.SaveFile = filepath.Join(t.TempDir(), "dump.rdb")
	}
	var err error
	s.Store, err = inred.New(opts.Store)
	s.must(err)
	t.Cleanup(func() { s.must(s.Store.Close()) })
	if opts.Scripts != nil {
		opts.Server.Scripts = opts.Scripts(s.Store)
	} else if opts.Server.Scripts == nil {
		opts.Server.Scripts, err = script.New(s.Store, script.Options{})
		s.must(err)
	}
	s.Server, err = resp.NewServer(s.Store, opts.Server)
	s.must(err)
	t.Cleanup(func() { s.must(s.Close()) })
	return s
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("resptest: %v", err)
	}
}

// Addr returns a TCP address on loopback. The first call starts listening.
func (s *Server) Addr() string {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.addr == "" {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		s.must(err)
		s.t.Cleanup(func() { _ = l.Close() }) // Serve may not have begun
		s.addr = l.Addr().String()
		go s.Serve(l) //nolint:errcheck // ends with the server
	}
	return s.addr
}

// Now returns the store's time.
func (s *Server) Now() time.Time { return s.base().Add(time.Duration(s.ahead.Load())) }

// SetTime is FastForward to a time, which may lie in the past.
func (s *Server) SetTime(t time.Time) {
	s.t.Helper()
	s.move(func() time.Duration { return t.Sub(s.Now()) })
}

// FastForward moves the clock. Keys and fields with a TTL of d or less expire
// before it returns, and their events are published.
func (s *Server) FastForward(d time.Duration) {
	s.t.Helper()
	s.move(func() time.Duration { return d })
}

func (s *Server) move(by func() time.Duration) {
	s.t.Helper()
	set, _ := databases.Of(s.Store)
	session := databases.Session{Set: set}
	s.must(session.Together(keyspace.Inspect, func() error {
		if err := session.Each(func(int, *keyspace.Scope) error { return nil }); err != nil { // locks them all first
			return err
		}
		s.ahead.Add(int64(by()))
		// A key lives through the millisecond of its deadline, which on a clock that
		// stands still would be for ever.
		return session.Each(func(_ int, batch *keyspace.Scope) error {
			batch.CollectThrough(s.Now().UnixMilli())
			return nil
		})
	}))
}

// SetError makes every command fail with a reply such as "LOADING try later",
// until it is called with "".
func (s *Server) SetError(reply string) { s.Fail("", reply) }

// Fail is SetError for one command, such as "GET", "CONFIG" or "CONFIG SET".
func (s *Server) Fail(command, reply string) { s.inject(command, fault{reply: reply}) }

// FailOnce is Fail for the command's next call only.
func (s *Server) FailOnce(command, reply string) { s.inject(command, fault{reply: reply, once: true}) }

func (s *Server) inject(command string, f fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[strings.ReplaceAll(strings.ToLower(command), " ", "|")] = f
}

func (s *Server) injected(command string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	container, _, _ := strings.Cut(command, "|")
	for _, name := range [...]string{command, container, ""} {
		if f := s.faults[name]; f.reply != "" {
			if f.once {
				delete(s.faults, name)
			}
			return errors.New(f.reply)
		}
	}
	return nil
}

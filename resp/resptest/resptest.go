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
	"crypto/tls"
	"errors"
	"maps"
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
	"github.com/inred-go/inred/resp/ft"
	"github.com/inred-go/inred/script"
)

// Options configure a Server.
type Options struct {
	// Store configures the store. If it has a Now, that is the clock, and
	// FastForward adds to it.
	Store inred.Options
	// Server configures the server. Its Intercept runs after injected errors.
	// Cluster clients can always connect; CLUSTER SHARDS needs its Cluster option.
	Server resp.Options
	// Scripts, if set, makes the engine for EVAL, in place of a default one.
	Scripts func(*inred.Store) resp.ScriptEngine
	// TLS, if set, makes Addr speak TLS. Without a certificate it gets one for
	// loopback, which ClientTLS trusts.
	TLS *tls.Config
}

// A Server is a resp.Server for a test. It is safe for concurrent use.
type Server struct {
	*resp.Server
	// Store is database 0, for the test to fill and to check. DB returns the others.
	Store *inred.Store

	t       testing.TB // nil after Start
	running atomic.Pointer[resp.Server]
	tls     *tls.Config
	base    func() time.Time
	ahead   atomic.Int64 // nanoseconds after base

	mu       sync.Mutex
	opts     resp.Options
	addr     string
	listener net.Listener
	faults   map[string]fault // by command, or "" for any
}

type fault struct {
	reply string
	once  bool
}

// NewServer returns a server with an empty store, which ends with the test.
func NewServer(t testing.TB) *Server {
	t.Helper()
	return NewServerWith(t, Options{})
}

// NewServerWith is NewServer with options.
func NewServerWith(t testing.TB, opts Options) *Server {
	t.Helper()
	if opts.Server.SaveFile == "" {
		opts.Server.SaveFile = filepath.Join(t.TempDir(), "dump.rdb")
	}
	s, err := Start(opts)
	if err != nil {
		t.Fatalf("resptest: %v", err)
	}
	s.t = t
	t.Cleanup(func() { s.must(errors.Join(s.Close(), s.Store.Close())) })
	return s
}

// Start is NewServerWith for TestMain, examples and other code that has no
// testing.TB. The caller must Close the server, and then its Store, which outlives it
// for Restart. A method that would fail the test panics.
func Start(opts Options) (_ *Server, err error) {
	s := &Server{base: opts.Store.Now, opts: opts.Server, faults: map[string]fault{}}
	if s.base == nil {
		start := time.Now().Truncate(time.Millisecond)
		s.base = func() time.Time { return start }
	}
	opts.Store.Now = s.Now
	s.opts.Users = maps.Collect(maps.All(opts.Server.Users))
	s.opts.Cluster = true
	s.opts.Intercept = func(command string) error {
		// rueidis asks this of every server. If it is answered, rueidis takes the
		// server for a cluster, and panics at a command whose keys span slots.
		if command == "cluster|shards" && !opts.Server.Cluster {
			return errors.New("ERR This instance has cluster support disabled")
		}
		if err := s.injected(command); err != nil || opts.Server.Intercept == nil {
			return err
		}
		return opts.Server.Intercept(command)
	}
	if s.tls, err = withCertificate(opts.TLS); err != nil {
		return nil, err
	}
	if s.Store, err = inred.New(opts.Store); err != nil {
		return nil, err
	}
	if opts.Scripts != nil {
		s.opts.Scripts = opts.Scripts(s.Store)
	} else if s.opts.Scripts == nil {
		s.opts.Scripts, _ = script.New(s.Store, script.Options{}) // sound options
	}
	if s.opts.Search == nil {
		s.opts.Search = ft.New()
	}
	if err := s.start(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Server) must(err error) {
	switch {
	case err == nil:
	case s.t == nil:
		panic("resptest: " + err.Error())
	default:
		s.t.Helper()
		s.t.Fatalf("resptest: %v", err)
	}
}

// Now returns the store's time.
func (s *Server) Now() time.Time { return s.base().Add(time.Duration(s.ahead.Load())) }

// SetTime is FastForward to a time, which may lie in the past.
func (s *Server) SetTime(t time.Time) {
	s.move(func() time.Duration { return t.Sub(s.Now()) })
}

// FastForward moves the clock. Keys and fields with a TTL of d or less expire
// before it returns, and their events are published.
func (s *Server) FastForward(d time.Duration) {
	s.move(func() time.Duration { return d })
}

func (s *Server) move(by func() time.Duration) {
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

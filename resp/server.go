package resp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/pubsub"
	"github.com/inred-go/inred/internal/format/wire"
	"github.com/inred-go/inred/resp/internal/pipe"
)

// ErrServerClosed is what Serve and Dial return after Close.
var ErrServerClosed = errors.New("resp: server is closed")

// Options configure a Server. A zero field means the default, given in brackets.
type Options struct {
	// Password must be sent with AUTH or HELLO, for the user "default". Setting
	// it also admits peers from other machines.
	Password string
	// Users are more names, with their passwords. They may run every command. If
	// there are any, "default" is disabled unless it has a Password.
	Users map[string]string
	// MaxClients bounds the number of connections [10,000].
	MaxClients int
	// MaxRequest bounds, in bytes, a request, a transaction, and the input that
	// piles up behind a command that waits [1 GiB].
	MaxRequest int
	// MaxBacklog bounds the bytes that a peer has yet to read [32 MiB]. Past it,
	// the peer's commands wait, and a subscriber is cut off with an error.
	MaxBacklog int

	// Scripts adds EVAL and its kin. Package script has an engine.
	Scripts ScriptEngine
	// Search adds FT.SEARCH and its kin. Set it to ft.New().
	Search SearchEngine
	// Cluster makes the server answer as a cluster in which it has every slot.
	Cluster bool
	// SaveFile is where SAVE and BGSAVE write. Without it they are refused.
	SaveFile string
	// Debug allows the DEBUG command, which can stall the store.
	Debug bool
	// Intercept, if set, sees the name of each command that a peer may run, such
	// as "get" or "config|set". If it returns an error the command is refused,
	// and the error's text, which should start with a code like ERR, is the reply.
	// It sees a script's commands too. The script holds the store meanwhile, so
	// a call on that may return inred.ErrDeadlock, and a write always does.
	Intercept func(command string) error
}

// A ScriptEngine runs scripts for a Server. Only this module implements it; it
// is an interface so that a program without scripts links no interpreter.
type ScriptEngine interface {
	Commands() command.Family
}

// A SearchEngine serves indexes for a Server. Only package ft implements it; it
// is an interface so that a program without indexes does not link package search.
type SearchEngine interface {
	SearchCommands() command.Family
}

// A Server serves a Store as database 0, and fifteen more that are made on first
// use. It is safe for concurrent use.
type Server struct {
	store   *inred.Store
	set     *databases.Set
	hub     *pubsub.Hub
	table   *command.Table
	opts    Options
	started time.Time
	id      string // of this run, in 40 hex digits

	users                           users
	maxClients, maxRequest, maxBulk atomic.Int64
	denials                         denialLog
	notifier                        notifier
	stats                           stats
	slow                            slowLog
	ranking                         atomic.Pointer[ranking] // of HOTKEYS
	monitors                        monitors
	pauser                          pauser
	saves, rewrites                 job
	flusher                         atomic.Uintptr // the goroutine of a command that invalidates every key

	mu        sync.Mutex
	clients   map[int64]*client
	listeners map[*net.Listener]struct{}
	lastID    int64
	departed  struct{ in, out int64 } // bytes of the clients that are gone
	running   sync.WaitGroup
	life      context.Context // ends at Close
	end       context.CancelFunc
}

// NewServer returns a server for a store. It has no connections yet, and no goroutine.
func NewServer(store *inred.Store, opts Options) (*Server, error) {
	if opts.MaxClients < 0 || opts.MaxRequest < 0 || opts.MaxBacklog < 0 {
		return nil, fmt.Errorf("%w: MaxClients, MaxRequest and MaxBacklog must not be negative", inred.ErrInvalid)
	}
	set, db := databases.Of(store)
	if db != 0 {
		return nil, fmt.Errorf("%w: the store is database %d of another", inred.ErrInvalid, db)
	}
	opts.MaxBacklog = cmp.Or(opts.MaxBacklog, 32<<20)
	s := &Server{
		store: store, set: set, hub: &bridge.Scope(store).Keyspace().Hub, table: plainTable(), opts: opts, started: time.Now(),
		clients: map[int64]*client{}, listeners: map[*net.Listener]struct{}{},
	}
	var optional []command.Family
	if opts.Scripts != nil {
		optional = append(optional, opts.Scripts.Commands())
	}
	if opts.Search != nil {
		optional = append(optional, opts.Search.SearchCommands())
	}
	if optional != nil {
		s.table = command.NewTable(append(families(), optional...)...)
	}
	s.life, s.end = context.WithCancel(context.Background())
	s.slow.init()
	s.saves.last.Store(store.Now().Unix())
	if err := s.initUsers(); err != nil {
		return nil, err
	}
	s.maxClients.Store(int64(cmp.Or(opts.MaxClients, 10_000)))
	s.maxRequest.Store(int64(cmp.Or(opts.MaxRequest, wire.DefaultMaxRequest)))
	s.maxBulk.Store(wire.DefaultMaxBulk)
	s.stats.commands, s.id = s.table.All(), randomID()
	return s, nil
}

// DB returns a database by its number, from 0 to 15. All of them share the bound,
// the settings, the channels and the log of the server's Store, and close with it.
func (s *Server) DB(n int) (*inred.Store, error) { return s.set.Store(n) }

func randomID() string {
	return fmt.Sprintf("%016x%016x%08x", rand.Uint64(), rand.Uint64(), rand.Uint32())
}

var plainTable = sync.OnceValue(func() *command.Table { return command.NewTable(families()...) })

func families() []command.Family {
	return []command.Family{
		{Name: "connection", Specs: slices.Concat(sessionSpecs, clientSpecs)},
		{Name: "transactions", Specs: transactionSpecs},
		{Name: "pubsub", Specs: subscriptionSpecs},
		{Name: "server", Specs: slices.Concat(infoSpecs, catalogSpecs, debugSpecs, slowSpecs, latencySpecs, hotKeySpecs, aclSpecs, saveSpecs, wholesaleSpecs())},
		{Name: "cluster", Specs: clusterSpecs},
		{Name: "scripting", Specs: functionSpecs},
	}
}

// Serve accepts connections until the listener fails or the server is closed.
// It closes the listener, and always returns an error.
func (s *Server) Serve(l net.Listener) error {
	defer l.Close()
	s.mu.Lock()
	s.listeners[&l] = struct{}{}
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.listeners, &l)
	}()
	for !s.isClosed() {
		conn, err := l.Accept()
		var passing interface{ Temporary() bool }
		switch {
		case err == nil:
			s.admit(conn)
		case errors.As(err, &passing) && passing.Temporary(): // such as too many open files
			time.Sleep(20 * time.Millisecond)
		case !s.isClosed():
			return err
		}
	}
	return ErrServerClosed
}

// Dial returns a connection to the server that stays in memory. It ignores the
// network and the address, which are there to fit a client's option.
func (s *Server) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	near, far := pipe.New()
	if !s.admit(far) {
		return nil, ErrServerClosed
	}
	return near, nil
}

const (
	errCrowded   command.Error = "ERR max number of clients reached"
	errProtected command.Error = "DENIED This server has no password, so it serves only loopback and unix-socket peers."
)

// admit serves or refuses a connection. It returns false if the server is closed.
func (s *Server) admit(conn net.Conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.isClosed():
		_ = conn.Close()
		return false
	case s.users.standard.rules.Load().open() && !isLocal(conn.RemoteAddr()):
		s.refuse(conn, errProtected)
	case int64(len(s.clients)) >= s.maxClients.Load():
		s.refuse(conn, errCrowded)
	default:
		s.lastID++
		c := newClient(s, s.lastID, conn)
		s.clients[c.id] = c
		s.stats.connections.Add(1)
		s.running.Go(c.serve)
	}
	return true
}

func (s *Server) refuse(conn net.Conn, why error) {
	s.stats.refused.Add(1)
	s.running.Go(func() {
		var w command.Writer
		w.Error(why)
		// The peer is turned away whether or not it hears why.
		_ = conn.SetDeadline(time.Now().Add(linger))
		_, _ = conn.Write(w.Buf)
		_ = conn.Close()
	})
}

func isLocal(addr net.Addr) bool {
	if addr == nil {
		return false
	}
	switch addr.Network() {
	case "unix", "memory", "pipe":
		return true
	}
	peer, err := netip.ParseAddrPort(addr.String())
	return err == nil && peer.Addr().IsLoopback()
}

func (s *Server) isClosed() bool { return s.life.Err() != nil }

// connected returns the clients, oldest first.
func (s *Server) connected() []*client {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.clients), func(a, b *client) int { return cmp.Compare(a.id, b.id) })
}

func (s *Server) forget(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.clients[c.id] != nil {
		s.departed.in += c.sight().received
		s.departed.out += c.out.total()
		delete(s.clients, c.id)
	}
}

// CloseClientConnections drops every connection. The server goes on accepting.
func (s *Server) CloseClientConnections() {
	for _, c := range s.connected() {
		c.kill()
	}
}

// Close closes the listeners and the connections, and waits for the commands
// that are running. It leaves the store open.
func (s *Server) Close() (err error) {
	s.mu.Lock()
	if !s.isClosed() {
		s.end()
		for l := range s.listeners {
			if closeErr := (*l).Close(); !errors.Is(closeErr, net.ErrClosed) {
				err = errors.Join(err, closeErr)
			}
		}
	}
	s.mu.Unlock()
	s.CloseClientConnections()
	s.running.Wait()
	s.notify(&databases.Session{Set: s.set}, 0)
	return err
}

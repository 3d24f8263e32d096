package resp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/pubsub"
	"github.com/inred-go/inred/internal/wire"
)

const (
	// flushSize is how many bytes of replies are sent though more requests wait.
	flushSize = 32 << 10
	// linger is how long a peer that is being dropped has to read why.
	linger = time.Second
)

var longAgo = time.Unix(1, 0)

// A client is one connection. Other goroutines use only out, the atomics, and
// what mu guards.
type client struct {
	call   command.Call
	server *Server
	id     int64
	conn   net.Conn
	born   time.Time
	parser wire.Parser
	ahead  bytes.Buffer // input that arrived while a command waited
	out    outbox

	profile
	counters []counter
	start    int // of the running command's reply in call.Buf
	sent     int // bytes of call.Buf that went out when the command blocked
	authed   bool
	quitting bool
	replies  replyMode
	hears    bool // messages may arrive from other goroutines
	pushed   bool // the running command answered with messages

	tx          transaction
	subscriber  *pubsub.Subscriber
	tracker     tracker
	stopReading func() // set while a command is blocked

	ending      atomic.Bool
	hearsEvents atomic.Bool

	mu      sync.Mutex
	shown   profile
	active  time.Time
	unblock context.CancelCauseFunc
	verdict error // why the peer is being cut off
}

// A profile is what CLIENT LIST tells of a client, as of its last flush.
type profile struct {
	name, libName, libVersion string
	last                      *command.Command
	subscriptions             [3]int // by pubsub.Kind
	queued, watched           int
	commands                  int64
	multi, resp3, tracking    bool
}

func (p *profile) subscribed() bool { return p.subscriptions != [3]int{} }

func newClient(s *Server, id int64, conn net.Conn) *client {
	c := &client{server: s, id: id, conn: conn, born: time.Now(), counters: s.stats.stripe(id)}
	c.active, c.authed = c.born, *s.password.Load() == ""
	c.out.init(conn, s.opts.MaxBacklog)
	c.call = command.Call{
		Tx: (*inred.Tx)(s.store), Table: s.table, Client: c,
		OnBlock: c.block, Settings: c.settings(), OnResetStat: s.stats.reset,
	}
	return c
}

// handler adapts a method that needs the connection. The Call is not the
// client's own when a script makes it.
func handler(run func(*client, *command.Call) error) func(*command.Call) error {
	return func(call *command.Call) error { return run(call.Client.(*client), call) }
}

func (c *client) serve() {
	defer c.finish()
	for c.work() && c.parser.Fill(c) == nil {
	}
}

// work answers the requests that have arrived, and reports whether to go on.
func (c *client) work() bool {
	for !c.quitting && !c.ending.Load() {
		c.parser.Untrusted = !c.authed
		c.parser.MaxBulk, c.parser.MaxRequest = int(c.server.maxBulk.Load()), int(c.server.maxRequest.Load())
		args, err := c.parser.Next()
		if err != nil {
			c.call.Error(err)
			break
		}
		if args == nil {
			c.flush()
			return true
		}
		if c.dispatch(args); len(c.call.Buf) >= flushSize {
			c.flush()
		}
	}
	return false
}

// Read is the parser's input.
func (c *client) Read(b []byte) (int, error) {
	switch {
	case c.ending.Load():
		return 0, net.ErrClosed
	case c.ahead.Len() == 0:
		return c.conn.Read(b)
	}
	n, err := c.ahead.Read(b)
	if c.ahead.Len() == 0 {
		c.ahead = bytes.Buffer{}
	}
	return n, err
}

func (c *client) flush() {
	c.show()
	full := c.out.send(c.call.Buf[c.sent:])
	c.call.Buf, c.sent = reuse(c.call.Buf), 0
	if full {
		// The peer may not read until it has written all of its pipeline.
		stop := c.readAhead(func() {})
		c.out.await(c.out.limit / 2)
		stop()
	}
}

func (c *client) show() {
	c.resp3 = c.call.RESP3
	active := c.born.Add(time.Since(c.born)) // reads one clock, where time.Now reads two
	c.mu.Lock()
	c.shown, c.active = c.profile, active
	c.mu.Unlock()
}

// readAhead collects input on another goroutine until stop is called. It calls
// ended if the input ends first.
func (c *client) readAhead(ended func()) (stop func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		room := &io.LimitedReader{R: c.conn, N: c.server.maxRequest.Load() - int64(c.ahead.Len())}
		switch _, err := c.ahead.ReadFrom(room); {
		case room.N <= 0:
			c.cutOff(errPiledUp)
		case !errors.Is(err, os.ErrDeadlineExceeded):
			ended()
		}
	}()
	return func() {
		_ = c.conn.SetReadDeadline(longAgo) // fails only if closed, which ends the read too
		<-done
		_ = c.conn.SetReadDeadline(time.Time{})
	}
}

const errPiledUp command.Error = "ERR too much input is waiting (client-query-buffer-limit)"

// block runs when a command is about to wait.
func (c *client) block() {
	ctx, cancel := context.WithCancelCause(context.Background())
	c.call.Context = ctx
	c.show()
	c.mu.Lock()
	c.unblock = cancel
	c.mu.Unlock()
	if c.ending.Load() {
		cancel(errGone)
	}
	c.out.send(c.call.Buf[c.sent:c.start])
	c.sent = c.start
	c.stopReading = c.readAhead(func() { c.cutOff(nil) })
}

// resume undoes block.
func (c *client) resume() {
	c.mu.Lock()
	c.unblock = nil
	c.mu.Unlock()
	c.stopReading()
	c.stopReading, c.call.Context = nil, nil
}

const errGone command.Error = "UNBLOCKED the connection is closing"

// wake ends the client's blocking command, and reports whether there was one.
func (c *client) wake(cause error) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unblock == nil {
		return false
	}
	c.unblock(cause)
	c.unblock = nil
	return true
}

// cutOff ends the connection from any goroutine, without waiting. The peer has
// a moment to read its backlog and then the reason, if there is one.
func (c *client) cutOff(why error) {
	c.mu.Lock()
	first := !c.ending.Swap(true)
	if first {
		c.verdict = why
	}
	c.mu.Unlock()
	if first {
		c.wake(errGone)
		// These fail only if the connection is closed already.
		_ = c.conn.SetReadDeadline(longAgo)
		_ = c.conn.SetWriteDeadline(time.Now().Add(linger))
	}
}

// kill ends the connection at once.
func (c *client) kill() {
	c.server.forget(c)
	c.cutOff(nil)
	_ = c.conn.Close() // the peer is being dropped
}

func (c *client) finish() {
	defer c.kill()
	if v := recover(); v != nil {
		slog.Error("resp: a command panicked", "panic", v, "stack", string(debug.Stack()))
		c.call.Buf = c.call.Buf[:c.sent]
	}
	c.leave()
	c.mu.Lock()
	verdict := c.verdict
	c.mu.Unlock()
	if verdict != nil {
		c.call.Error(verdict)
	}
	c.out.send(c.call.Buf[c.sent:])
	if c.out.size() > 0 {
		stop := c.readAhead(func() {})
		c.out.await(0)
		stop()
	}
}

// leave gives up what the client holds in the store.
func (c *client) leave() {
	c.discard()
	c.untrack()
	if c.subscriber != nil {
		c.server.hub.Remove(c.subscriber)
		c.subscriber, c.subscriptions = nil, [3]int{}
		c.hearsEvents.Store(false)
	}
	c.call.Buf = c.out.hold(c.call.Buf, c.call.RESP3)
}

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
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/pubsub"
	"github.com/inred-go/inred/internal/format/wire"
	"github.com/inred-go/inred/resp/internal/pipe"
)

const (
	// flushSize is how many bytes of replies are sent though more requests wait.
	flushSize = 32 << 10
	// strangerBytes bounds the backlog and the waiting input before a peer logs in.
	strangerBytes = 64 << 10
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
	socket *socket // nil unless conn is a bare socket
	born   time.Time
	parser wire.Parser
	ahead  bytes.Buffer // input that arrived while a command waited
	out    outbox

	profile
	counters                    []counter
	start                       int     // of the running command's reply in call.Buf
	sent                        int     // bytes of call.Buf that went out when the command blocked
	lap                         uint64  // by the stopwatch, when the last command ended
	tick                        float64 // the stopwatch's, as of a recent command
	counted                     uint    // calls, with those of scripts
	readsEndMark, wantsSnapshot bool    // by REPLCONF
	local                       bool
	authed                      bool
	quitting                    bool
	full                        bool // the backlog is past its limit
	replies                     replyMode
	hears                       bool // messages may arrive from other goroutines
	pushed                      bool // the running command answered with messages

	session     databases.Session
	debt        debt
	tx          transaction
	subscriber  *pubsub.Subscriber
	tracker     tracker
	stopReading func() // set while a command is blocked

	ending atomic.Bool

	mu      sync.Mutex
	shown   profile
	active  time.Time
	unblock context.CancelCauseFunc
	awaited []string // the keys that a blocked command waits on
	target  []string // the key that it will then write, if any
	verdict error    // why the peer is being cut off
}

// A profile is what CLIENT LIST tells of a client, as of its last flush.
type profile struct {
	user                                *user
	name, libName, libVersion           string
	last                                *command.Command
	subscriptions                       [3]int // by pubsub.Kind
	db, queued, watched                 int
	commands, received                  int64
	unread                              int // of the input
	inputBytes, replyBytes, queuedBytes int // that its buffers take
	multi, resp3, tracking, monitoring  bool
	sitting                             bool // out a pause
}

func (p *profile) subscribed() bool { return p.subscriptions != [3]int{} }

func newClient(s *Server, id int64, conn net.Conn) *client {
	c := &client{server: s, id: id, conn: conn, born: time.Now(), counters: s.stats.stripe(id)}
	c.active, c.local = c.born, isLocal(conn.RemoteAddr())
	c.user, c.authed = s.users.standard, c.needsNoPassword()
	c.shown.user = c.user
	c.out.init(conn, s.opts.MaxBacklog)
	if p, ok := conn.(*pipe.Conn); ok {
		c.out.try = p.TryWrite
	} else if c.socket = newSocket(conn); c.socket != nil {
		c.out.try = c.socket.tryWrite
	}
	c.session = databases.Session{Set: s.set, Receipt: &c.debt.latest}
	c.call = command.Call{
		Tx: new(inred.Tx), Session: &c.session, Table: s.table, Client: c,
		RunNested: c.runNested, Forbids: c.forbids, OnBlock: c.block, Settings: c.settings(), OnResetStat: s.resetStats,
	}
	_ = c.call.Select(0) // which exists
	return c
}

// handler adapts a method that needs the connection. The Call is not the
// client's own when a script makes it.
func handler(run func(*client, *command.Call) error) func(*command.Call) error {
	return func(call *command.Call) error { return run(call.Client.(*client), call) }
}

func (c *client) serve() {
	defer c.finish()
	for c.work(true) && c.receive() == nil {
	}
}

// receive waits for more input. On a socket it also answers what needs no wait.
func (c *client) receive() error {
	if c.socket == nil || c.ahead.Len() > 0 {
		return c.parser.Fill(c)
	}
	return c.socket.pump(&c.parser, func() bool { return c.work(false) })
}

// work answers the requests that have arrived, and reports whether it got
// through them all. Waiting takes readAhead, so it may have to stop short of that.
func (c *client) work(mayWait bool) bool {
	c.lap = c.server.slow.watch.now()
	for !c.quitting && !c.ending.Load() {
		switch {
		case c.full && !mayWait:
			return false
		case c.full:
			c.awaitBacklog(c.out.limit / 2)
			c.full, c.lap = false, c.server.slow.watch.now()
		case c.call.Args != nil || c.next():
			cmd, err := c.server.table.Resolve(c.call.Args)
			paused := err == nil && c.paused(cmd)
			if !mayWait && err == nil && (paused || cmd.Flags&(command.Blocking|command.Waits) != 0) {
				return false
			}
			if paused {
				c.sitOut(cmd)
				continue
			}
			if c.dispatch(cmd, err); len(c.call.Buf) >= flushSize {
				c.flush()
				c.lap = c.server.slow.watch.now()
			}
		case !c.quitting:
			if c.flush(); !c.full {
				return true
			}
		}
	}
	return false
}

// next parses a request into call.Args, if a whole one has arrived.
func (c *client) next() bool {
	c.parser.Untrusted = c.stranger()
	c.parser.MaxBulk, c.parser.MaxRequest = int(c.server.maxBulk.Load()), int(c.server.maxRequest.Load())
	var err error
	if c.call.Args, err = c.parser.Next(); err != nil {
		c.server.stats.failed(err)
		c.call.Error(err)
		c.quitting = true
	}
	return c.call.Args != nil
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
	c.settle()
	c.show()
	c.full = c.out.send(c.call.Buf[c.sent:])
	c.call.Buf, c.sent = reuse(c.call.Buf), 0
	if c.stranger() && c.out.size() > strangerBytes {
		c.cutOff(nil)
	}
}

// stranger reports whether the peer has yet to give the password.
func (c *client) stranger() bool { return !c.authed && !c.needsNoPassword() }

func (c *client) needsNoPassword() bool {
	return c.local && c.server.users.standard.rules.Load().open()
}

// awaitBacklog waits for the peer to leave at most n bytes unread. It may not
// read at all until it has written its whole pipeline.
func (c *client) awaitBacklog(n int) {
	if c.out.size() > n {
		stop := c.readAhead(func() {})
		defer stop()
		c.out.await(n)
	}
}

func (c *client) show() {
	c.resp3, c.db = c.call.RESP3, c.call.DB
	c.unread = int(c.parser.Pending())
	c.received, c.inputBytes, c.replyBytes, c.queuedBytes = c.parser.Offset()+int64(c.unread), c.parser.Size(), cap(c.call.Buf), int(c.tx.size)
	active := c.born.Add(time.Since(c.born)) // reads one clock, where time.Now reads two
	c.mu.Lock()
	c.shown, c.active = c.profile, active
	c.mu.Unlock()
}

// readAhead collects input on another goroutine until stop is called. It calls
// ended if the input ends first.
func (c *client) readAhead(ended func()) (stop func()) {
	done := make(chan struct{})
	limit := c.server.maxRequest.Load()
	if c.stranger() {
		limit = strangerBytes
	}
	go func() {
		defer close(done)
		room := &io.LimitedReader{R: c.conn, N: limit - int64(c.ahead.Len())}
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
	c.out.send(c.call.Buf[c.sent:c.start])
	c.sent = c.start
	keys := c.last.Keys(c.call.Args)
	for i := range keys {
		keys[i] = strings.Clone(keys[i])
	}
	c.mu.Lock()
	c.unblock, c.awaited = cancel, keys
	if c.last.Name == "blmove" || c.last.Name == "brpoplpush" {
		c.awaited, c.target = keys[:1], keys[1:]
	}
	c.mu.Unlock()
	if c.ending.Load() {
		cancel(errGone)
	}
	c.stopReading = c.readAhead(func() { c.cutOff(nil) })
}

// resume undoes block.
func (c *client) resume() {
	c.mu.Lock()
	c.unblock, c.awaited, c.target = nil, nil, nil
	c.mu.Unlock()
	c.stopReading()
	c.stopReading, c.call.Context, c.lap = nil, nil, c.server.slow.watch.now()
}

// errGone ends a wait, and is never sent.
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
	if c.socket != nil {
		c.socket.hangUp()
	} else {
		_ = c.conn.Close() // the peer is being dropped
	}
}

func (c *client) finish() {
	defer c.conn.Close()
	defer c.server.forget(c)
	c.settle()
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
	c.awaitBacklog(0)
}

// leave gives up what the client holds in the store.
func (c *client) leave() {
	c.discard()
	c.untrack()
	if c.monitoring {
		c.server.monitors.set(c, false)
	}
	if c.subscriber != nil {
		c.server.hub.Remove(c.subscriber)
		c.subscriber, c.subscriptions = nil, [3]int{}
	}
	c.call.Buf = c.out.hold(c.call.Buf, c.call.RESP3)
}

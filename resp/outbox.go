package resp

import (
	"math"
	"net"
	"slices"
	"sync"

	"github.com/inred-go/inred/internal/command"
)

// keptBuffer is the largest buffer that is used again. Longer output changes
// hands without a copy.
const keptBuffer = 128 << 10

// An outbox sends bytes without ever making the sender wait for the peer.
type outbox struct {
	conn  net.Conn
	try   func([]byte) int // writes what fits at once; nil if conn cannot
	limit int

	mu      sync.Mutex
	shrunk  sync.Cond
	queue   net.Buffers
	backlog int   // queued or being written; if positive, drain is running
	sent    int64 // bytes that the connection has taken
	failed  bool  // a write has failed
	// Messages wait in held while replies that must precede them are being made.
	holding bool
	held    command.Writer
}

func (o *outbox) init(conn net.Conn, limit int) {
	o.conn, o.limit, o.shrunk.L, o.held.Limit = conn, limit, &o.mu, math.MaxInt
}

func reuse(b []byte) []byte {
	if cap(b) > keptBuffer {
		return nil
	}
	return b[:0]
}

// send sends replies, and then the messages that were held for them. It reports
// whether the backlog is past its limit.
func (o *outbox) send(replies []byte) (full bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.backlog == 0 && o.try != nil && len(replies) > 0 && !o.failed {
		n := o.try(replies)
		replies, o.sent = replies[n:], o.sent+int64(n)
	}
	o.enqueue(replies)
	if o.holding {
		o.release()
	}
	return o.backlog > o.limit
}

func (o *outbox) release() {
	o.enqueue(o.held.Buf)
	o.holding = false
	o.clearHeld()
}

// clearHeld keeps only a small buffer, since a subscriber may now be idle for long.
func (o *outbox) clearHeld() {
	const kept = 1 << 10
	o.held.Buf = o.held.Buf[:0]
	if cap(o.held.Buf) > kept {
		o.held.Buf = nil
	}
}

// hold keeps messages back until the next send, and returns b with those that
// were held so far.
func (o *outbox) hold(b []byte, resp3 bool) []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	b = append(b, o.held.Buf...)
	o.holding, o.held.RESP3 = true, resp3
	o.clearHeld()
	return b
}

// pause keeps messages back until the next send, and reports false if they are already.
func (o *outbox) pause() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	was := o.holding
	o.holding = true
	return !was
}

// push sends a message from any goroutine, or reports that there is no room.
func (o *outbox) push(write func(*command.Writer)) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.backlog+len(o.held.Buf) > o.limit {
		return false
	}
	if write(&o.held); !o.holding {
		o.release()
	}
	return true
}

func (o *outbox) enqueue(b []byte) {
	if len(b) == 0 || o.failed {
		return
	}
	switch last := len(o.queue) - 1; {
	case len(b) > keptBuffer:
		o.queue = append(o.queue, slices.Clip(b))
	case last >= 0 && len(o.queue[last]) < keptBuffer:
		o.queue[last] = append(o.queue[last], b...)
	default:
		o.queue = append(o.queue, slices.Clone(b))
	}
	if o.backlog == 0 {
		go o.drain()
	}
	o.backlog += len(b)
}

func (o *outbox) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.backlog > 0 {
		b := o.queue[0]
		o.queue[0], o.queue = nil, o.queue[1:]
		o.mu.Unlock()
		n, err := o.conn.Write(b)
		o.mu.Lock()
		o.sent += int64(n)
		if o.backlog -= len(b); err != nil {
			o.failed, o.queue, o.backlog = true, nil, 0
		}
		o.shrunk.Broadcast()
	}
}

// await waits until the backlog is at most n bytes.
func (o *outbox) await(n int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.backlog > n {
		o.shrunk.Wait()
	}
}

func (o *outbox) broken() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.failed
}

func (o *outbox) total() int64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.sent
}

func (o *outbox) size() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.backlog
}

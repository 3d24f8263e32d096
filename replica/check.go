package replica

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// A check asks the primary for its offset, and waits for the Store to reach it.
// That is how a replica knows its lag, even while no writes come.
type check struct {
	began  time.Time
	offset int64
	err    error
	done   chan struct{}
}

func newCheck() *check { return &check{done: make(chan struct{})} }

// requestCheck returns a check that has yet to begin. It is called with mu held.
func (l *link) requestCheck() *check {
	if l.requested == nil {
		l.requested = newCheck()
		signal(l.checkNow)
	}
	return l.requested
}

// monitor runs checks, at intervals and on request, until one shows that the link must end.
func (l *link) monitor() error {
	r, server := l.replica, client{endpoint: l.server}
	interval := r.opts.checkInterval()
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	var c *check // kept through a failure, so that its callers go on waiting
	for {
		r.mu.Lock()
		wanted := c != nil || l.requested != nil
		if c == nil {
			c, l.requested = cmp.Or(l.requested, newCheck()), nil
		}
		r.mu.Unlock()
		if wanted && l.isSuperseded(interval) { // the caller may have written to a new primary already
			return errMoved
		}
		err := l.begin(c, &server)
		if errors.Is(err, errMoved) || errors.Is(err, errShuttingDown) || err != nil && !r.isOpen() && !isTemporary(err) {
			return err
		}
		requests := l.checkNow
		if err == nil {
			c = nil
		} else {
			requests, err = nil, fmt.Errorf("asking %s for its offset: %w", l.addr, err)
		}
		r.update(func(s *Status) { s.Err = err })
		select {
		case <-requests:
		case <-ticker.C:
		case <-l.ctx.Done():
			return l.ctx.Err()
		}
	}
}

// begin asks for a check's offset, and leaves it to be ended by whoever reaches that.
func (l *link) begin(c *check, server *client) error {
	r, questions := l.replica, [][]string{{"INFO", "replication"}}
	// A server that shuts down asks for acknowledgements, and then waits for each replica
	// that seems to be behind. One that never gives its offset has to leave.
	if l.ackWanted.Swap(false) {
		questions = append(questions, []string{"INFO", "server"})
	}
	c.began = time.Now()
	replies, err := server.pipeline(l.ctx, questions...)
	if err != nil {
		return err
	}
	about := info(replies.item(0).text)
	c.offset, err = about.offset(l.id)
	switch {
	case err != nil:
		return err
	case info(replies.item(1).text).isShuttingDown():
		return errShuttingDown
	case about.isPrimary():
	case r.sentinels != nil:
		return errMoved
	case about.get("master_link_status") != "up":
		return refusal("MASTERDOWN the server is a replica, and has lost its own link")
	default:
		c.err = ErrNotPrimary
	}
	r.mu.Lock()
	l.checks = append(l.checks, c)
	r.mu.Unlock()
	l.advance(0, c.offset)
	return nil
}

// advance notes how far the Store and the primary have come at least, and ends the checks that are met.
func (l *link) advance(shown, written int64) {
	r := l.replica
	r.mu.Lock()
	s := &r.status
	s.Offset, s.PrimaryOffset = max(s.Offset, shown), max(s.PrimaryOffset, written)
	n := 0
	for n < len(l.checks) && l.checks[n].offset <= s.Offset {
		n++
	}
	if n == 0 {
		r.mu.Unlock()
		return
	}
	met, verified := l.checks[:n], l.checks[n-1].began
	l.checks = l.checks[n:]
	s.Verified, s.Lag = verified, time.Since(verified)
	r.mu.Unlock()
	r.gate.verified(verified) // first, so that a caller of CatchUp can read
	for _, c := range met {
		close(c.done)
	}
}

package replica

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred/internal/base/number"
)

// A link is one connection that carries the stream, and what lasts as long as it does.
type link struct {
	replica *Replica
	location
	server endpoint
	conn   *conn
	id     string // of the primary's history
	ctx    context.Context
	end    context.CancelCauseFunc

	ackNow, checkNow chan struct{}
	ackWanted        atomic.Bool // the server has asked for one, and not been told the truth

	// These are under the replica's mu.
	requested *check   // and not begun
	checks    []*check // whose offsets are not reached yet, oldest first
}

// runLink follows the primary until the link fails, and returns why.
func (r *Replica) runLink(f *follower) (err error) {
	l := &link{replica: r, ackNow: make(chan struct{}, 1), checkNow: make(chan struct{}, 1)}
	l.ctx, l.end = context.WithCancelCause(r.life)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer func() {
		l.end(err)
		err = context.Cause(l.ctx) // a helper's reason comes before the failed read that it causes
		if l.addr != "" {
			err = fmt.Errorf("following %s: %w", l.addr, err)
		}
	}()
	l.addr = r.opts.Addr
	if r.sentinels != nil {
		const patience = 5 * time.Second
		if l.location, err = r.sentinels.locate(l.ctx, patience); err != nil {
			return err
		}
		helpers.Go(func() { l.end(l.watchSentinels()) })
	}
	if err := l.connect(); err != nil {
		return err
	}
	if err := l.synchronize(f); err != nil {
		return err
	}
	l.conn.idle = func() bool { return time.Since(r.Status().Verified) < r.opts.Timeout }
	r.mu.Lock()
	s := &r.status
	s.State, s.Err, s.ID, s.Offset, s.PrimaryOffset = Streaming, nil, l.id, f.shown(), f.applied.offset
	r.setLink(l)
	r.mu.Unlock()
	helpers.Go(func() { l.end(l.acknowledge()) })
	helpers.Go(func() { l.end(l.monitor()) })
	return f.stream(l)
}

// connect logs in, and makes sure that the server can be followed.
func (l *link) connect() (err error) {
	r, opts := l.replica, &l.replica.opts
	r.update(func(s *Status) { s.Primary = l.addr })
	l.server = endpoint{opts, l.addr, opts.Username, opts.Password}
	if l.conn, err = l.server.dial(l.ctx); err != nil {
		if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" && r.sentinels != nil {
			return fmt.Errorf("%w, or soon will: %w", errMoved, err)
		}
		return err
	}
	answer, err := l.conn.do("INFO")
	switch about := info(answer.text); {
	case err != nil:
		return forbidden("INFO", err)
	case about.get("cluster_enabled") == "1":
		return ErrCluster
	case about.get("redis_mode") == "sentinel" || about.get("server_mode") == "sentinel":
		return invalid("the server is a sentinel; give its address in Options.Sentinel")
	case about.isShuttingDown():
		return errShuttingDown
	case r.sentinels != nil && !about.isPrimary():
		return errMoved
	}
	if opts.DB != 0 {
		_, err = l.conn.do("SELECT", strconv.Itoa(opts.DB)) // to learn that it exists
	}
	return err
}

// forbidden explains the refusal of a command that replication needs.
func forbidden(name string, err error) error {
	if isRefused(err) && !strings.HasPrefix(err.Error(), "NOAUTH") && !strings.HasPrefix(err.Error(), "DENIED") {
		return fmt.Errorf("%w (%s: %w)", ErrForbidden, name, err)
	}
	return err
}

// synchronize asks to go on from the follower's offset, and takes a full copy if it must.
func (l *link) synchronize(f *follower) error {
	// We announce no port, so Sentinel finds us down and never promotes us.
	if _, err := l.conn.do("REPLCONF", "capa", "eof", "capa", "psync2"); err != nil {
		return forbidden("REPLCONF", err)
	}
	// Valkey will not send fields' deadlines to a replica that seems older. Redis refuses this.
	if _, err := l.conn.do("REPLCONF", "version", "9.0.0"); err != nil && !isRefused(err) {
		return err
	}
	id, next := "?", int64(-1)
	if f.id != "" {
		id, next = f.id, f.applied.offset+1
	}
	answer, err := l.conn.do("PSYNC", id, strconv.FormatInt(next, 10))
	if err != nil {
		return forbidden("PSYNC", err)
	}
	verb, rest, _ := strings.Cut(answer.text, " ")
	id, rest, _ = strings.Cut(rest, " ")
	offset, hasOffset := number.ParseInt(rest)
	l.id = id
	switch {
	case verb == "CONTINUE" && id != "" && f.id != "":
		f.id = id // which is new after a failover
		l.replica.update(func(s *Status) { s.Resumes++ })
		return nil
	case verb == "FULLRESYNC" && hasOffset:
		return f.copy(l, offset)
	}
	return unexpected(answer.text)
}

// acknowledge tells the server at intervals that we are alive. A server that has
// sent its snapshot without a disk holds the stream back until it hears that, and
// may miss the first time, so the intervals start short.
//
// The offset that it gives is zero unless we are to count in WAIT.
func (l *link) acknowledge() error {
	for pause := time.Millisecond; ; pause = min(2*pause, time.Second) {
		var offset int64
		if l.replica.opts.CountInWait {
			offset = l.replica.Status().Offset
		}
		if err := l.conn.send([]string{"REPLCONF", "ACK", strconv.FormatInt(offset, 10)}); err != nil {
			return err
		}
		select {
		case <-l.ackNow:
		case <-time.After(pause):
		case <-l.ctx.Done():
			return l.ctx.Err()
		}
	}
}

// answerGetAck is called once the Store shows all that came before a request for an acknowledgement.
func (l *link) answerGetAck() {
	if l.replica.opts.CountInWait {
		signal(l.ackNow)
	} else {
		l.ackWanted.Store(true)
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

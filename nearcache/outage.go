package nearcache

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"

	"github.com/inred-go/inred"
)

// An outage lasts from a request that could not reach the server until a probe
// or a write succeeds.
type outage struct {
	cause atomic.Pointer[error] // of the latest failure
}

// Err returns why the server is not answering, or nil if it is not known to be
// down. It suits a health check, or a program that must not start without it.
func (c *Client) Err() error {
	if c.open.Err() != nil {
		return inred.ErrClosed
	}
	if o := c.outage.Load(); o != nil {
		return c.failed(*o.cause.Load())
	}
	return nil
}

// beginOutage notes that a request for a key failed, and probes until that key's
// server answers.
func (c *Client) beginOutage(name string, cause error) {
	o := new(outage)
	o.cause.Store(&cause)
	if !c.outage.CompareAndSwap(nil, o) {
		return
	}
	slog.Warn("inred: the near cache cannot reach its server", "cause", cause)
	go func() {
		for tick := time.Tick(250 * time.Millisecond); c.outage.Load() == o; {
			err := c.probe(name)
			if err == nil {
				c.endOutage(o)
				return
			}
			o.cause.Store(&err)
			select {
			case <-tick:
			case <-c.open.Done():
				return
			}
		}
	}()
}

func (c *Client) probe(name string) error {
	select {
	case <-c.connected:
	default:
		return c.connect()
	}
	ctx, cancel := context.WithTimeout(c.open, c.opts.Dialer.Timeout)
	defer cancel()
	// An arbitrary command is not retried, so its error tells the cause.
	return c.redis.Do(ctx, c.redis.B().Arbitrary("PTTL").Keys(name).Build()).Error()
}

// endOutage drops the copies that were loaded meanwhile, which no server tracks.
func (c *Client) endOutage(o *outage) {
	if o != nil && c.outage.CompareAndSwap(o, nil) {
		c.forgetAll()
	}
}

// unreachable tells an error that time may cure from one that it will not, such
// as bad credentials or a malformed address.
func unreachable(err error) bool {
	if _, malformed := errors.AsType[*net.AddrError](err); malformed {
		return false
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op != "remote error" // a TLS alert
	}
	passing := []error{
		context.DeadlineExceeded, context.Canceled, io.EOF, io.ErrUnexpectedEOF,
		rueidis.ErrClosing, rueidis.ErrNoAddr, rueidis.ErrNoSlot,
	}
	_, network := errors.AsType[net.Error](err)
	return network || slices.ContainsFunc(passing, func(e error) bool { return errors.Is(err, e) }) ||
		startsWith(err, "LOADING ", "CLUSTERDOWN ", "MASTERDOWN ", "BUSY ", "max number of clients", "the redis role is not master")
}

// cannotStore reports whether the server answers, but takes no lease just now.
func cannotStore(err error) bool {
	return startsWith(err, "OOM ", "MISCONF ", "READONLY ", "NOREPLICAS ")
}

func startsWith(err error, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(err.Error(), prefix) })
}

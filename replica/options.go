package replica

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/inred-go/inred"
)

// Options configure a Replica. A zero field means the default, given in brackets.
type Options struct {
	// Addr is the server's host and port. Give it or Sentinel.
	Addr     string
	Sentinel Sentinel
	// Username and Password log in to the server.
	Username, Password string
	// TLS, if set, is used for the server and for the sentinels.
	TLS *tls.Config
	// Dial makes each connection, beneath TLS [a net.Dialer].
	Dial func(ctx context.Context, network, addr string) (net.Conn, error)
	// Timeout is how long a connection may be silent before it is replaced [a minute].
	Timeout time.Duration

	// DB is the number of the database to follow.
	DB int
	// Prefixes, if there are any, say which keys to keep.
	Prefixes []string
	// Store configures the local copy. It never evicts: passing its bound stops
	// the replica with inred.ErrOutOfMemory.
	Store inred.Options

	// MaxStaleness, if set, makes reads fail with ErrStale while the copy may lack
	// a write that is older than this. It is 10 ms at least.
	MaxStaleness time.Duration
	// CountInWait lets the server's WAIT count this replica, although it can never
	// take over. WAIT then tells that a write is visible, and no longer that it is safe.
	CountInWait bool

	// Progress is called now and then during each full copy, and at its end.
	Progress func(inred.Progress)
	// Logger hears of lost links, skipped keys and the error that stops the
	// replica [slog.Default].
	Logger *slog.Logger
}

// Sentinel says where to ask for the primary's address.
type Sentinel struct {
	// Addrs are the hosts and ports of the sentinels.
	Addrs []string
	// Name is what they call the primary.
	Name string
	// Username and Password log in to the sentinels.
	Username, Password string
}

func (o *Options) complete() error {
	const leastStaleness = 10 * time.Millisecond
	hasSentinels := len(o.Sentinel.Addrs) > 0
	switch {
	case (o.Addr != "") == hasSentinels:
		return invalid("give either Addr or Sentinel.Addrs")
	case (o.Sentinel.Name != "") != hasSentinels:
		return invalid("Sentinel needs both Addrs and a Name")
	case o.DB < 0 || o.Timeout < 0:
		return invalid("DB and Timeout must not be negative")
	case o.MaxStaleness != 0 && o.MaxStaleness < leastStaleness:
		return invalid("MaxStaleness must be 10 ms or more")
	}
	if o.Dial == nil {
		o.Dial = new(net.Dialer).DialContext
	}
	o.Timeout, o.Logger = cmp.Or(o.Timeout, time.Minute), cmp.Or(o.Logger, slog.Default())
	o.Prefixes = slices.Clone(o.Prefixes)
	return nil
}

func invalid(why string) error { return fmt.Errorf("%w: %s", inred.ErrInvalid, why) }

// keeps reports whether a key of the followed database belongs in the copy.
func (o *Options) keeps(key string) bool {
	return len(o.Prefixes) == 0 || slices.ContainsFunc(o.Prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// checkInterval is how often the primary is asked for its offset.
func (o *Options) checkInterval() time.Duration {
	if o.MaxStaleness == 0 {
		return time.Second
	}
	return min(o.MaxStaleness/4, time.Second)
}

package replica

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/inred-go/inred/internal/command"
)

// An endpoint is a server or a sentinel, and the way to log in to it.
type endpoint struct {
	opts                     *Options
	addr, username, password string
}

// A conn is a connection that ends with the context that it was dialed with. One
// goroutine may send while another reads.
type conn struct {
	in      *bufio.Reader
	socket  net.Conn
	timeout time.Duration
	idle    func() bool // if set, says whether a silence is only for lack of writes
	close   func()
}

func (e endpoint) dial(ctx context.Context) (*conn, error) {
	const longestDial = 5 * time.Second
	dialing, cancel := context.WithTimeout(ctx, min(e.opts.Timeout, longestDial))
	defer cancel()
	raw, err := e.opts.Dial(dialing, "tcp", e.addr)
	if err != nil {
		return nil, err
	}
	c := &conn{socket: raw, timeout: e.opts.Timeout}
	stop := context.AfterFunc(ctx, func() { _ = raw.Close() })
	c.close = func() {
		stop()
		_ = raw.Close()
	}
	c.in = bufio.NewReaderSize(c, 32<<10)
	if err := e.greet(dialing, c); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// greet starts TLS and logs in.
func (e endpoint) greet(ctx context.Context, c *conn) error {
	if e.opts.TLS != nil {
		config := e.opts.TLS.Clone()
		host, _, _ := net.SplitHostPort(e.addr) // without one, TLS asks for a ServerName
		config.ServerName = cmp.Or(config.ServerName, host)
		secure := tls.Client(c.socket, config)
		if err := secure.HandshakeContext(ctx); err != nil {
			return fmt.Errorf("starting TLS: %w", err)
		}
		c.socket = secure
	}
	var err error
	if e.username != "" {
		_, err = c.do("AUTH", e.username, e.password)
	} else if e.password != "" {
		_, err = c.do("AUTH", e.password)
	}
	if refused, ok := errors.AsType[refusal](err); ok && e.password != "" {
		// A server that lacks AUTH quotes its arguments.
		text, _, _ := strings.Cut(string(refused), ", with args")
		return refusal(text)
	}
	return err
}

// Read is what the buffered reader reads from.
func (c *conn) Read(p []byte) (int, error) {
	for {
		_ = c.socket.SetReadDeadline(time.Now().Add(c.timeout)) // if it is closed, Read says so
		n, err := c.socket.Read(p)
		if n > 0 || c.idle == nil || !errors.Is(err, os.ErrDeadlineExceeded) || !c.idle() {
			return n, err
		}
	}
}

func (c *conn) send(commands ...[]string) error {
	var w command.Writer
	for _, args := range commands {
		w.Strings(args)
	}
	_ = c.socket.SetWriteDeadline(time.Now().Add(c.timeout))
	_, err := c.socket.Write(w.Buf)
	return err
}

// pipeline returns the replies to some commands, and the first refusal among them.
func (c *conn) pipeline(commands ...[]string) (reply, error) {
	if err := c.send(commands...); err != nil {
		return reply{}, err
	}
	replies, err := readArray(c.in, int64(len(commands)), 0)
	return replies, cmp.Or(err, replies.refusal)
}

func (c *conn) do(args ...string) (reply, error) {
	replies, err := c.pipeline(args)
	return replies.item(0), err
}

// A client asks questions, and dials when it has to. It is for one goroutine.
type client struct {
	endpoint
	conn *conn
}

// pipeline is conn.pipeline. The server may have closed an old connection for
// being idle, so a failure on one is tried again.
func (c *client) pipeline(ctx context.Context, commands ...[]string) (replies reply, err error) {
	old := c.conn != nil
	if !old {
		if c.conn, err = c.dial(ctx); err != nil {
			return reply{}, err
		}
	}
	replies, err = c.conn.pipeline(commands...)
	if err == nil || replies.refusal != nil {
		return replies, err
	}
	c.conn.close()
	c.conn = nil
	if old {
		return c.pipeline(ctx, commands...)
	}
	return reply{}, err
}

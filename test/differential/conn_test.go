package differential

import (
	"bufio"
	"io"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A reply is a value of RESP2 or RESP3, with nothing lost: the two nulls of
// RESP2 stay apart, and so do arrays, sets and maps.
type reply struct {
	kind  byte
	text  string
	items []reply // a map has two for each entry
	null  bool
}

// note stands in for a part of a reply that may differ between two right answers.
func note(text string) reply { return reply{kind: '?', text: text} }

func (r reply) isError() bool { return r.kind == '-' }

func (r reply) isAggregate() bool { return !r.null && strings.IndexByte("*~%>", r.kind) >= 0 }

func (r reply) String() string { return string(r.appendTo(nil)) }

func (r reply) appendTo(b []byte) []byte {
	switch {
	case r.kind == '$' && !r.null:
		return strconv.AppendQuoteToASCII(b, r.text)
	case !r.isAggregate():
		quoted := strconv.QuoteToASCII(r.text)
		return append(append(b, r.kind), quoted[1:len(quoted)-1]...)
	}
	b = append(b, r.kind, '[')
	for i, item := range r.items {
		if i > 0 {
			b = append(b, ' ')
		}
		b = item.appendTo(b)
	}
	return append(b, ']')
}

// leaves returns the text of each scalar in a reply.
func (r reply) leaves() []string {
	if !r.isAggregate() {
		return []string{r.text}
	}
	var texts []string
	for _, item := range r.items {
		texts = append(texts, item.leaves()...)
	}
	return texts
}

type conn struct {
	t testing.TB
	net.Conn
	in  *bufio.Reader
	out []byte
}

func newConn(t testing.TB, c net.Conn, err error) *conn {
	require.NoError(t, err)
	return &conn{t: t, Conn: c, in: bufio.NewReader(c)}
}

func (c *conn) send(commands ...command) {
	header := func(kind byte, n int) {
		c.out = append(strconv.AppendInt(append(c.out, kind), int64(n), 10), "\r\n"...)
	}
	for _, cmd := range commands {
		header('*', len(cmd))
		for _, arg := range cmd {
			header('$', len(arg))
			c.out = append(append(c.out, arg...), "\r\n"...)
		}
	}
}

// flush writes what was sent. If that fails, so does the next read.
func (c *conn) flush() {
	_, _ = c.Write(c.out)
	c.out = c.out[:0]
}

// allow bounds the time until the next call, so that a hang fails the test.
func (c *conn) allow(d time.Duration) { _ = c.SetDeadline(time.Now().Add(d)) }

func (c *conn) do(args ...string) reply {
	c.send(args)
	c.flush()
	r, err := c.read()
	require.NoError(c.t, err, "%s", command(args))
	return r
}

func (c *conn) read() (reply, error) {
	line, err := c.in.ReadString('\n')
	if err != nil {
		return reply{}, err
	}
	r := reply{kind: line[0], text: strings.TrimSuffix(line[1:], "\r\n")}
	if strings.IndexByte("$=*~%>", r.kind) < 0 {
		return r, nil
	}
	n, err := strconv.Atoi(r.text)
	if r.null = n < 0; err != nil || r.null {
		return r, err
	}
	if r.text = ""; !r.isAggregate() {
		body := make([]byte, n+len("\r\n"))
		_, err := io.ReadFull(c.in, body)
		r.text = string(body[:n])
		return r, err
	}
	if r.kind == '%' {
		n *= 2
	}
	r.items = make([]reply, n)
	for i := 0; i < n && err == nil; i++ {
		r.items[i], err = c.read()
	}
	return r, err
}

// readUntil returns the replies before the first that is or ends with a text.
func (c *conn) readUntil(text string) ([]reply, error) {
	var replies []reply
	for {
		r, err := c.read()
		if n := len(r.items); err != nil || r.text == text || (n > 0 && r.items[n-1].text == text) {
			return replies, err
		}
		replies = append(replies, r)
	}
}

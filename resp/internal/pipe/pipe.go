// Package pipe connects two goroutines as a socket would. Unlike net.Pipe it has
// buffers, so a write need not wait for a read.
//
// # Invariants
//
//  1. Each direction holds at most Capacity bytes.
//  2. What was written before a Close can still be read by the other end.
package pipe

import (
	"bytes"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// Capacity is how many bytes may wait in each direction.
const Capacity = 256 << 10

// Addr is the address of both ends.
type Addr struct{}

// Network returns "memory".
func (Addr) Network() string { return "memory" }

func (Addr) String() string { return "memory:0" }

// A Conn is one end of a pipe. It is a net.Conn.
type Conn struct {
	in, out *flow
	writing sync.Mutex // keeps a long write in one piece
}

// A flow is one direction.
type flow struct {
	mu             sync.Mutex
	changed        sync.Cond
	data           bytes.Buffer
	reader, writer end
	reset          bool // the writer has learnt that the reader is closed
}

type end struct {
	closed   bool
	deadline time.Time
	// Clients set a deadline for each request, so the timer is set only for a
	// wait, and is left alone if it will ring too early.
	timer *time.Timer
	rings time.Time
}

// New returns the two ends of a pipe.
func New() (*Conn, *Conn) {
	a, b := new(flow), new(flow)
	a.changed.L, b.changed.L = &a.mu, &b.mu
	return &Conn{in: a, out: b}, &Conn{in: b, out: a}
}

func (e *end) err() error {
	switch {
	case e.closed:
		return net.ErrClosed
	case !e.deadline.IsZero() && time.Until(e.deadline) <= 0:
		return os.ErrDeadlineExceeded
	}
	return nil
}

func (f *flow) wait(e *end) {
	if !e.deadline.IsZero() && (e.rings.IsZero() || e.deadline.Before(e.rings)) {
		if e.timer != nil {
			e.timer.Stop()
		}
		e.rings = e.deadline
		e.timer = time.AfterFunc(time.Until(e.deadline), func() { f.change(func() { e.rings = time.Time{} }) })
	}
	f.changed.Wait()
}

func (f *flow) change(apply func()) {
	f.mu.Lock()
	apply()
	f.mu.Unlock()
	f.changed.Broadcast()
}

func (c *Conn) Read(b []byte) (int, error) {
	f := c.in
	f.mu.Lock()
	defer f.mu.Unlock()
	for {
		switch err := f.reader.err(); {
		case err != nil:
			return 0, err
		case f.data.Len() > 0 || len(b) == 0:
			f.changed.Broadcast()
			return f.data.Read(b)
		case f.writer.closed:
			return 0, io.EOF
		}
		f.wait(&f.reader)
	}
}

func (c *Conn) Write(b []byte) (n int, err error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	f := c.out
	f.mu.Lock()
	defer f.mu.Unlock()
	for {
		if err := f.writer.err(); err != nil {
			return n, err
		}
		if f.reset {
			return n, io.ErrClosedPipe
		}
		if f.reader.closed {
			// As over TCP, one write is lost before the news arrives. Clients then
			// read io.EOF, which they know to answer with a new connection.
			f.reset = true
			return len(b), nil
		}
		if n += f.put(b[n:]); n == len(b) {
			return n, nil
		}
		f.wait(&f.writer)
	}
}

// TryWrite writes as much as it can without waiting.
func (c *Conn) TryWrite(b []byte) int {
	f := c.out
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.reader.closed || f.writer.closed {
		return 0
	}
	return f.put(b)
}

func (f *flow) put(b []byte) int {
	n, _ := f.data.Write(b[:min(len(b), Capacity-f.data.Len())])
	if n > 0 {
		f.changed.Broadcast()
	}
	return n
}

// Close closes this end, and ends the waits at both.
func (c *Conn) Close() error {
	c.in.change(c.in.reader.close)
	c.out.change(c.out.writer.close)
	return nil
}

func (e *end) close() {
	if e.closed = true; e.timer != nil {
		e.timer.Stop()
	}
}

// SetDeadline sets both deadlines.
func (c *Conn) SetDeadline(t time.Time) error {
	_ = c.SetReadDeadline(t) // never fails
	return c.SetWriteDeadline(t)
}

// SetReadDeadline sets when reads fail, even one that is waiting.
func (c *Conn) SetReadDeadline(t time.Time) error {
	c.in.change(func() { c.in.reader.deadline = t })
	return nil
}

// SetWriteDeadline sets when writes fail, even one that is waiting.
func (c *Conn) SetWriteDeadline(t time.Time) error {
	c.out.change(func() { c.out.writer.deadline = t })
	return nil
}

// LocalAddr returns Addr{}.
func (c *Conn) LocalAddr() net.Addr { return Addr{} }

// RemoteAddr returns Addr{}.
func (c *Conn) RemoteAddr() net.Addr { return Addr{} }

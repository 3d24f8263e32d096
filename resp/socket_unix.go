//go:build unix

package resp

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/inred-go/inred/internal/format/wire"
)

// A socket is a connection that is served with one read and one write for a request.
type socket struct {
	conn bareConn
	raw  syscall.RawConn

	fd    uintptr // valid within pump
	short bool    // the last read left room in its buffer

	write   func(fd uintptr) bool // made once, so that a write allocates nothing
	out     []byte
	written int
}

type bareConn interface {
	net.Conn
	syscall.Conn
	CloseWrite() error
}

// newSocket returns nil for a wrapped connection, which may change the bytes.
func newSocket(conn net.Conn) *socket {
	s := new(socket)
	switch conn.(type) {
	case *net.TCPConn, *net.UnixConn:
		s.conn = conn.(bareConn)
		s.raw, _ = s.conn.SyscallConn()
	}
	if s.raw == nil {
		return nil
	}
	s.write = func(fd uintptr) bool {
		s.written, _ = writeFD(fd, s.out)
		return true
	}
	return s
}

// tryWrite leaves an error to the ordinary write that follows a short one.
func (s *socket) tryWrite(b []byte) int {
	s.out, s.written = b, 0
	_ = s.raw.Write(s.write)
	s.out = nil
	return max(s.written, 0)
}

// Read does not wait.
func (s *socket) Read(b []byte) (int, error) {
	n, err := readFD(s.fd, b)
	if n == 0 && err == nil {
		err = io.EOF
	}
	s.short = n < len(b)
	return max(n, 0), err
}

// pump fills the parser and calls work, until that returns false or for a while.
//
// Conn.Read always tries the socket before it waits, which between requests is
// a wasted system call. Inside one RawConn.Read no arrival goes unnoticed, so a
// short read can be followed by the wait. Only an end of input that came with
// the data would be missed, and a deadline brings us back to look for it.
func (s *socket) pump(p *wire.Parser, work func() bool) (err error) {
	const (
		warmUp  = 8 // reads before a connection is busy enough to be worth a timer
		recheck = 100 * time.Millisecond
	)
	reads := 0
	waitErr := s.raw.Read(func(fd uintptr) (done bool) {
		for s.fd = fd; ; {
			switch err = p.Fill(s); {
			case err == nil:
			case errors.Is(err, syscall.EINTR):
				continue
			case errors.Is(err, syscall.EAGAIN):
				err = nil
				return false
			default:
				return true
			}
			if !work() {
				return true
			}
			if reads++; reads == warmUp {
				err = s.conn.SetReadDeadline(time.Now().Add(recheck))
			}
			if reads >= warmUp && s.short {
				return false
			}
		}
	})
	if errors.Is(waitErr, os.ErrDeadlineExceeded) {
		waitErr = nil
	}
	return errors.Join(err, waitErr, s.conn.SetReadDeadline(time.Time{}))
}

// hangUp ends the stream. Close would wait for pump, and so for a running command.
func (s *socket) hangUp() { _ = s.conn.CloseWrite() }

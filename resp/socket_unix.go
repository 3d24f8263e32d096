//go:build unix

package resp

import (
	"net"
	"syscall"
)

// A socket is a connection that can be written without waiting.
type socket struct {
	raw syscall.RawConn

	write   func(fd uintptr) bool // made once, so that a write allocates nothing
	out     []byte
	written int
}

// newSocket returns nil for a wrapped connection, which may change the bytes.
func newSocket(conn net.Conn) *socket {
	s := new(socket)
	switch conn := conn.(type) {
	case *net.TCPConn:
		s.raw, _ = conn.SyscallConn()
	case *net.UnixConn:
		s.raw, _ = conn.SyscallConn()
	}
	if s.raw == nil {
		return nil
	}
	s.write = func(fd uintptr) bool {
		s.written, _ = syscall.Write(int(fd), s.out)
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

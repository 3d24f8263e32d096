//go:build !unix

package resp

import "net"

// Here every write goes through the outbox's goroutine.
type socket struct{}

func newSocket(net.Conn) *socket { return nil }

func (*socket) tryWrite([]byte) int { return 0 }

//go:build !unix

package resp

import (
	"net"

	"github.com/inred-go/inred/internal/format/wire"
)

// Here no connection is a socket, and every write goes through the outbox's goroutine.
type socket struct {
	tryWrite func([]byte) int
	pump     func(*wire.Parser, func() bool) error
	hangUp   func()
}

func newSocket(net.Conn) *socket { return nil }

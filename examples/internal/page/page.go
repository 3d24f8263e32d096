// Package page serves the page behind the examples' -inspect flag.
package page

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

// Serve serves a handler in the background until stop is called, and says where.
func Serve(out io.Writer, addr string, handler http.Handler) (stop func(), err error) {
	l, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("-inspect: %w", err)
	}
	fmt.Fprintf(out, "inspect at http://%s/\n", l.Addr())
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = server.Serve(l) }() // which ends with Close
	return func() { _ = server.Close() }, nil
}

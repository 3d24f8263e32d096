// Command login keeps who is logged in, with a sliding expiry, across restarts.
//
//	go run ./examples/login -dir logins -idle 30m
//	curl -c jar -d user=ada localhost:8080/login
//	curl -b jar localhost:8080/me      # also after a restart, or kill -9
//	curl -b jar -X POST localhost:8080/logout
//
// A second process on the same directory waits until the first has stopped.
// The example asks for no password: check yours before calling start.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/inred-go/inred/aof"
)

func main() {
	dir := flag.String("dir", "logins", "directory of the log")
	addr := flag.String("addr", "localhost:8080", "address to listen on")
	idle := flag.Duration("idle", 30*time.Minute, "how long a login lasts without use")
	flag.Parse()
	if err := run(*dir, *addr, *idle); err != nil {
		fmt.Fprintln(os.Stderr, "login:", err)
		os.Exit(1)
	}
}

func run(dir, addr string, idle time.Duration) (err error) {
	if idle <= 0 {
		return errors.New("-idle must be positive")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	store, err := aof.OpenContext(ctx, dir, aof.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	fmt.Printf("%d logins; listening on http://%s\n", store.Stats().Keys, listener.Addr())

	server := &http.Server{Handler: logins{store, idle}.routes(), ReadTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.Background())
	}
}

// Command server serves a Store to redis-cli and other Redis clients:
//
//	go run ./examples/server -addr 127.0.0.1:6380
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/examples/internal/page"
	"github.com/inred-go/inred/inspect"
	"github.com/inred-go/inred/replica"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/resp/ft"
	"github.com/inred-go/inred/script"
	_ "github.com/inred-go/inred/sparse" // for SPARSE.*
)

type config struct {
	addr, load string
	dir        string
	inspect    string
	replica    replica.Options
	fsync      aof.SyncPolicy
	store      inred.Options
	server     resp.Options
}

func main() {
	var c config
	flag.StringVar(&c.addr, "addr", "127.0.0.1:6380", "TCP address, or the path of a unix socket if it has a slash")
	flag.StringVar(&c.load, "load", "", "RDB `file` to start from")
	flag.StringVar(&c.dir, "dir", "", "`directory` for a log, so that the data survives a restart")
	flag.StringVar(&c.server.SaveFile, "save", "dump.rdb", "`file` that SAVE and BGSAVE write")
	flag.TextVar(&c.fsync, "fsync", aof.SyncEverySecond, "`when` the log reaches the disk: always, everysec or no")
	flag.Int64Var(&c.store.MaxMemory, "maxmemory", 0, "bound on the data, in `bytes`")
	flag.BoolVar(&c.server.Debug, "debug", true, "allow the DEBUG command")
	flag.BoolVar(&c.server.Cluster, "cluster", false, "answer as a cluster of one node")
	flag.StringVar(&c.inspect, "inspect", "", "`address` at which to serve a page that shows database 0, such as 127.0.0.1:6060")
	flag.StringVar(&c.replica.Addr, "replicaof", "", "`host:port` of a Redis or Valkey server to serve a read-only copy of")
	flag.Parse()
	c.replica.Username, c.replica.Password = os.Getenv("INRED_PRIMARY_USER"), os.Getenv("INRED_PRIMARY_PASSWORD")
	c.server.Password = os.Getenv("INRED_PASSWORD") // a flag would show in the list of processes
	c.store.CountHits = true

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, c, os.Stdout)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func open(ctx context.Context, c config) (*inred.Store, error) {
	if c.replica.Addr != "" {
		return follow(ctx, c)
	}
	if c.dir == "" {
		return inred.New(c.store)
	}
	logged, err := aof.Open(c.dir, aof.Options{Store: c.store, Sync: c.fsync})
	if err != nil {
		return nil, err
	}
	return logged.Store, nil
}

func follow(ctx context.Context, c config) (*inred.Store, error) {
	if c.dir != "" || c.load != "" || c.server.Cluster {
		return nil, errors.New("-replicaof cannot be used with -dir, -load or -cluster")
	}
	c.replica.Store = c.store
	follower, err := replica.Open(ctx, c.replica)
	if err != nil {
		return nil, err
	}
	return follower.Store, nil // closing it ends the link
}

// run serves until ctx ends.
func run(ctx context.Context, c config, out io.Writer) (err error) {
	store, err := open(ctx, c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	if c.server.Scripts, err = script.New(store, script.Options{Logger: slog.Default()}); err != nil {
		return err
	}
	c.server.Search = ft.New()
	server, err := resp.NewServer(store, c.server)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	if c.load != "" {
		if _, err := server.LoadFile(ctx, c.load); err != nil {
			return fmt.Errorf("loading %s: %w", c.load, err)
		}
	}

	network := "tcp"
	if strings.Contains(c.addr, "/") {
		network = "unix"
	}
	l, err := net.Listen(network, c.addr)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "serving on %s\n", l.Addr())
	if c.inspect != "" {
		stop, err := page.Serve(out, c.inspect, inspect.Handler(store, inspect.Options{Title: l.Addr().String()}))
		if err != nil {
			return errors.Join(err, l.Close())
		}
		defer stop()
	}
	defer context.AfterFunc(ctx, func() { _ = l.Close() })()
	if err := server.Serve(l); ctx.Err() == nil {
		return err
	}
	return nil
}

// Command cache shows a bounded Store at work.
//
// With no arguments it puts a Store before a slow source, under a skewed load.
// Given trace files, with one key a line, plain or gzipped, it replays each.
//
//	go run ./examples/cache
//	go run ./examples/cache -inspect 127.0.0.1:6060
//	go run ./examples/cache -keys 10000 -policy allkeys-lru requests.txt.gz
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/inred-go/inred"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "cache:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	var opts inred.Options
	flags := flag.NewFlagSet("cache", flag.ExitOnError)
	flags.IntVar(&opts.MaxKeys, "keys", 0, "bound in keys (default for a trace: 5% and 25% of its keys)")
	flags.Int64Var(&opts.MaxMemory, "bytes", 0, "bound in bytes (default without a trace: 16 MiB)")
	flags.Func("policy", "one of Redis's eviction policies, such as allkeys-lru", func(name string) error {
		for opts.Policy = inred.Adaptive; opts.Policy <= inred.VolatileTTL; opts.Policy++ {
			if opts.Policy.String() == name {
				return nil
			}
		}
		return errors.New("no such policy")
	})
	duration := flags.Duration("for", 0, "how long to run without a trace (default 3s, or with -inspect until interrupted)")
	inspectAddr := flags.String("inspect", "", "`address` at which to serve a page that shows the store, such as 127.0.0.1:6060")
	flags.Usage = func() {
		fmt.Fprintln(flags.Output(), "usage: cache [flags] [trace file or folder ...]")
		flags.PrintDefaults()
	}
	if err := flags.Parse(args); err != nil {
		return err
	}
	opts.CountHits = true
	if flags.NArg() == 0 {
		return demo(out, opts, *duration, *inspectAddr)
	}
	if *inspectAddr != "" {
		return errors.New("-inspect shows the made load, so give no trace")
	}
	return replayAll(out, opts, flags.Args())
}

// get is the whole cache-aside pattern.
func get(s *inred.Store, key string, load func(key string) string) (string, error) {
	value, err := s.Get(key)
	if !errors.Is(err, inred.ErrNotFound) {
		return value, err
	}
	value = load(key)
	return value, s.SetEx(key, value, time.Hour)
}

func bounded(opts inred.Options) bool { return opts.MaxKeys != 0 || opts.MaxMemory != 0 }

func mib(bytes int64) float64 { return float64(bytes) / (1 << 20) }

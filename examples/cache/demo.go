package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/examples/internal/page"
	"github.com/inred-go/inred/inspect"
)

const (
	products = 10_000_000
	clients  = 256
	latency  = time.Millisecond
)

// query stands for a database.
func query(key string) string {
	time.Sleep(latency)
	return strings.Repeat(key, 10)
}

func demo(out io.Writer, opts inred.Options, duration time.Duration, inspectAddr string) error {
	if duration < 0 {
		return errors.New("-for must be positive")
	}
	if duration == 0 && inspectAddr == "" {
		duration = 3 * time.Second
	}
	if !bounded(opts) {
		opts.MaxMemory = 16 << 20
	}
	before := liveHeap()
	s, err := inred.New(opts)
	if err != nil {
		return err
	}
	defer s.Close()

	if inspectAddr != "" {
		stop, err := page.Serve(out, inspectAddr, inspect.Handler(s, inspect.Options{Title: "products", ShowValues: true}))
		if err != nil {
			return err
		}
		defer stop()
	}
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx, fail := context.WithCancelCause(interrupted)
	defer fail(nil)
	howLong := "until you press Ctrl-C"
	if duration > 0 {
		howLong = fmt.Sprint("for ", duration)
		defer time.AfterFunc(duration, func() { fail(nil) }).Stop()
	}

	fmt.Fprintf(out, "%d clients ask for %d products, a few of them often, %s.\n", clients, products, howLong)
	fmt.Fprintf(out, "The source takes %v a call, so alone it serves %d requests/s at most.\n\n", latency, clients*time.Second/latency)
	start := time.Now()
	var wg sync.WaitGroup
	for client := range uint64(clients) {
		wg.Go(func() {
			popular := rand.NewZipf(rand.New(rand.NewPCG(client, 0)), 1.2, 1, products-1)
			for ctx.Err() == nil {
				key := "product:" + strconv.FormatUint(popular.Uint64(), 10)
				if value, err := get(s, key, query); err != nil {
					fail(err)
				} else if !strings.HasPrefix(value, key) {
					fail(fmt.Errorf("%s holds %q", key, value))
				}
			}
		})
	}
	wg.Wait()
	if err := context.Cause(ctx); interrupted.Err() == nil && !errors.Is(err, context.Canceled) {
		return err
	}

	elapsed, st := time.Since(start), s.Stats()
	fmt.Fprintf(out, "hit ratio   %.1f%%\n", 100*st.HitRatio())
	fmt.Fprintf(out, "throughput  %.0f requests/s\n", float64(st.Hits+st.Misses)/elapsed.Seconds())
	fmt.Fprintf(out, "keys        %d held, %d evicted\n", st.Keys, st.Evicted)
	fmt.Fprintf(out, "memory      %.1f MiB counted, %.1f MiB of live heap\n", mib(st.Bytes), mib(liveHeap()-before))
	return nil
}

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

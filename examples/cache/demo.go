package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/inred-go/inred"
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

func demo(out io.Writer, opts inred.Options, duration time.Duration) error {
	if duration <= 0 {
		return errors.New("-for must be positive")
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

	fmt.Fprintf(out, "%d clients ask for %d products, a few of them often, for %v.\n", clients, products, duration)
	fmt.Fprintf(out, "The source takes %v a call, so alone it serves %d requests/s at most.\n\n", latency, clients*time.Second/latency)
	ctx, fail := context.WithCancelCause(context.Background())
	defer time.AfterFunc(duration, func() { fail(nil) }).Stop()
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
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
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

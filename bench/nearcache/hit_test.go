package nearcache_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"math/rand/v2"
	"net"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/rueidis"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/nearcache"
	"github.com/inred-go/inred/test/redistest"
)

const namespace = "user"

// A getter is given a key with and without its namespace, and takes the one it needs.
type getter func(ctx context.Context, name, key string) (string, error)

func newInred(b *testing.B, server rueidis.ClientOption) getter {
	store, err := inred.New(inred.Options{MaxMemory: 256 << 20})
	require.NoError(b, err)
	b.Cleanup(func() { _ = store.Close() })
	client, err := nearcache.Connect(store, server)
	require.NoError(b, err)
	b.Cleanup(client.Close)
	c, err := nearcache.New(client, nearcache.Options[string]{Namespace: namespace, LocalTTL: time.Hour})
	require.NoError(b, err)
	return func(ctx context.Context, _, key string) (string, error) { return c.Get(ctx, key) }
}

func newRueidis(b *testing.B, server rueidis.ClientOption) getter {
	server.CacheSizeEachConn = 256 << 20
	client, err := rueidis.NewClient(server)
	require.NoError(b, err)
	b.Cleanup(client.Close)
	return func(ctx context.Context, name, _ string) (string, error) {
		return client.DoCache(ctx, client.B().Get().Key(name).Cache(), time.Hour).ToString()
	}
}

func BenchmarkHit(b *testing.B) {
	for _, n := range []int{1000, 100_000} {
		for _, goroutines := range []string{"1", "all"} {
			for _, impl := range []struct {
				name string
				make func(*testing.B, rueidis.ClientOption) getter
			}{{"inred", newInred}, {"rueidis", newRueidis}} {
				b.Run(fmt.Sprintf("n=%d/goroutines=%s/impl=%s", n, goroutines, impl.name), func(b *testing.B) {
					timeHits(b, n, goroutines == "all", impl.make)
				})
			}
		}
	}
}

func timeHits(b *testing.B, n int, parallel bool, connect func(*testing.B, rueidis.ClientOption) getter) {
	server := redistest.Start(b)
	server.Do("EVAL", `for i = 0, ARGV[1] - 1 do redis.call('SET', ARGV[2]:format(i), '"' .. ('v'):rep(30) .. '"', 'EX', 3600) end`,
		"0", fmt.Sprint(n), namespace+":%011d")
	get := connect(b, rueidis.ClientOption{
		InitAddress: []string{server.Socket}, ForceSingleClient: true,
		DialCtxFn: func(ctx context.Context, path string, d *net.Dialer, _ *tls.Config) (net.Conn, error) {
			return d.DialContext(ctx, "unix", path)
		},
	})
	names := make([]string, n)
	for i, k := range rand.Perm(n) {
		names[i] = fmt.Sprintf("%s:%011d", namespace, k)
	}
	ask := func(i int) {
		if _, err := get(context.Background(), names[i], names[i][len(namespace)+1:]); err != nil {
			b.Error(err)
		}
	}
	together(256, func(worker int) {
		for i := worker; i < n; i += 256 {
			ask(i)
		}
	})
	rand.Shuffle(n, func(i, j int) { names[i], names[j] = names[j], names[i] })
	for i := range names {
		names[i] = strings.Clone(names[i]) // as a request's key would be
	}
	server.Do("CONFIG", "RESETSTAT")

	const perRound = 1 << 14
	workers := 1
	if parallel {
		workers = runtime.GOMAXPROCS(0)
	}
	runtime.GC()
	for round := 0; b.Loop(); round++ {
		together(workers, func(worker int) {
			for i := range perRound {
				ask(((round*workers+worker)*perRound + i) % n)
			}
		})
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*workers*perRound), "ns/op")
	require.NotContains(b, server.Do("INFO", "commandstats").Text, "cmdstat_get:")
}

func together(workers int, work func(worker int)) {
	var wg sync.WaitGroup
	for worker := range workers {
		wg.Go(func() { work(worker) })
	}
	wg.Wait()
}

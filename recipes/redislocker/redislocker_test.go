package redislocker_test

import (
	"context"
	"crypto/tls"
	"net"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/rueidis"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/recipes"
	"github.com/inred-go/inred/recipes/redislocker"
	"github.com/inred-go/inred/test/redistest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// dial sends every connection to the test's own server.
func dial(socket string) rueidis.Client {
	return must(rueidis.NewClient(rueidis.ClientOption{
		InitAddress: []string{"127.0.0.1:1"},
		DialCtxFn: func(ctx context.Context, _ string, d *net.Dialer, _ *tls.Config) (net.Conn, error) {
			return d.DialContext(ctx, "unix", socket)
		},
	}))
}

func connect(t *testing.T, server *redistest.Server) rueidis.Client {
	client := dial(server.Socket)
	t.Cleanup(client.Close)
	return client
}

func newLocker(t *testing.T, server *redistest.Server) *recipes.Locker {
	return must(redislocker.New(t.Context(), connect(t, server), "r", redislocker.Options{}))
}

// until polls on the test's goroutine, as a redistest.Server needs.
func until(t *testing.T, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(2 * time.Millisecond) {
		require.Less(t, time.Since(start), 30*time.Second)
	}
}

func TestNewRefusesAServerThatEvicts(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, "--maxmemory-policy", "volatile-lru")
	client := connect(t, server)
	open := func(name string, opts redislocker.Options) error {
		_, err := redislocker.New(t.Context(), client, name, opts)
		return err
	}
	require.NoError(t, open("r", redislocker.Options{}))
	server.Do("CONFIG", "SET", "maxmemory", "1gb")
	require.ErrorIs(t, open("r", redislocker.Options{}), recipes.ErrNotPinned)
	require.NoError(t, open("r", redislocker.Options{AllowEviction: true}))
	server.Do("CONFIG", "SET", "maxmemory-policy", "noeviction")
	require.NoError(t, open("r", redislocker.Options{}))
	for _, name := range []string{"", "}"} {
		require.ErrorIs(t, open(name, redislocker.Options{}), inred.ErrInvalid)
	}
}

// Both lockers answer the same calls alike.
func TestLeases(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(*testing.T) (a, b *recipes.Locker){
		"store": func(t *testing.T) (a, b *recipes.Locker) {
			store := must(inred.New(inred.Options{}))
			t.Cleanup(func() { _ = store.Close() })
			return must(recipes.NewLocker(store, "r")), must(recipes.NewLocker(store, "r"))
		},
		"redis": func(t *testing.T) (a, b *recipes.Locker) {
			server := redistest.Start(t)
			return newLocker(t, server), newLocker(t, server)
		},
		"cluster": func(t *testing.T) (a, b *recipes.Locker) {
			free := must(net.Listen("tcp", "127.0.0.1:0"))
			require.NoError(t, free.Close())
			server := redistest.Start(t, "--bind", "127.0.0.1", "--cluster-enabled", "yes", "--cluster-announce-ip", "127.0.0.1",
				"--cluster-announce-port", "1", "--cluster-port", strconv.Itoa(free.Addr().(*net.TCPAddr).Port))
			server.Do("CLUSTER", "ADDSLOTSRANGE", "0", "16383")
			until(t, func() bool { return server.Do("GET", "k").Kind != redistest.Error })
			require.Equal(t, rueidis.ClientModeCluster, connect(t, server).Mode())
			return newLocker(t, server), newLocker(t, server)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, b := open(t)
			first := must(a.TryAcquire("{x} 'l'", time.Minute))
			_, err := b.TryAcquire("{x} 'l'", time.Minute)
			require.ErrorIs(t, err, recipes.ErrLocked)
			_, err = b.TryAcquire("other", 0)
			require.ErrorIs(t, err, inred.ErrInvalidTTL)
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			_, err = b.Acquire(ctx, "{x} 'l'", time.Minute)
			require.ErrorIs(t, err, context.DeadlineExceeded)

			require.NoError(t, first.Renew(20*time.Millisecond))
			second := must(b.Acquire(t.Context(), "{x} 'l'", time.Minute))
			assert.Greater(t, second.Fence(), first.Fence())
			assert.InDelta(t, time.Now().UnixMicro(), second.Fence(), 60e6)
			require.ErrorIs(t, first.Renew(time.Minute), recipes.ErrLeaseLost)
			require.ErrorIs(t, first.Release(), recipes.ErrLeaseLost)
			require.NoError(t, second.Release())
			require.ErrorIs(t, second.Release(), recipes.ErrLeaseLost)

			require.NoError(t, a.Do(t.Context(), "l", time.Minute, func(ctx context.Context, outer int64) error {
				assert.NoError(t, b.Do(ctx, "l", time.Minute, func(_ context.Context, inner int64) error {
					assert.Equal(t, outer, inner)
					return nil
				}))
				_, err := a.TryAcquire("l", time.Minute)
				assert.ErrorIs(t, err, recipes.ErrLocked)
				return nil
			}))

			var holders, fence atomic.Int64
			var wg sync.WaitGroup
			for i := range 16 {
				wg.Go(func() {
					for range 10 {
						assert.NoError(t, []*recipes.Locker{a, b}[i%2].Do(t.Context(), "l", time.Minute, func(_ context.Context, n int64) error {
							assert.EqualValues(t, 1, holders.Add(1))
							assert.Less(t, fence.Swap(n), n)
							runtime.Gosched()
							holders.Add(-1)
							return nil
						}))
					}
				})
			}
			wg.Wait()
		})
	}
}

func TestWaitersShareAConnectionAndAreWoken(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	held, locker := must(newLocker(t, server).TryAcquire("l", time.Minute)), newLocker(t, server)
	var wg sync.WaitGroup
	for range 50 {
		wg.Go(func() { assert.NoError(t, must(locker.Acquire(t.Context(), "l", time.Minute)).Release()) })
	}
	clients := func() string { return server.Do("INFO", "clients").Text }
	until(t, func() bool { return strings.Contains(clients(), "\nblocked_clients:1\r") })
	assert.Less(t, strings.Count(server.Do("CLIENT", "LIST").Text, "\n"), 15)
	require.NoError(t, held.Release())
	wg.Wait()
	assert.Contains(t, server.Do("INFO", "commandstats").Text, "cmdstat_rpush:")
	for _, key := range server.Do("KEYS", "*").Strings() {
		assert.Equal(t, key == "{r}:fence", server.Do("PTTL", key).Int == -1, key)
	}
}

func TestFencesRiseAfterALossOfDataOrOfTime(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	locker := newLocker(t, server)
	first := must(locker.TryAcquire("l", time.Minute))
	server.Do("FLUSHALL")
	server.Do("SCRIPT", "FLUSH")
	assert.Greater(t, must(locker.TryAcquire("l", time.Minute)).Fence(), first.Fence())
	server.Do("SET", "{r}:fence", "8000000000000001")
	assert.EqualValues(t, int64(8000000000000002), must(locker.TryAcquire("m", time.Minute)).Fence())
	assert.Equal(t, "8000000000000002", server.Do("GET", "{r}:fence").Text)
}

func TestALeaseOutlivesAFullServer(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	locker := newLocker(t, server)
	lease := must(locker.TryAcquire("l", time.Minute))
	server.Do("CONFIG", "SET", "maxmemory", "1")
	_, err := locker.TryAcquire("m", time.Minute)
	require.ErrorContains(t, err, "OOM")
	require.NoError(t, lease.Renew(time.Hour))
	require.NoError(t, lease.Release())
}

func TestAServerThatHangsEndsTheWork(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	locker := newLocker(t, server)
	err := locker.Do(t.Context(), "l", 300*time.Millisecond, func(ctx context.Context, _ int64) error {
		server.Do("CLIENT", "PAUSE", "60000", "WRITE")
		<-ctx.Done()
		assert.ErrorIs(t, context.Cause(ctx), recipes.ErrLeaseLost)
		server.Do("CLIENT", "UNPAUSE")
		return nil
	})
	require.ErrorIs(t, err, recipes.ErrLeaseLost)
}

func TestACancelledTakeLeavesNoLease(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	locker := newLocker(t, server)
	first := must(locker.TryAcquire("l", time.Hour))
	require.NoError(t, first.Release())
	server.Do("CLIENT", "PAUSE", "60000", "WRITE")
	ctx, cancel := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	wg.Go(func() {
		_, err := locker.Acquire(ctx, "l", time.Hour)
		assert.ErrorIs(t, err, context.Canceled)
	})
	until(t, func() bool { return strings.Contains(server.Do("INFO", "clients").Text, "\nblocked_clients:1\r") })
	cancel()
	wg.Wait()
	server.Do("CLIENT", "UNPAUSE")
	until(t, func() bool {
		return server.Do("GET", "{r}:fence").Text != strconv.FormatInt(first.Fence(), 10) && server.Do("EXISTS", "{r}:lock:l").Int == 0
	})
}

package scripts_test

import (
	"sync"
	"testing"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/resp/resptest"
	"github.com/inred-go/inred/script"
)

func connect(t *testing.T) (*resptest.Server, *redis.Client) {
	server := resptest.NewServerWith(t, resptest.Options{Scripts: func(store *inred.Store) resp.ScriptEngine {
		engine, err := script.New(store, script.Options{})
		require.NoError(t, err)
		return engine
	}})
	client := redis.NewClient(&redis.Options{Dialer: server.Dial, ReadTimeout: time.Minute})
	t.Cleanup(func() { _ = client.Close() })
	return server, client
}

func TestRedsync(t *testing.T) {
	server, client := connect(t)
	locks := redsync.New(goredis.NewPool(client))
	mutex := func() *redsync.Mutex {
		return locks.NewMutex("job", redsync.WithExpiry(time.Minute), redsync.WithTries(10_000), redsync.WithRetryDelay(time.Millisecond))
	}

	first, second := mutex(), mutex()
	require.NoError(t, first.Lock())
	require.Error(t, second.TryLock())
	server.FastForward(40 * time.Second)
	extended, err := first.Extend()
	require.NoError(t, err)
	require.True(t, extended)
	server.FastForward(40 * time.Second)
	require.Error(t, second.TryLock())

	server.FastForward(time.Minute)
	require.NoError(t, second.TryLock())
	released, _ := first.Unlock()
	require.False(t, released, "the lock has passed to another")
	released, err = second.Unlock()
	require.NoError(t, err)
	require.True(t, released)

	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for range 20 {
				m := mutex()
				assert.NoError(t, m.Lock())
				n, _ := client.Get(t.Context(), "count").Int()
				assert.NoError(t, client.Set(t.Context(), "count", n+1, 0).Err())
				_, err := m.Unlock()
				assert.NoError(t, err)
			}
		})
	}
	wg.Wait()
	require.Equal(t, "160", client.Get(t.Context(), "count").Val())
}

func TestRedisRate(t *testing.T) {
	server, client := connect(t)
	limiter, limit := redis_rate.NewLimiter(client), redis_rate.PerMinute(10)
	allow := func(n int) *redis_rate.Result {
		result, err := limiter.AllowN(t.Context(), "user", limit, n)
		require.NoError(t, err)
		return result
	}

	require.Equal(t, 3, allow(7).Remaining)
	refused := allow(4)
	require.Zero(t, refused.Allowed)
	require.InDelta(t, 6, refused.RetryAfter.Seconds(), 0.01)

	some, err := limiter.AllowAtMost(t.Context(), "user", limit, 5)
	require.NoError(t, err)
	require.Equal(t, 3, some.Allowed)
	server.FastForward(13 * time.Second)
	require.Equal(t, 2, allow(2).Allowed)
	require.Zero(t, allow(1).Allowed)

	require.NoError(t, limiter.Reset(t.Context(), "user"))
	require.Equal(t, 10, allow(10).Allowed)
}

package clients_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/resp/resptest"
)

const (
	password     = "secret"
	longPipeline = 100_000
)

func newServer(t testing.TB) *resptest.Server {
	return resptest.NewServerWith(t, resptest.Options{Server: resp.Options{Password: password}})
}

func eachGoRedis(t *testing.T, test func(*testing.T, *resptest.Server, *redis.Client)) {
	for _, protocol := range []int{2, 3} {
		for _, transport := range []string{"memory", "tcp"} {
			t.Run(fmt.Sprintf("%s/resp%d", transport, protocol), func(t *testing.T) {
				s := newServer(t)
				opts := &redis.Options{Protocol: protocol, Password: password, ClientName: "ada", ReadTimeout: time.Minute}
				if transport == "tcp" {
					opts.Addr = s.Addr()
				} else {
					opts.Dialer = s.Dial
				}
				rdb := redis.NewClient(opts)
				defer rdb.Close()
				test(t, s, rdb)
			})
		}
	}
}

// must returns a command's result, or panics with its error.
func must[T any](cmd interface{ Result() (T, error) }) T {
	v, err := cmd.Result()
	if err != nil {
		panic(err)
	}
	return v
}

func TestGoRedisCommands(t *testing.T) {
	eachGoRedis(t, func(t *testing.T, s *resptest.Server, rdb *redis.Client) {
		ctx := t.Context()
		must(rdb.Set(ctx, "code", "4711", time.Minute))
		require.Equal(t, time.Minute, must(rdb.TTL(ctx, "code")))
		s.FastForward(time.Minute)
		require.ErrorIs(t, rdb.Get(ctx, "code").Err(), redis.Nil)

		must(rdb.HSet(ctx, "user", "name", "ada"))
		require.Equal(t, map[string]string{"name": "ada"}, must(rdb.HGetAll(ctx, "user")))
		must(rdb.ZAdd(ctx, "board", redis.Z{Score: 1.5, Member: "ada"}))
		require.Equal(t, []redis.Z{{Score: 1.5, Member: "ada"}}, must(rdb.ZRangeWithScores(ctx, "board", 0, -1)))
		must(rdb.XAdd(ctx, &redis.XAddArgs{Stream: "log", ID: "1-1", Values: []string{"f", "v"}}))
		require.Equal(t, "v", must(rdb.XReadStreams(ctx, "log", "0"))[0].Messages[0].Values["f"])

		require.Equal(t, "ada", must(rdb.ClientInfo(ctx)).Name)
		require.True(t, must(rdb.Command(ctx))["get"].ReadOnly)
		require.Equal(t, "1", must(rdb.InfoMap(ctx, "clients"))["Clients"]["connected_clients"])

		s.FailOnce("HGET", "LOADING try later") // which the client retries
		require.Equal(t, "ada", must(rdb.HGet(ctx, "user", "name")))
		s.CloseClientConnections()
		require.Equal(t, "PONG", must(rdb.Ping(ctx)))
	})
}

func TestGoRedisWatch(t *testing.T) {
	eachGoRedis(t, func(t *testing.T, s *resptest.Server, rdb *redis.Client) {
		ctx := t.Context()
		for _, want := range []error{redis.TxFailedErr, nil} {
			require.Equal(t, want, rdb.Watch(ctx, func(tx *redis.Tx) error {
				if want != nil {
					require.NoError(t, s.Store.Set("n", "10"))
				}
				_, err := tx.TxPipelined(ctx, func(p redis.Pipeliner) error { return p.Incr(ctx, "n").Err() })
				return err
			}, "n"))
		}
		require.Equal(t, "11", must(rdb.Get(ctx, "n")))
	})
}

func TestGoRedisWaits(t *testing.T) {
	eachGoRedis(t, func(t *testing.T, s *resptest.Server, rdb *redis.Client) {
		ctx := t.Context()
		time.AfterFunc(5*time.Millisecond, func() { _, _ = s.Store.RPush("jobs", "first") })
		require.Equal(t, []string{"jobs", "first"}, must(rdb.BLPop(ctx, 0, "jobs")))

		sub := rdb.PSubscribe(ctx, "n*")
		defer sub.Close()
		_, err := sub.Receive(ctx)
		require.NoError(t, err)
		require.EqualValues(t, 1, must(rdb.Publish(ctx, "news", "hello")))
		require.Equal(t, &redis.Message{Channel: "news", Pattern: "n*", Payload: "hello"}, <-sub.Channel())
	})
}

func TestGoRedisLongPipeline(t *testing.T) {
	eachGoRedis(t, func(t *testing.T, _ *resptest.Server, rdb *redis.Client) {
		p := rdb.Pipeline()
		for range longPipeline {
			p.Incr(t.Context(), "n")
		}
		cmds, err := p.Exec(t.Context())
		require.NoError(t, err)
		for i, cmd := range cmds {
			require.True(t, cmd.(*redis.IntCmd).Val() == int64(i+1), i)
		}
	})
}

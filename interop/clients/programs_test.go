package clients_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/bsm/redislock"
	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/resp/resptest"
)

// requireOnlyIn checks that a database other than 0 has the keys.
func requireOnlyIn(t *testing.T, s *resptest.Server, n int) {
	db, err := s.DB(n)
	require.NoError(t, err)
	require.Positive(t, db.Stats().Keys)
	require.Zero(t, s.Store.Stats().Keys)
}

func TestAsynq(t *testing.T) {
	s := resptest.NewServer(t)
	conn := asynq.RedisClientOpt{Addr: s.Addr(), DB: 3}
	client, inspector := asynq.NewClient(conn), asynq.NewInspector(conn)
	defer client.Close()
	defer inspector.Close()
	for _, kind := range []string{"good", "bad"} {
		_, err := client.Enqueue(asynq.NewTask(kind, nil), asynq.MaxRetry(0), asynq.Unique(time.Hour), asynq.Retention(time.Hour))
		require.NoError(t, err)
	}
	_, err := client.Enqueue(asynq.NewTask("good", nil), asynq.Unique(time.Hour))
	require.ErrorIs(t, err, asynq.ErrDuplicateTask)

	worker := asynq.NewServer(conn, asynq.Config{LogLevel: asynq.FatalLevel})
	require.NoError(t, worker.Start(asynq.HandlerFunc(func(_ context.Context, task *asynq.Task) error {
		if task.Type() == "bad" {
			return errors.New("it fails")
		}
		return nil
	})))
	defer worker.Shutdown()
	require.Eventually(t, func() bool {
		queue, err := inspector.GetQueueInfo("default")
		return err == nil && queue.Completed == 1 && queue.Archived == 1
	}, 20*time.Second, 10*time.Millisecond)
	requireOnlyIn(t, s, 3)
}

func TestRedisLock(t *testing.T) {
	s, ctx := resptest.NewServer(t), t.Context()
	rdb := redis.NewClient(&redis.Options{Addr: s.Addr(), DB: 9})
	defer rdb.Close()
	first, err := redislock.Obtain(ctx, rdb, "door", time.Minute, nil)
	require.NoError(t, err)
	_, err = redislock.Obtain(ctx, rdb, "door", time.Minute, nil)
	require.ErrorIs(t, err, redislock.ErrNotObtained)
	require.NoError(t, first.Refresh(ctx, time.Hour, nil))
	requireOnlyIn(t, s, 9)

	s.FastForward(time.Hour)
	second, err := redislock.Obtain(ctx, rdb, "door", time.Minute, nil)
	require.NoError(t, err)
	require.ErrorIs(t, first.Release(ctx), redislock.ErrLockNotHeld)
	require.NoError(t, second.Release(ctx))
}

// A cluster client has no choice of database.
func TestClusterClient(t *testing.T) {
	s, ctx := resptest.NewServer(t), t.Context()
	for _, opts := range []*redis.ClusterOptions{{Addrs: []string{s.Addr()}}, {Addrs: []string{"inred.invalid:6379"}, Dialer: s.Dial}} {
		rdb := redis.NewClusterClient(opts)
		_, err := rdb.TxPipelined(ctx, func(p redis.Pipeliner) error {
			p.Set(ctx, "{user}:name", "ada", 0)
			p.Set(ctx, "{user}:visits", 1, 0)
			return nil
		})
		require.NoError(t, err)
		require.Equal(t, []any{"ada", "1"}, must(rdb.MGet(ctx, "{user}:name", "{user}:visits")))
		require.EqualValues(t, 2, must(redis.NewScript("return redis.call('INCR', KEYS[1])").Run(ctx, rdb, []string{"{user}:visits"})))
		require.EqualValues(t, 2, must(rdb.DBSize(ctx)))
		require.NoError(t, rdb.Close())
	}
}

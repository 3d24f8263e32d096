package nearcache_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/redis/rueidis"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/nearcache"
)

func dial(t testing.TB, opts rueidis.ClientOption) rueidis.Client {
	client, err := rueidis.NewClient(opts)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func fill(t testing.TB, store *inred.Store, commands ...[]string) {
	table, call := command.NewTable(), &command.Call{Tx: (*inred.Tx)(store)}
	for _, call.Args = range commands {
		require.NoError(t, table.Do(call))
	}
}

func copyEverything(t *testing.T, server rueidis.ClientOption) {
	const plain, deadline = 5000, "4102444800000"
	store, client := newStore(t), dial(t, server)
	for i := range plain {
		require.NoError(t, store.Set("s"+strconv.Itoa(i), "before"))
	}
	fill(t, store,
		[]string{"SET", "timed", "v", "PXAT", deadline}, []string{"HSET", "hash", "f", "v"},
		[]string{"HPEXPIREAT", "hash", deadline, "FIELDS", "1", "f"}, []string{"RPUSH", "list", "a", "b"},
		[]string{"SADD", "set", "1"}, []string{"ZADD", "zset", "1.5", "m"},
		[]string{"XADD", "stream", "1-1", "f", "v"}, []string{"PFADD", "hll", "a", "b"}, []string{"BF.ADD", "bloom", "a"})
	for namespace, codec := range map[string]cache.Codec[string]{"n": cache.JSON[string]{}, "bare": nil} {
		c, err := cache.New(store, cache.Options[string]{Namespace: namespace, Codec: codec})
		require.NoError(t, err)
		require.NoError(t, c.Set("moved", "value"))
	}

	var skipped error
	var reports []inred.Progress
	done, err := nearcache.Copy(t.Context(), store, client, nearcache.CopyOptions{
		Skip: func(err error) { skipped = err },
		Progress: func(p inred.Progress) {
			reports = append(reports, p)
			for i := range plain {
				require.NoError(t, store.Set("s"+strconv.Itoa(i), "after"))
			}
		},
	})
	require.NoError(t, err)
	require.ErrorIs(t, skipped, inred.ErrUnsupported)
	require.Equal(t, inred.Progress{Keys: plain + 8, Skipped: 2, Total: plain + 10, Bytes: done.Bytes}, done)
	require.Greater(t, len(reports), 1)
	require.Equal(t, done, reports[len(reports)-1])

	var gets rueidis.Commands
	for i := range plain {
		gets = append(gets, client.B().Get().Key("s"+strconv.Itoa(i)).Build())
	}
	for _, result := range client.DoMulti(t.Context(), gets...) {
		v, _ := result.ToString()
		require.Equal(t, "before", v, "the copy is of one instant")
	}
	for want, args := range map[string][]string{
		`"Value":` + deadline: {"PEXPIRETIME", "timed"}, deadline: {"HPEXPIRETIME", "hash", "FIELDS", "1", "f"},
		`"b"`: {"LINDEX", "list", "1"}, `"Value":1,`: {"SISMEMBER", "set", "1"}, "1.5": {"ZSCORE", "zset", "m"},
		"1-1": {"XRANGE", "stream", "-", "+"}, `"Value":2,`: {"PFCOUNT", "hll"},
	} {
		result := client.Do(t.Context(), client.B().Arbitrary(args[0]).Keys(args[1]).Args(args[2:]...).Build())
		require.Contains(t, result.String(), want)
	}
	require.Equal(t, "value", startProcess(t, server, options{}).get("moved"))
}

func TestCopy(t *testing.T) {
	t.Parallel()
	server := startNode(t)
	copyEverything(t, server.options())

	store, client := newStore(t), dial(t, server.options())
	copyWith := func(ctx context.Context, opts nearcache.CopyOptions) error {
		_, err := nearcache.Copy(ctx, store, client, opts)
		return err
	}
	require.NoError(t, copyWith(t.Context(), nearcache.CopyOptions{}), "an empty store")
	require.NoError(t, store.SetEx("s0", "newer", time.Hour))
	require.ErrorIs(t, copyWith(t.Context(), nearcache.CopyOptions{}), inred.ErrExists)
	require.Equal(t, "before", server.Do("GET", "s0").Text)
	require.NoError(t, copyWith(t.Context(), nearcache.CopyOptions{Replace: true}))
	require.Equal(t, "newer", server.Do("GET", "s0").Text)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, copyWith(ended, nearcache.CopyOptions{}), context.Canceled)
	fill(t, store, []string{"BF.ADD", "bloom", "a"})
	require.ErrorIs(t, copyWith(t.Context(), nearcache.CopyOptions{Replace: true}), inred.ErrUnsupported)
}

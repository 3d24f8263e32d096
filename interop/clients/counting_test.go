package clients_test

import (
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/resp/resptest"
)

func TestGoRedisTopK(t *testing.T) {
	eachGoRedis(t, func(t *testing.T, _ *resptest.Server, rdb *redis.Client) {
		ctx := t.Context()
		must(rdb.TopKReserve(ctx, "plain", 3))
		require.Equal(t, redis.TopKInfo{K: 3, Width: 8, Depth: 7, Decay: 0.9}, must(rdb.TopKInfo(ctx, "plain")))
		must(rdb.TopKReserveWithOptions(ctx, "top", 2, 1500, 8, 0.5))
		require.Equal(t, redis.TopKInfo{K: 2, Width: 1500, Depth: 8, Decay: 0.5}, must(rdb.TopKInfo(ctx, "top")))
		require.Equal(t, []string{"", "", ""}, must(rdb.TopKAdd(ctx, "top", "go", 42, "go")))
		require.Equal(t, []string{"42"}, must(rdb.TopKIncrBy(ctx, "top", "zig", 10)))
		require.Equal(t, []bool{true, false}, must(rdb.TopKQuery(ctx, "top", "go", 42)))
		require.Equal(t, []int64{2, 1, 0}, must(rdb.TopKCount(ctx, "top", "go", 42, "c")))
		require.Equal(t, []string{"zig", "go"}, must(rdb.TopKList(ctx, "top")))
		require.Equal(t, map[string]int64{"zig": 10, "go": 2}, must(rdb.TopKListWithCount(ctx, "top")))
		require.Equal(t, "TopK-TYPE", must(rdb.Type(ctx, "top")))
		require.EqualError(t, rdb.TopKAdd(ctx, "none", "go").Err(), "TopK: key does not exist")
	})
}

func TestGoRedisCountMin(t *testing.T) {
	eachGoRedis(t, func(t *testing.T, _ *resptest.Server, rdb *redis.Client) {
		ctx := t.Context()
		must(rdb.CMSInitByProb(ctx, "a", 0.002, 0.01))
		must(rdb.CMSInitByDim(ctx, "b", 1000, 7))
		require.Equal(t, []int64{1, 2}, must(rdb.CMSIncrBy(ctx, "a", "go", 1, 42, 2)))
		must(rdb.CMSMerge(ctx, "b", "a", "a"))
		must(rdb.CMSMergeWithWeight(ctx, "b", map[string]int64{"a": 10, "b": 1}))
		require.Equal(t, []int64{12, 24, 0}, must(rdb.CMSQuery(ctx, "b", "go", 42, "c")))
		require.Equal(t, redis.CMSInfo{Width: 1000, Depth: 7, Count: 36}, must(rdb.CMSInfo(ctx, "b")))
		require.Equal(t, "CMSk-TYPE", must(rdb.Type(ctx, "b")))
		require.EqualError(t, rdb.CMSInitByDim(ctx, "a", 1, 1).Err(), "CMS: key already exists")
	})
}

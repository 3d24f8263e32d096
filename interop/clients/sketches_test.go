package clients_test

import (
	"math"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/resp/resptest"
)

func TestGoRedisTDigest(t *testing.T) {
	eachGoRedis(t, func(t *testing.T, _ *resptest.Server, rdb *redis.Client) {
		ctx := t.Context()
		must(rdb.TDigestCreate(ctx, "a"))
		must(rdb.TDigestCreateWithCompression(ctx, "b", 500))
		require.True(t, math.IsNaN(must(rdb.TDigestMin(ctx, "a"))))
		require.True(t, math.IsNaN(must(rdb.TDigestQuantile(ctx, "a", 0.5))[0]))
		must(rdb.TDigestAdd(ctx, "a", 1, 2, 3, 4))
		must(rdb.TDigestAdd(ctx, "b", 5, 6, 7, 8))
		must(rdb.TDigestMerge(ctx, "c", nil, "a", "b"))

		require.Equal(t, []float64{1, 5, 8}, must(rdb.TDigestQuantile(ctx, "c", 0, 0.5, 1)))
		require.Equal(t, []float64{0.25, 1}, must(rdb.TDigestCDF(ctx, "c", 2.5, 9)))
		require.Equal(t, []int64{-1, 2}, must(rdb.TDigestRank(ctx, "c", 0, 3)))
		require.Equal(t, []int64{8, 5}, must(rdb.TDigestRevRank(ctx, "c", 0, 3)))
		require.Equal(t, []float64{2, math.Inf(1)}, must(rdb.TDigestByRank(ctx, "c", 1, 8)))
		require.Equal(t, []float64{7, math.Inf(-1)}, must(rdb.TDigestByRevRank(ctx, "c", 1, 8)))
		require.Equal(t, 8.0, must(rdb.TDigestMax(ctx, "c")))
		require.Equal(t, 2.5, must(rdb.TDigestTrimmedMean(ctx, "c", 0, 0.5)))
		info := must(rdb.TDigestInfo(ctx, "c"))
		require.Equal(t, redis.TDigestInfo{
			Compression: 500, Capacity: 3010, MergedNodes: 8, MergedWeight: 8, Observations: 8, TotalCompressions: 1, MemoryUsage: info.MemoryUsage,
		}, info)

		must(rdb.TDigestMerge(ctx, "c", &redis.TDigestMergeOptions{Compression: 50, Override: true}, "a"))
		require.Equal(t, 4.0, must(rdb.TDigestMax(ctx, "c")))
		must(rdb.TDigestReset(ctx, "c"))
		require.Equal(t, redis.TDigestInfo{Compression: 50, Capacity: 310}, must(rdb.TDigestInfo(ctx, "c")))
	})
}

func TestGoRedisCuckoo(t *testing.T) {
	eachGoRedis(t, func(t *testing.T, _ *resptest.Server, rdb *redis.Client) {
		ctx := t.Context()
		must(rdb.CFReserveWithArgs(ctx, "f", &redis.CFReserveOptions{Capacity: 1000, BucketSize: 4, MaxIterations: 9, Expansion: 2}))
		require.True(t, must(rdb.CFAdd(ctx, "f", "a")))
		require.False(t, must(rdb.CFAddNX(ctx, "f", "a")))
		require.Equal(t, []bool{true, true}, must(rdb.CFInsert(ctx, "f", &redis.CFInsertOptions{NoCreate: true}, "a", "b")))
		require.Equal(t, []int64{0, 1}, must(rdb.CFInsertNX(ctx, "f", &redis.CFInsertOptions{Capacity: 10}, "b", "c")))
		require.EqualValues(t, 2, must(rdb.CFCount(ctx, "f", "a")))
		require.True(t, must(rdb.CFDel(ctx, "f", "b")))
		must(rdb.CFCompact(ctx, "f"))

		for chunk := must(rdb.CFScanDump(ctx, "f", 0)); chunk.Iter != 0; {
			must(rdb.CFLoadChunk(ctx, "copy", chunk.Iter, chunk.Data))
			chunk = must(rdb.CFScanDump(ctx, "f", chunk.Iter))
		}
		require.True(t, must(rdb.CFExists(ctx, "copy", "c")))
		require.Equal(t, []bool{true, false}, must(rdb.CFMExists(ctx, "copy", "a", "b")))
		info := must(rdb.CFInfo(ctx, "copy"))
		require.Equal(t, redis.CFInfo{
			Size: info.Size, NumBuckets: 256, NumFilters: 1, NumItemsInserted: 3, NumItemsDeleted: 1, BucketSize: 4, ExpansionRate: 2, MaxIteration: 9,
		}, info)
	})
}

package readthrough_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/maypok86/otter/v2/stats"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/cache"
)

var sizes = []int{2000, 500_000}

var errMissed = errors.New("a key was not cached")

// A duel is the two caches' versions of one call.
type duel[K comparable] struct {
	inred func(c *cache.Keyed[K, *user], key K) error
	otter func(c *otter.Cache[K, *user], key K) error
}

// run fills each cache with n keys and times calls on random ones. If fresh is
// set, every key is new instead, and the cache is full.
func (d duel[K]) run(b *testing.B, n int, fresh bool, keyOf func(id uint64) K) {
	const requestsLen = 1 << 20
	r, bound := rand.New(rand.NewPCG(1, 2)), 2*n
	if fresh {
		bound = n
	}
	ids := make([]uint64, n)
	for i := range ids {
		ids[i] = 1 + uint64(i)*7
	}
	requests := make([]K, min(8*n, requestsLen))
	for i := range requests {
		requests[i] = keyOf(ids[r.IntN(n)])
	}
	ada := new(source).load()
	next := uint64(8 * n)
	each := func(b *testing.B, call func(K) error) {
		var err error
		b.ReportAllocs()
		b.ResetTimer()
		for i, j := 0, 0; i < b.N && err == nil; i++ {
			if fresh {
				next++
				err = call(keyOf(next))
				continue
			}
			err = call(requests[j])
			if j++; j == len(requests) {
				j = 0
			}
		}
		require.NoError(b, err)
	}

	var ours *cache.Keyed[K, *user]
	b.Run("impl=inred", func(b *testing.B) {
		if ours == nil {
			var err error
			ours, err = cache.Standalone(cache.KeyedOptions[K, *user]{
				Namespace: "user", MaxKeys: bound, TTL: time.Hour,
				Load: func(context.Context, K) (*user, time.Duration, error) { return &ada, 0, nil },
			})
			require.NoError(b, err)
			for _, id := range ids {
				if err := ours.Set(keyOf(id), new(ada)); err != nil {
					b.Fatal(err)
				}
			}
			runtime.GC()
		}
		loads := ours.Stats().Loads
		each(b, func(key K) error { return d.inred(ours, key) })
		require.Equal(b, fresh, ours.Stats().Loads > loads)
	})
	if ours != nil {
		require.NoError(b, ours.Close())
	}

	var theirs *otter.Cache[K, *user]
	b.Run("impl=otter", func(b *testing.B) {
		if theirs == nil {
			theirs = otter.Must(&otter.Options[K, *user]{
				MaximumSize: bound, ExpiryCalculator: otter.ExpiryWriting[K, *user](time.Hour), StatsRecorder: stats.NewCounter(),
			})
			for _, id := range ids {
				theirs.Set(keyOf(id), new(ada))
			}
			theirs.CleanUp()
			runtime.GC()
		}
		each(b, func(key K) error { return d.otter(theirs, key) })
	})
	if theirs != nil {
		theirs.StopAllGoroutines()
	}
}

func (d duel[K]) atEachSize(b *testing.B, name string, fresh bool, keyOf func(uint64) K) {
	for _, n := range sizes {
		b.Run(fmt.Sprintf("%s/n=%d", name, n), func(b *testing.B) { d.run(b, n, fresh, keyOf) })
	}
}

// hit gives otter its quickest lookup, which takes no loader.
func hit[K comparable]() duel[K] {
	ctx := context.Background()
	return duel[K]{
		func(c *cache.Keyed[K, *user], key K) error {
			_, err := c.Get(ctx, key)
			return err
		},
		func(c *otter.Cache[K, *user], key K) error {
			if _, ok := c.GetIfPresent(key); !ok {
				return errMissed
			}
			return nil
		},
	}
}

type rowKey struct {
	Tenant int32
	ID     int64
}

func intKey(id uint64) int64 { return int64(id) }

func uuidKey(id uint64) (u [16]byte) {
	binary.LittleEndian.PutUint64(u[:], id*0x9e3779b97f4a7c15)
	binary.LittleEndian.PutUint64(u[8:], id*0xbf58476d1ce4e5b9)
	return u
}

func BenchmarkKeyedHit(b *testing.B) {
	hit[int64]().atEachSize(b, "key=int64", false, intKey)
	hit[string]().atEachSize(b, "key=string", false, func(id uint64) string { return key(int(id)) })
	hit[[16]byte]().atEachSize(b, "key=uuid", false, uuidKey)
	hit[rowKey]().atEachSize(b, "key=struct", false, func(id uint64) rowKey { return rowKey{int32(id % 100), int64(id)} })
}

func BenchmarkKeyedWrite(b *testing.B) {
	ada := new(source).load()
	duel[int64]{
		func(c *cache.Keyed[int64, *user], key int64) error { return c.Set(key, &ada) },
		func(c *otter.Cache[int64, *user], key int64) error {
			c.Set(key, &ada)
			return nil
		},
	}.atEachSize(b, "call=Set", false, intKey)
	duel[int64]{
		func(c *cache.Keyed[int64, *user], key int64) error {
			_, err := c.Compute(key, func(*user, bool) (*user, cache.Action) { return &ada, cache.Store })
			return err
		},
		func(c *otter.Cache[int64, *user], key int64) error {
			c.Compute(key, func(*user, bool) (*user, otter.ComputeOp) { return &ada, otter.WriteOp })
			return nil
		},
	}.atEachSize(b, "call=Compute", false, intKey)
}

func BenchmarkKeyedMiss(b *testing.B) {
	ada := new(source).load()
	load := otter.LoaderFunc[int64, *user](func(context.Context, int64) (*user, error) { return &ada, nil })
	for _, ctx := range []context.Context{context.Background(), b.Context()} {
		duel[int64]{
			func(c *cache.Keyed[int64, *user], key int64) error {
				_, err := c.Get(ctx, key)
				return err
			},
			func(c *otter.Cache[int64, *user], key int64) error {
				_, err := c.Get(ctx, key, load)
				return err
			},
		}.atEachSize(b, fmt.Sprintf("cancellable=%t", ctx.Done() != nil), true, intKey)
	}
}

package readthrough_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/Yiling-J/theine-go"
	"github.com/maypok86/otter/v2"
	"github.com/stretchr/testify/require"
	"github.com/viccon/sturdyc"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

type user struct {
	ID          int64
	Name, Email string
	Age         int
	Score       float64
}

// A source counts its loads, which come one at a time.
type source struct{ loads int }

func (s *source) load() user {
	s.loads++
	return user{ID: int64(s.loads), Name: "Ada Lovelace", Email: "ada@example.com", Age: 36}
}

// A getter returns one field of a key's user.
type getter func(ctx context.Context, key string) (age int, err error)

var impls = []struct {
	name string
	open func(b *testing.B, bound int, ttl time.Duration, s *source) (get getter, close func())
}{
	{"inred", func(b *testing.B, bound int, ttl time.Duration, s *source) (getter, func()) {
		store, err := inred.New(inred.Options{MaxKeys: bound})
		require.NoError(b, err)
		c, err := cache.New(store, cache.Options[user]{
			Namespace: "user", TTL: ttl,
			Load: func(context.Context, string) (user, time.Duration, error) { return s.load(), 0, nil },
		})
		require.NoError(b, err)
		return func(ctx context.Context, key string) (int, error) {
			u, err := c.Get(ctx, key)
			return u.Age, err
		}, func() { _ = store.Close() }
	}},
	{"otter", func(_ *testing.B, bound int, ttl time.Duration, s *source) (getter, func()) {
		opts := &otter.Options[string, user]{MaximumSize: bound}
		if ttl != 0 {
			opts.ExpiryCalculator = otter.ExpiryWriting[string, user](ttl)
		}
		c := otter.Must(opts)
		load := otter.LoaderFunc[string, user](func(context.Context, string) (user, error) { return s.load(), nil })
		return func(ctx context.Context, key string) (int, error) {
			u, err := c.Get(ctx, key, load)
			return u.Age, err
		}, func() { c.StopAllGoroutines() }
	}},
	{"theine", func(b *testing.B, bound int, ttl time.Duration, s *source) (getter, func()) {
		c, err := theine.NewBuilder[string, user](int64(bound)).BuildWithLoader(func(context.Context, string) (theine.Loaded[user], error) {
			return theine.Loaded[user]{Value: s.load(), Cost: 1, TTL: ttl}, nil
		})
		require.NoError(b, err)
		return func(ctx context.Context, key string) (int, error) {
			u, err := c.Get(ctx, key)
			return u.Age, err
		}, c.Close
	}},
	{"sturdyc", func(_ *testing.B, bound int, _ time.Duration, s *source) (getter, func()) {
		const shards, evictPercent = 16, 10
		c := sturdyc.New[user](bound, shards, time.Hour, evictPercent, sturdyc.WithNoContinuousEvictions())
		load := sturdyc.FetchFn[user](func(context.Context) (user, error) { return s.load(), nil })
		return func(ctx context.Context, key string) (int, error) {
			u, err := c.GetOrFetch(ctx, key, load)
			return u.Age, err
		}, func() {}
	}},
}

const keyLen = 12

// appendKey ends each key in eight hex digits that no other id has.
func appendKey(dst []byte, id int) []byte {
	dst = append(dst, "key-"...)
	for x, i := uint32(id)*2654435761, 0; i < 8; x, i = x>>4, i+1 {
		dst = append(dst, "0123456789abcdef"[x&15])
	}
	return dst
}

func key(id int) string { return string(appendKey(make([]byte, 0, keyLen), id)) }

// compare times loop on each library, which has loaded the ids below n. Loop
// makes the requests from up to to, and a share of them must be loads.
func compare(b *testing.B, n, bound int, ttl time.Duration, share float64, loop func(get getter, from, to int) error) {
	for _, im := range impls {
		var get getter
		var s source
		next, closeCache := n, func() {}
		b.Run("impl="+im.name, func(b *testing.B) {
			if get == nil {
				get, closeCache = im.open(b, bound, ttl, &s)
				require.NoError(b, misses(context.Background())(get, 0, n))
				runtime.GC()
			}
			before := s.loads
			b.ReportAllocs()
			b.ResetTimer()
			err := loop(get, next, next+b.N)
			b.StopTimer()
			next += b.N
			require.NoError(b, err)
			require.InDelta(b, share, float64(s.loads-before)/float64(b.N), 0.01)
		})
		closeCache()
	}
}

func misses(ctx context.Context) func(getter, int, int) error {
	return func(get getter, from, to int) error {
		for id := from; id < to; id++ {
			if _, err := get(ctx, key(id)); err != nil {
				return err
			}
		}
		return nil
	}
}

// hits asks for keys at random, in strings that lie end to end.
func hits(n int) func(getter, int, int) error {
	r, count := rand.New(rand.NewPCG(1, 2)), 1<<14
	for count < 2*n {
		count *= 2
	}
	var text []byte
	for range count {
		text = appendKey(text, r.IntN(n))
	}
	requests, ctx := string(text), context.Background()
	return func(get getter, from, to int) error {
		for i := from; i < to; i++ {
			if age, err := get(ctx, requests[i&(count-1)*keyLen:][:keyLen]); err != nil || age != 36 {
				return fmt.Errorf("got age %d and error %w", age, err)
			}
		}
		return nil
	}
}

func BenchmarkHit(b *testing.B) {
	for _, n := range []int{1000, 30_000, 1_000_000} {
		for _, ttl := range []time.Duration{0, time.Hour} {
			// The bound leaves room for libraries that split it among shards.
			b.Run(fmt.Sprintf("n=%d/ttl=%t", n, ttl != 0), func(b *testing.B) { compare(b, n, 2*n, ttl, 0, hits(n)) })
		}
	}
}

func BenchmarkMiss(b *testing.B) {
	for _, n := range []int{1000, 100_000} {
		for _, ctx := range []context.Context{context.Background(), b.Context()} {
			b.Run(fmt.Sprintf("n=%d/cancellable=%t", n, ctx.Done() != nil), func(b *testing.B) {
				compare(b, n, n, time.Hour, 1, misses(ctx))
			})
		}
	}
}

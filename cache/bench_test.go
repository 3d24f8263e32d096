package cache_test

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

func loadUser(context.Context, string) (User, time.Duration, error) { return User{"Ada", 36}, 0, nil }

func BenchmarkHit(b *testing.B) {
	const n = 1 << 10
	var plain sync.Map
	c := newCache(b, newStore(b, inred.Options{MaxMemory: 64 << 20}), cache.Options[User]{Load: loadUser})
	keys, ctx := make([]string, n), context.Background()
	for i := range keys {
		keys[i] = strconv.Itoa(i)
		user, _ := c.Get(ctx, keys[i])
		plain.Store(keys[i], user)
	}
	b.Run("impl=inred", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			_, _ = c.Get(ctx, keys[i%n])
		}
	})
	b.Run("impl=syncmap", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			plain.Load(keys[i%n])
		}
	})
}

func BenchmarkMiss(b *testing.B) {
	c := newCache(b, newStore(b, inred.Options{MaxMemory: 1 << 20}), cache.Options[User]{Load: loadUser})
	for i := 0; b.Loop(); i++ {
		_, _ = c.Get(context.Background(), strconv.Itoa(i))
	}
}

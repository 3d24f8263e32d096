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

func benchmarkSet[V any](b *testing.B, name string, build func() V) {
	const n = 1 << 10
	b.Run(name, func(b *testing.B) {
		c := newCache(b, newStore(b, inred.Options{MaxMemory: 256 << 20}), cache.Options[V]{})
		keys, values := make([]string, n), make([]V, n)
		for i := range keys {
			keys[i], values[i] = strconv.Itoa(i), build()
		}
		for i := 0; b.Loop(); i++ {
			_ = c.Set(keys[i%n], values[i%n])
		}
	})
}

// BenchmarkSet shows the cost of sizing, which an int does not need.
func BenchmarkSet(b *testing.B) {
	benchmarkSet(b, "int", func() int { return 1 })
	benchmarkSet(b, "pointer", func() *User { return &User{Name: text(20)} })
	benchmarkSet(b, "kilobyte", func() []byte { return make([]byte, 1000) })
	benchmarkSet(b, "document", func() any { return map[string]any{"name": text(20), "tags": []any{text(8), 1.5}} })
	benchmarkSet(b, "ring", func() *node { return ring(100) })
}

func BenchmarkMissThatCanBeCanceled(b *testing.B) {
	c := newCache(b, newStore(b, inred.Options{MaxMemory: 1 << 20}), cache.Options[User]{Load: loadUser})
	for i := 0; b.Loop(); i++ {
		_, _ = c.Get(b.Context(), strconv.Itoa(i))
	}
}

package clients_test

import (
	"context"
	"fmt"
	"strconv"
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/inred-go/inred/resp/resptest"
)

// Each server is reached as its users reach it: miniredis over loopback.
var servers = []struct {
	name  string
	start func(testing.TB) (opts *redis.Options, stop func())
}{
	{"inred", func(b testing.TB) (*redis.Options, func()) {
		s := resptest.NewServer(b)
		return &redis.Options{Dialer: s.Dial}, func() { _ = s.Close() }
	}},
	{"miniredis", func(b testing.TB) (*redis.Options, func()) {
		s := miniredis.RunT(b)
		return &redis.Options{Addr: s.Addr()}, s.Close
	}},
}

func BenchmarkGoRedis(b *testing.B) {
	ctx := context.Background()
	for _, op := range []struct {
		name string
		run  func(redis.Cmdable, string) error
	}{
		{"Set", func(c redis.Cmdable, key string) error { return c.Set(ctx, key, "a short value", 0).Err() }},
		{"Get", func(c redis.Cmdable, key string) error { return c.Get(ctx, key).Err() }},
		{"ZAdd", func(c redis.Cmdable, key string) error { return c.ZAdd(ctx, "z", redis.Z{Score: 1, Member: key}).Err() }},
	} {
		for _, depth := range []int{1, 100} {
			for _, server := range servers {
				b.Run(fmt.Sprintf("op=%s/depth=%d/impl=%s", op.name, depth, server.name), func(b *testing.B) {
					opts, _ := server.start(b)
					rdb := redis.NewClient(opts)
					defer rdb.Close()
					keys := make([]string, 1000)
					for i := range keys {
						keys[i] = "key:" + strconv.Itoa(i)
						must(rdb.Set(ctx, keys[i], "a short value", 0))
					}
					pipeline, to := rdb.Pipeline(), redis.Cmdable(rdb)
					if depth > 1 {
						to = pipeline
					}
					for i := 0; b.Loop(); i++ {
						err := op.run(to, keys[i%len(keys)])
						if pipeline.Len() == depth {
							_, err = pipeline.Exec(ctx)
						}
						if err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}

// BenchmarkShortTest starts a server, connects, runs one command and stops.
func BenchmarkShortTest(b *testing.B) {
	for _, server := range servers {
		b.Run("impl="+server.name, func(b *testing.B) {
			for b.Loop() {
				opts, stop := server.start(b)
				rdb := redis.NewClient(opts)
				must(rdb.Set(b.Context(), "k", "v", 0))
				_ = rdb.Close()
				stop()
			}
		})
	}
}

package recipes_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bsm/redislock"
	"github.com/moby/locker"
	"github.com/redis/go-redis/v9"
	"github.com/redis/rueidis"
	"github.com/redis/rueidis/rueidislock"
	"golang.org/x/time/rate"
	"k8s.io/client-go/util/workqueue"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/recipes"
	"github.com/inred-go/inred/recipes/redislocker"
	"github.com/inred-go/inred/test/benchtest"
	"github.com/inred-go/inred/test/redistest"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newStore(b *testing.B) *inred.Store {
	store := must(inred.New(inred.Options{}))
	b.Cleanup(func() { _ = store.Close() })
	return store
}

// An impl sets up for a size, and returns one step.
type impl struct {
	name  string
	setup func(b *testing.B, n int) (step func(key string))
}

// compare gives each goroutine its own share of n keys, in random order.
func compare(b *testing.B, sizes []int, impls ...impl) {
	for _, n := range sizes {
		keys := benchtest.Texts("short", n)
		for _, goroutines := range []int{1, 2} {
			for _, impl := range impls {
				b.Run(fmt.Sprintf("n=%d/goroutines=%d/impl=%s", n, goroutines, impl.name), func(b *testing.B) {
					step, share := impl.setup(b, n), n/goroutines
					b.ReportAllocs()
					b.ResetTimer()
					var wg sync.WaitGroup
					for g := range goroutines {
						wg.Go(func() {
							for i := range b.N / goroutines {
								step(keys[g*share+benchtest.Pick(i, share)])
							}
						})
					}
					wg.Wait()
				})
			}
		}
	}
}

// At a million a second every request is allowed, and at one nearly none.
func BenchmarkAllow(b *testing.B) { allow(b, 1e6) }
func BenchmarkDeny(b *testing.B)  { allow(b, 1) }

func allow(b *testing.B, perSecond int) {
	warm := func(n int, step func(string)) func(string) {
		for _, key := range benchtest.Texts("short", n) {
			step(key)
		}
		return step
	}
	compare(b, []int{100, 50_000},
		impl{"inred", func(b *testing.B, n int) func(string) {
			limiter := must(recipes.NewLimiter(newStore(b), "api", recipes.LimiterOptions{Rate: perSecond}))
			return warm(n, func(key string) { must(limiter.Allow(key)) })
		}},
		impl{"x-time-rate", func(_ *testing.B, n int) func(string) {
			var mu sync.Mutex
			limiters := map[string]*rate.Limiter{}
			return warm(n, func(key string) {
				mu.Lock()
				limiter := limiters[key]
				if limiter == nil {
					limiter = rate.NewLimiter(rate.Limit(perSecond), perSecond)
					limiters[key] = limiter
				}
				mu.Unlock()
				limiter.Allow()
			})
		}})
}

func acquireAndRelease(l *recipes.Locker) func(string) {
	return func(key string) { check(must(l.TryAcquire(key, time.Minute)).Release()) }
}

func do(ctx context.Context, l *recipes.Locker) func(string) {
	return func(key string) {
		check(l.Do(ctx, key, time.Minute, func(context.Context, int64) error { return nil }))
	}
}

var keyedMutex = impl{"moby-locker", func(*testing.B, int) func(string) {
	locks := locker.New()
	return func(key string) {
		locks.Lock(key)
		check(locks.Unlock(key))
	}
}}

func BenchmarkLock(b *testing.B) {
	compare(b, []int{1000}, impl{"inred", func(b *testing.B, _ int) func(string) {
		return acquireAndRelease(must(recipes.NewLocker(newStore(b), "locks")))
	}}, keyedMutex)
}

func BenchmarkDo(b *testing.B) {
	compare(b, []int{1000}, impl{"inred", func(b *testing.B, _ int) func(string) {
		return do(b.Context(), must(recipes.NewLocker(newStore(b), "locks")))
	}}, keyedMutex)
}

// A step pushes, claims and acknowledges a job, with n others waiting.
func BenchmarkQueue(b *testing.B) {
	payload := strings.Repeat("p", 100)
	compare(b, []int{2, 200, 50_000},
		impl{"inred", func(b *testing.B, n int) func(string) {
			queue := must(recipes.NewQueue(newStore(b), "jobs", recipes.QueueOptions{}))
			for range n {
				must(queue.Push(payload, 0))
			}
			return func(string) {
				must(queue.Push(payload, 0))
				must(queue.Ack(must(queue.TryClaim()).ID))
			}
		}},
		impl{"k8s-workqueue", func(b *testing.B, n int) func(string) {
			queue := workqueue.NewTypedDelayingQueue[*string]()
			b.Cleanup(queue.ShutDown)
			for range n {
				queue.AddAfter(new(payload), 0)
			}
			return func(string) {
				queue.AddAfter(new(payload), 0)
				job, _ := queue.Get()
				queue.Done(job)
			}
		}})
}

func rueidisOptions(b *testing.B) rueidis.ClientOption {
	return rueidis.ClientOption{
		InitAddress: []string{redistest.Start(b).Socket}, ForceSingleClient: true,
		DialCtxFn: func(ctx context.Context, path string, d *net.Dialer, _ *tls.Config) (net.Conn, error) {
			return d.DialContext(ctx, "unix", path)
		},
	}
}

// Each takes a free lock and releases it, with a context that can end.
func BenchmarkRedisLock(b *testing.B) {
	compare(b, []int{1000},
		impl{"inred", func(b *testing.B, _ int) func(string) {
			client := must(rueidis.NewClient(rueidisOptions(b)))
			b.Cleanup(client.Close)
			return do(b.Context(), must(redislocker.New(b.Context(), client, "locks", redislocker.Options{})))
		}},
		impl{"redislock", func(b *testing.B, _ int) func(string) {
			client := redis.NewClient(&redis.Options{Network: "unix", Addr: redistest.Start(b).Socket})
			b.Cleanup(func() { _ = client.Close() })
			locks := redislock.New(client)
			return func(key string) { check(must(locks.Obtain(b.Context(), key, time.Minute, nil)).Release(b.Context())) }
		}},
		impl{"rueidislock", func(b *testing.B, _ int) func(string) {
			locks := must(rueidislock.NewLocker(rueidislock.LockerOption{ClientOption: rueidisOptions(b), KeyMajority: 1, NoLoopTracking: true}))
			b.Cleanup(locks.Close)
			return func(key string) {
				_, release, err := locks.WithContext(b.Context(), key)
				check(err)
				release()
			}
		}})
}

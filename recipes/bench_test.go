package recipes_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/inred-go/inred/recipes"
)

func BenchmarkLock(b *testing.B) {
	locker := newLocker(b, newStore(b, 64<<20))
	for b.Loop() {
		lease, err := locker.TryAcquire("a", time.Minute)
		if err != nil || lease.Release() != nil {
			b.Fatal("the lock failed", err)
		}
	}
}

func BenchmarkAllow(b *testing.B) {
	limiter := newLimiter(b, newStore(b, 64<<20), recipes.LimiterOptions{Rate: 100})
	for i := 0; b.Loop(); i++ {
		if _, err := limiter.Allow(strconv.Itoa(i % 10_000)); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkPushClaimAck(b *testing.B) {
	for _, waiting := range []int{0, 200, 20_000} {
		b.Run("waiting="+strconv.Itoa(waiting), func(b *testing.B) {
			queue := newQueue(b, newStore(b, 64<<20), 0)
			for range waiting {
				must(queue.Push("job", 0))
			}
			for b.Loop() {
				must(queue.Push("job", 0))
				if !must(queue.Ack(must(queue.TryClaim()).ID)) {
					b.Fatal("the job is lost")
				}
			}
		})
	}
}

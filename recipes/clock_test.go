package recipes_test

import (
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/recipes"
)

// storeWithClock returns a store whose clock stands still until it is moved.
func storeWithClock(t *testing.T) (store *inred.Store, move func(time.Duration)) {
	var moved atomic.Int64
	store = must(inred.New(inred.Options{Pinned: []string{"r:"}, Now: func() time.Time { return time.Unix(2e9, moved.Load()) }}))
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store, func(d time.Duration) { moved.Add(int64(d)) }
}

func TestLimiterGrantsHighRatesExactly(t *testing.T) {
	for _, rate := range []int{300 << 20, 600e6, 1.25e9} {
		for _, n := range []int{1, 1500} {
			store, move := storeWithClock(t)
			limiter := newLimiter(t, store, recipes.LimiterOptions{Rate: rate, Burst: 4 * n})
			granted, start := 0, store.Now()
			for range 1000 {
				move(time.Duration(n))
				for must(limiter.AllowN("k", n)).Allowed {
					granted += n
				}
			}
			earned := (store.Now().Sub(start) - time.Duration(n)).Seconds() * float64(rate)
			assert.InDelta(t, float64(4*n)+earned-float64(n)/2, granted, float64(n)/2+0.001, "%d at a time at %d", n, rate)
		}
	}
}

func TestLimiterGrantsAWholeBurstAtAnUnevenRate(t *testing.T) {
	store, move := storeWithClock(t)
	limiter := newLimiter(t, store, recipes.LimiterOptions{Rate: 7})
	for left := 6; left >= 0; left-- {
		require.Equal(t, recipes.Decision{Allowed: true, Remaining: left}, must(limiter.Allow("k")))
	}
	require.Equal(t, recipes.Decision{RetryAfter: time.Second/7 + 1}, must(limiter.Allow("k")))
	move(time.Second)
	require.True(t, must(limiter.AllowN("k", 7)).Allowed)
}

func TestLimiterTakesAStepBackForNoTime(t *testing.T) {
	for _, step := range []time.Duration{time.Millisecond, time.Hour} {
		store, move := storeWithClock(t)
		limiter := newLimiter(t, store, recipes.LimiterOptions{Rate: 10})
		cramped := must(recipes.NewLimiter(store, "r:cramped", recipes.LimiterOptions{Rate: 10, MaxMemory: 1}))
		must(limiter.Allow("light"))
		must(limiter.AllowN("heavy", 10))
		must(cramped.AllowN("heavy", 10))
		must(store.HSet("r:keys", "only a time", strconv.FormatInt(store.Now().Add(time.Second).UnixNano(), 10)))
		move(-step)
		assert.Equal(t, recipes.Decision{Allowed: true, Remaining: 8}, must(limiter.Allow("light")))
		for _, want := range []recipes.Decision{{RetryAfter: 100 * time.Millisecond}, {Allowed: true}} {
			assert.Equal(t, want, must(limiter.Allow("heavy")))
			assert.Equal(t, want, must(limiter.Allow("only a time")))
			assert.Equal(t, want, must(cramped.Allow("heavy")))
			move(100 * time.Millisecond)
		}
	}
}

func TestALeaseOutlastsAStepBackByItsTermAtMost(t *testing.T) {
	store, move := storeWithClock(t)
	locker := must(recipes.NewLocker(store, "r"))
	first := must(locker.TryAcquire("l", time.Second))
	require.NoError(t, first.Renew(time.Minute))
	for _, d := range []time.Duration{-time.Hour, time.Minute} {
		move(d)
		_, err := locker.TryAcquire("l", time.Second)
		require.ErrorIs(t, err, recipes.ErrLocked)
	}
	move(time.Millisecond)
	second := must(locker.TryAcquire("l", time.Second))
	assert.Greater(t, second.Fence(), first.Fence())
	require.ErrorIs(t, first.Release(), recipes.ErrLeaseLost)
	require.NoError(t, second.Release())
	assert.Equal(t, []string{"r:fence"}, must(store.Keys("*")))
}

func TestJobsKeepTheirDelaysAndTimesAcrossAStepBack(t *testing.T) {
	store, move := storeWithClock(t)
	queue := newQueue(t, store, time.Minute)
	must(queue.PushAt("claimed", store.Now().Add(time.Second)))
	move(time.Second)
	must(queue.TryClaim())
	must(queue.PushAt("dated", store.Now().Add(time.Second)))
	must(queue.Push("delayed", 10*time.Second))
	must(queue.Push("due", 0))
	move(-time.Hour)
	must(queue.Push("after", 0))
	start := store.Now()
	for _, want := range []struct {
		payload string
		at      time.Duration
	}{{"due", 0}, {"after", 0}, {"delayed", 10 * time.Second}, {"claimed", time.Minute}, {"dated", time.Hour + time.Second}} {
		if wait := want.at - store.Now().Sub(start); wait > 0 {
			move(wait - time.Millisecond)
			_, err := queue.TryClaim()
			require.ErrorIs(t, err, recipes.ErrNoJob, want.payload)
			move(time.Millisecond)
		}
		job := must(queue.TryClaim())
		require.Equal(t, want.payload, job.Payload)
		must(queue.Ack(job.ID))
	}
	assert.Equal(t, []string{"last"}, must(store.HKeys("r:jobs")))
}

func TestPollingAloneFollowsAStepBack(t *testing.T) {
	store, move := storeWithClock(t)
	queue := newQueue(t, store, time.Minute)
	must(queue.Push("delayed", time.Second))
	move(-time.Hour)
	_, err := queue.TryClaim()
	require.ErrorIs(t, err, recipes.ErrNoJob)
	move(time.Second)
	assert.Equal(t, "delayed", must(queue.TryClaim()).Payload)
}

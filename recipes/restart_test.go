package recipes_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/recipes"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestRecipesOutlastARestart(t *testing.T) {
	for _, rewrite := range []bool{false, true} {
		dir, start := t.TempDir(), time.Now().Truncate(time.Second)
		run := func(after time.Duration, work func(*recipes.Locker, *recipes.Limiter, *recipes.Queue)) {
			s := must(aof.Open(dir, aof.Options{Store: inred.Options{Pinned: []string{"r:"}, Now: func() time.Time { return start.Add(after) }}}))
			defer func() { assert.NoError(t, s.Close()) }()
			work(must(recipes.NewLocker(s.Store, "r")),
				must(recipes.NewLimiter(s.Store, "r", recipes.LimiterOptions{Rate: 1, Per: time.Minute})),
				must(recipes.NewQueue(s.Store, "r", recipes.QueueOptions{Lease: time.Minute})))
			if rewrite {
				require.NoError(t, s.Rewrite(t.Context()))
			}
		}
		var fence int64
		var claimed, later string
		run(0, func(locker *recipes.Locker, limiter *recipes.Limiter, queue *recipes.Queue) {
			lease := must(locker.TryAcquire("l", time.Millisecond))
			require.NoError(t, lease.Renew(time.Minute))
			fence = lease.Fence()
			assert.True(t, must(limiter.Allow("k")).Allowed)
			assert.True(t, must(queue.Ack(must(queue.Push("done", 0)))))
			claimed, later = must(queue.Push("claimed", 0)), must(queue.Push("later", 90*time.Second))
			must(queue.TryClaim())
		})
		run(time.Second, func(locker *recipes.Locker, limiter *recipes.Limiter, queue *recipes.Queue) {
			_, err := locker.TryAcquire("l", time.Minute)
			require.ErrorIs(t, err, recipes.ErrLocked)
			assert.Equal(t, recipes.Decision{RetryAfter: 59 * time.Second}, must(limiter.Allow("k")))
			_, err = queue.TryClaim()
			require.ErrorIs(t, err, recipes.ErrNoJob)
		})
		run(2*time.Minute, func(locker *recipes.Locker, limiter *recipes.Limiter, queue *recipes.Queue) {
			assert.Greater(t, must(locker.TryAcquire("l", time.Minute)).Fence(), fence)
			assert.True(t, must(limiter.Allow("k")).Allowed)
			assert.Equal(t, recipes.Job{ID: claimed, Payload: "claimed", Attempt: 2}, must(queue.TryClaim()))
			assert.Equal(t, recipes.Job{ID: later, Payload: "later", Attempt: 1}, must(queue.TryClaim()))
			assert.Equal(t, 2, must(queue.Len()))
		})
	}
}

// A crash takes the writes since the last save or sync, but not the numbers
// that they handed out.
func TestNumbersDoNotRepeatAfterLostWrites(t *testing.T) {
	start := time.Now()
	at := func(after time.Duration) *inred.Store {
		s := must(inred.New(inred.Options{Pinned: []string{"r:"}, Now: func() time.Time { return start.Add(after) }}))
		t.Cleanup(func() { assert.NoError(t, s.Close()) })
		return s
	}
	draw := func(s *inred.Store) (fence int64, id string) {
		lease := must(must(recipes.NewLocker(s, "r")).TryAcquire("l", time.Minute))
		require.NoError(t, lease.Release())
		return lease.Fence(), must(newQueue(t, s, 0).Push("job", 0))
	}
	crashed, restored := at(0), at(time.Second)
	draw(crashed)
	var file bytes.Buffer
	must(crashed.Save(&file))
	lostFence, lostID := draw(crashed)

	must(restored.Load(&file))
	fence, id := draw(restored)
	assert.Greater(t, fence, lostFence)
	assert.Greater(t, id, lostID)
}

func TestTheLogKeepsEveryChange(t *testing.T) {
	dir, start := t.TempDir(), time.Now()
	open := func() *aof.Store {
		return must(aof.Open(dir, aof.Options{Store: inred.Options{Now: func() time.Time { return start }}}))
	}
	contents := func(s *inred.Store) []any {
		return []any{
			must(s.HGetAll("r:jobs")), must(s.ZRangeWithScores("r:due", 0, -1)), must(s.Get("r:clock")),
			must(s.HGetAll("r:keys")), must(s.HExpireTime("r:keys", "k")), must(s.Get("r:fence")), must(s.Get("r:lock:l")),
		}
	}
	s := open()
	limiter := newLimiter(t, s.Store, recipes.LimiterOptions{Rate: 100})
	for range 3 {
		must(limiter.Allow("k"))
	}
	must(newLocker(t, s.Store).TryAcquire("l", time.Minute))
	queue := must(recipes.NewQueue(s.Store, "r", recipes.QueueOptions{MaxAttempts: 1}))
	for _, key := range []string{"a", "b", "c", "c"} {
		must(queue.PushArgs("job", recipes.PushArgs{Key: key, Replace: true}))
	}
	first := must(queue.TryClaim())
	require.NoError(t, errors.Join(queue.Fail(first, nil), queue.Fail(must(queue.TryClaim()), nil)))
	require.True(t, must(queue.Retry(first.ID)))
	want := contents(s.Store)
	require.NoError(t, s.Close())

	s = open()
	defer s.Close()
	assert.Equal(t, want, contents(s.Store))
}

package recipes_test

import (
	"errors"
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/recipes"
)

var writeFixture = flag.Bool("write-fixture", false, "write testdata/keys.rdb, which must not change once released")

// The fixture has each form that the first version lacks, whose own is in test/released.
func TestFixture(t *testing.T) {
	const file = "testdata/keys.rdb"
	start := time.Unix(1_800_000_000, 0)
	open := func(now time.Time) (*inred.Store, *recipes.Locker, *recipes.Limiter, *recipes.Queue) {
		s := must(inred.New(inred.Options{Now: func() time.Time { return now }}))
		t.Cleanup(func() { assert.NoError(t, s.Close()) })
		return s, must(recipes.NewLocker(s, "r:lock")),
			must(recipes.NewLimiter(s, "r:limit", recipes.LimiterOptions{Rate: 7, Per: time.Minute})),
			must(recipes.NewQueue(s, "r:jobs", recipes.QueueOptions{MaxAttempts: 1}))
	}
	if *writeFixture {
		s, locker, limiter, queue := open(start)
		must(locker.TryAcquire("held", time.Minute))
		require.NoError(t, must(locker.TryAcquire("renewed", time.Second)).Renew(time.Minute))
		must(limiter.AllowN("client", 3))
		must(queue.PushArgs("dead", recipes.PushArgs{Key: "gone"}))
		require.NoError(t, queue.Fail(must(queue.TryClaim()), errors.New("no luck")))
		must(queue.Push("due", 0))
		must(queue.PushArgs("later", recipes.PushArgs{At: start.Add(time.Minute), Key: "a key"}))
		require.NoError(t, queue.Repeat(t.Context(), "hourly", "tick", times{}))
		must(s.SaveFile(t.Context(), file, inred.SaveOptions{}))
	}

	for _, now := range []time.Time{start, start.Add(-24 * time.Hour)} {
		s, locker, limiter, queue := open(now)
		must(s.LoadFile(t.Context(), file, inred.LoadOptions{}))
		for _, lock := range []string{"held", "renewed"} {
			_, err := locker.TryAcquire(lock, time.Minute)
			require.ErrorIs(t, err, recipes.ErrLocked)
			assert.Equal(t, time.Minute, must(s.TTL("r:lock:lock:"+lock)))
		}
		assert.Equal(t, recipes.Decision{Allowed: true}, must(limiter.AllowN("client", 4)))
		assert.Equal(t, "due", must(queue.TryClaim()).Payload)
		id, err := queue.PushArgs("again", recipes.PushArgs{Key: "a key"})
		require.ErrorIs(t, err, recipes.ErrDuplicate)
		assert.EqualValues(t, start.Add(time.Minute).UnixMilli(), must(s.ZScore("r:jobs:due", id)))
		assert.Equal(t, 2, must(queue.Len()))
		dead := deadOf(t, queue)
		require.Len(t, dead, 1)
		assert.Equal(t, recipes.DeadJob{Job: recipes.Job{ID: dead[0].ID, Payload: "dead", Attempt: 1, Key: "gone"}, Reason: "no luck", Died: start}, dead[0])
	}

	s, _, _, queue := open(start.Add(time.Hour))
	must(s.LoadFile(t.Context(), file, inred.LoadOptions{}))
	require.NoError(t, queue.Repeat(t.Context(), "hourly", "tick", times{start.Add(-time.Hour), start.Add(time.Hour)}))
	assert.True(t, must(queue.Cancel("hourly")), "the time that was missed")
}

func TestFixtureOfAJobThatWasReset(t *testing.T) {
	const id = "0006651729dc8000"
	s := newStore(t, 0)
	must(s.HSet("r:jobs", id, "payload", id+"#", "2/3 a/b c", "=a/b c", id))
	must(s.ZAdd("r:due", inred.Z{Member: id}))
	assert.Equal(t, recipes.Job{ID: id, Payload: "payload", Attempt: 3, Key: "a/b c", Resets: 3}, must(newQueue(t, s, 0).TryClaim()))
	assert.Equal(t, "3/3 a/b c", must(s.HGet("r:jobs", id+"#")))
}

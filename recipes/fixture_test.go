package recipes_test

import (
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/recipes"
)

var writeFixture = flag.Bool("write-fixture", false, "write testdata/terms.rdb, which must not change once released")

// The fixture has the keys that let the recipes outlast a step back of the clock.
func TestFixtureWithTerms(t *testing.T) {
	const file = "testdata/terms.rdb"
	start := time.Unix(1_800_000_000, 0)
	open := func(now time.Time) (*inred.Store, *recipes.Locker, *recipes.Limiter, *recipes.Queue) {
		s := must(inred.New(inred.Options{Pinned: []string{"r:"}, Now: func() time.Time { return now }}))
		t.Cleanup(func() { assert.NoError(t, s.Close()) })
		return s, must(recipes.NewLocker(s, "r:lock")),
			must(recipes.NewLimiter(s, "r:limit", recipes.LimiterOptions{Rate: 7, Per: time.Minute})),
			must(recipes.NewQueue(s, "r:jobs", recipes.QueueOptions{}))
	}
	if *writeFixture {
		s, locker, limiter, queue := open(start)
		must(locker.TryAcquire("held", time.Minute))
		must(limiter.AllowN("client", 3))
		must(queue.Push("due", 0))
		must(queue.Push("later", time.Hour))
		must(s.SaveFile(t.Context(), file, inred.SaveOptions{}))
	}

	for _, now := range []time.Time{start, start.Add(-24 * time.Hour)} {
		s, locker, limiter, queue := open(now)
		must(s.LoadFile(t.Context(), file, inred.LoadOptions{}))
		_, err := locker.TryAcquire("held", time.Minute)
		require.ErrorIs(t, err, recipes.ErrLocked)
		assert.Equal(t, recipes.Decision{Allowed: true}, must(limiter.AllowN("client", 4)))
		assert.Equal(t, "due", must(queue.TryClaim()).Payload)
		_, err = queue.TryClaim()
		require.ErrorIs(t, err, recipes.ErrNoJob)
		assert.Equal(t, 2, must(queue.Len()))
	}
}

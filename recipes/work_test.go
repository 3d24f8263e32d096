package recipes_test

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/recipes"
)

func forTime(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

func TestWorkRunsLongJobsOnceAndFewAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, start := newQueue(t, newStore(t, 0), time.Second), time.Now()
		for range 7 {
			must(queue.Push("job", 0))
		}
		var mu sync.Mutex
		var began []time.Duration
		require.NoError(t, queue.Work(forTime(t, 3*time.Minute-time.Second), recipes.WorkOptions{Workers: 3}, func(ctx context.Context, _ recipes.Job) error {
			mu.Lock()
			began = append(began, time.Since(start)/time.Minute)
			mu.Unlock()
			time.Sleep(time.Minute)
			return ctx.Err()
		}))
		assert.Equal(t, []time.Duration{0, 0, 0, 1, 1, 1, 2}, began)
		assert.Equal(t, 3*time.Minute, time.Since(start), "the last job ends within the grace")
		assert.Zero(t, must(queue.Len()))
	})
}

func TestWorkOutlivesItsHandlers(t *testing.T) {
	var logged strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&logged, nil)))
	synctest.Test(t, func(t *testing.T) {
		queue := must(recipes.NewQueue(newStore(t, 0), "r", recipes.QueueOptions{MaxAttempts: 2}))
		for _, payload := range []string{"error", "panic", "exit", "second try"} {
			must(queue.Push(payload, 0))
		}
		require.NoError(t, queue.Work(forTime(t, time.Minute), recipes.WorkOptions{}, func(_ context.Context, job recipes.Job) error {
			switch {
			case job.Payload == "panic":
				panic("boom")
			case job.Payload == "exit":
				runtime.Goexit()
			case job.Payload == "error" || job.Attempt == 1:
				return errors.New("no luck")
			}
			return nil
		}))
		var reasons []string
		for _, dead := range deadOf(t, queue) {
			assert.Equal(t, 2, dead.Attempt)
			reasons = append(reasons, strings.Split(dead.Reason, "\n")[0])
		}
		assert.Equal(t, []string{"no luck", "panic: boom", "the handler ended its goroutine"}, reasons)
		assert.Zero(t, must(queue.Len()))
	})
	assert.Equal(t, 2, strings.Count(logged.String(), "panic: boom"))
}

func untilInterrupted(ctx context.Context, _ recipes.Job) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestShutdownGivesAnInterruptedJobBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := must(recipes.NewQueue(newStore(t, 0), "r", recipes.QueueOptions{MaxAttempts: 1}))
		id := must(queue.PushArgs("job", recipes.PushArgs{Key: "k"}))
		for grace, took := range map[time.Duration]time.Duration{-1: time.Minute, 0: 70 * time.Second, time.Minute: 2 * time.Minute} {
			start := time.Now()
			require.NoError(t, queue.Work(forTime(t, time.Minute), recipes.WorkOptions{Grace: grace}, untilInterrupted))
			assert.Equal(t, took, time.Since(start))
		}
		assert.Equal(t, recipes.Job{ID: id, Payload: "job", Attempt: 1, Key: "k", Resets: 3}, must(queue.TryClaim()))
	})
}

func TestWorkNoticesAReplacementAndAClosedStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newStore(t, 0)
		queue := newQueue(t, store, 3*time.Second)
		must(queue.PushArgs("old", recipes.PushArgs{Key: "k"}))
		var causes []error
		err := queue.Work(t.Context(), recipes.WorkOptions{}, func(ctx context.Context, job recipes.Job) error {
			if job.Payload == "old" {
				must(queue.PushArgs("new", recipes.PushArgs{Key: "k", Replace: true}))
			} else {
				assert.NoError(t, store.Close())
			}
			<-ctx.Done()
			causes = append(causes, context.Cause(ctx))
			return nil
		})
		require.ErrorIs(t, err, inred.ErrClosed)
		assert.Equal(t, []error{recipes.ErrLeaseLost, inred.ErrClosed}, causes)
	})
}

// times is a Schedule that ends.
type times []time.Time

func (s times) Next(t time.Time) time.Time {
	for _, next := range s {
		if next.After(t) {
			return next
		}
	}
	return time.Time{}
}

func TestRepeatPushesOnceForEachTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, start := newStore(t, 0), time.Now()
		var ran []time.Duration
		run := func(d, eachTakes time.Duration) {
			ctx := forTime(t, d)
			together(3, func(worker int) {
				queue := newQueue(t, store, 0)
				if worker > 0 {
					assert.NoError(t, queue.Repeat(ctx, "report", "job", recipes.Every(10*time.Second)))
					return
				}
				assert.NoError(t, queue.Work(ctx, recipes.WorkOptions{Workers: 2, Grace: time.Hour}, func(context.Context, recipes.Job) error {
					ran = append(ran, time.Since(start)/time.Second)
					time.Sleep(eachTakes)
					return nil
				}))
			})
		}
		run(25*time.Second, 0)
		run(10*time.Second, 0) // a restart keeps the rhythm
		time.Sleep(68 * time.Second)
		run(35*time.Second, 15*time.Second) // one job for all that were missed, and none beside a running one
		assert.Equal(t, []time.Duration{10, 20, 30, 103, 123}, ran)
	})
}

func TestRepeatAcrossStepsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var behind atomic.Int64
		store := must(inred.New(inred.Options{Now: func() time.Time { return time.Now().Add(-time.Duration(behind.Load())) }}))
		defer store.Close()
		queue, start := newQueue(t, store, 0), time.Now()
		go func() { assert.NoError(t, queue.Repeat(t.Context(), "k", "job", recipes.Every(time.Minute))) }()
		for _, next := range []struct{ step, at time.Duration }{{0, 60}, {5, 125}, {86400, 186}} {
			behind.Add(int64(next.step * time.Second))
			must(queue.Ack(must(queue.Claim(t.Context())).ID))
			assert.Equal(t, next.at, time.Since(start)/time.Second)
			synctest.Wait()
		}
	})
}

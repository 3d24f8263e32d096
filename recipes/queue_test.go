package recipes_test

import (
	"bytes"
	"context"
	"errors"
	"strconv"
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

func newQueue(t testing.TB, store *inred.Store, lease time.Duration) *recipes.Queue {
	t.Helper()
	queue, err := recipes.NewQueue(store, "r", recipes.QueueOptions{Lease: lease})
	require.NoError(t, err)
	return queue
}

func TestQueueDeliversWhenDueUntilAcknowledged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, start := newQueue(t, newStore(t, 0), time.Minute), time.Now()
		claim := func(payload string, attempt int, at time.Duration) recipes.Job {
			t.Helper()
			job, err := queue.Claim(t.Context())
			require.NoError(t, err)
			require.Equal(t, recipes.Job{ID: job.ID, Payload: payload, Attempt: attempt}, job)
			require.Equal(t, at, time.Since(start))
			return job
		}
		ack := func(id string, want bool) {
			t.Helper()
			removed, err := queue.Ack(id)
			require.NoError(t, err)
			require.Equal(t, want, removed)
		}
		_, err := queue.Push("late", time.Hour-time.Microsecond)
		require.NoError(t, err)
		cancelled, err := queue.Push("cancelled", time.Second)
		require.NoError(t, err)
		ack(cancelled, true)
		ack("last", false)
		_, err = queue.TryClaim()
		require.ErrorIs(t, err, recipes.ErrNoJob)

		time.AfterFunc(time.Millisecond, func() {
			_, err := queue.Push("soon", 0)
			assert.NoError(t, err)
		})
		first := claim("soon", 1, time.Millisecond)
		second := claim("soon", 2, time.Minute+time.Millisecond)
		require.ErrorIs(t, queue.Delay(first, 0), recipes.ErrLeaseLost)
		require.NoError(t, queue.Delay(second, time.Second-time.Millisecond))
		third := claim("soon", 3, time.Minute+time.Second)
		ack(third.ID, true)
		ack(third.ID, false)
		require.ErrorIs(t, queue.Delay(third, 0), recipes.ErrLeaseLost)
		claim("late", 1, time.Hour)
	})
}

func TestQueueSurvivesASave(t *testing.T) {
	store, restored := newStore(t, 0), newStore(t, 0)
	id, err := newQueue(t, store, 0).PushAt("job", time.Time{})
	require.NoError(t, err)
	var file bytes.Buffer
	_, err = store.Save(&file)
	require.NoError(t, err)
	_, err = restored.Load(&file)
	require.NoError(t, err)
	job, err := newQueue(t, restored, 0).TryClaim()
	require.NoError(t, err)
	assert.Equal(t, recipes.Job{ID: id, Payload: "job", Attempt: 1}, job)
}

func TestFullQueueDrainsInOrder(t *testing.T) {
	store := newStore(t, bound)
	queue, pushed := newQueue(t, store, time.Hour), 0
	_, err := queue.Push(strings.Repeat("x", 2*bound), 0)
	require.ErrorIs(t, err, inred.ErrOutOfMemory)
	for ; ; pushed++ {
		if _, err := queue.Push(strconv.Itoa(pushed), 0); err != nil {
			require.ErrorIs(t, err, inred.ErrOutOfMemory)
			break
		}
	}
	require.Greater(t, pushed, 500)
	require.NoError(t, store.SetMaxMemory(1))
	for i := range pushed {
		job, err := queue.TryClaim()
		require.NoError(t, err)
		require.Equal(t, strconv.Itoa(i), job.Payload)
		require.NoError(t, queue.Delay(job, time.Hour))
		removed, err := queue.Ack(job.ID)
		require.NoError(t, err)
		require.True(t, removed)
	}
	left, err := queue.Len()
	require.NoError(t, err)
	assert.Zero(t, left)
	fields, err := store.HKeys("r:jobs")
	require.NoError(t, err)
	assert.Equal(t, []string{"last"}, fields)
}

func TestQueueLosesNoJobInAFullStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const producers, each = 4, 300
		store := newStore(t, bound)
		queue, padding := newQueue(t, store, time.Second), strings.Repeat(" ", 1000)
		ctx, finish := context.WithTimeout(t.Context(), time.Hour)
		defer finish()
		var done sync.Map
		var acknowledged, refused atomic.Int64
		produce := func(worker int) {
			write := churn(t, store, worker)
			for i := 0; i < each && ctx.Err() == nil; {
				write()
				if _, err := queue.Push(strconv.Itoa(worker*each+i)+padding, time.Duration(i)*time.Millisecond); errors.Is(err, inred.ErrOutOfMemory) {
					refused.Add(1)
					time.Sleep(100 * time.Millisecond)
				} else if assert.NoError(t, err) {
					i++
				}
			}
		}
		consume := func() {
			for n := 0; ; n++ {
				job, err := queue.Claim(ctx)
				if err != nil {
					assert.ErrorIs(t, err, context.Canceled)
					return
				}
				if n%3 == 0 {
					continue // as if the worker had died
				}
				_, twice := done.LoadOrStore(job.Payload, nil)
				removed, err := queue.Ack(job.ID)
				assert.True(t, err == nil && removed && !twice)
				if acknowledged.Add(1) == producers*each {
					finish()
				}
			}
		}
		together(2*producers, func(worker int) {
			if worker < producers {
				produce(worker)
			} else {
				consume()
			}
		})
		assert.EqualValues(t, producers*each, acknowledged.Load())
		assert.Positive(t, refused.Load(), "the store was full")
	})
}

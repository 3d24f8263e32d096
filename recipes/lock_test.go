package recipes_test

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/recipes"
)

func newLocker(t testing.TB, store *inred.Store) *recipes.Locker {
	t.Helper()
	locker, err := recipes.NewLocker(store, "r")
	require.NoError(t, err)
	return locker
}

func TestLeaseEndsAndPassesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		locker := newLocker(t, newStore(t, 0))
		first, err := locker.TryAcquire("a", time.Minute)
		require.NoError(t, err)
		_, err = locker.TryAcquire("a", time.Minute)
		require.ErrorIs(t, err, recipes.ErrLocked)
		_, err = locker.TryAcquire("b", 0)
		require.ErrorIs(t, err, inred.ErrInvalidTTL)
		require.ErrorIs(t, first.Renew(0), inred.ErrInvalidTTL)

		start := time.Now()
		time.Sleep(30 * time.Second)
		require.NoError(t, first.Renew(time.Minute))
		second, err := locker.Acquire(t.Context(), "a", time.Minute)
		require.NoError(t, err)
		assert.Equal(t, 90*time.Second+time.Millisecond, time.Since(start))
		assert.Greater(t, second.Fence(), first.Fence())
		assert.NotEqual(t, first.Token(), second.Token())

		require.ErrorIs(t, first.Renew(time.Minute), recipes.ErrLeaseLost)
		require.ErrorIs(t, first.Release(), recipes.ErrLeaseLost)
		require.NoError(t, second.Release())
		require.ErrorIs(t, second.Renew(time.Minute), recipes.ErrLeaseLost)

		time.Sleep(time.Millisecond)
		restarted, err := newLocker(t, newStore(t, 0)).TryAcquire("a", time.Minute)
		require.NoError(t, err)
		assert.Greater(t, restarted.Fence(), second.Fence())
	})
}

func TestAcquireWakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const pause = 10 * time.Millisecond
		store := newStore(t, 0)
		locker := newLocker(t, store)
		held, err := locker.TryAcquire("a", time.Hour)
		require.NoError(t, err)
		start := time.Now()

		ctx, cancel := context.WithTimeout(t.Context(), pause)
		defer cancel()
		_, err = locker.Acquire(ctx, "a", time.Hour)
		require.ErrorIs(t, err, context.DeadlineExceeded)

		time.AfterFunc(pause, func() { assert.NoError(t, held.Release()) })
		_, err = locker.Acquire(t.Context(), "a", time.Hour)
		require.NoError(t, err)

		time.AfterFunc(pause, func() { assert.NoError(t, store.Close()) })
		_, err = locker.Acquire(t.Context(), "a", time.Hour)
		require.ErrorIs(t, err, inred.ErrClosed)
		assert.Equal(t, 3*pause, time.Since(start))
	})
}

func TestDoRenewsAndNoticesALoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newStore(t, 0)
		locker, failure := newLocker(t, store), errors.New("failure")
		require.Equal(t, failure, locker.Do(t.Context(), "a", time.Second, func(ctx context.Context, _ int64) error {
			time.Sleep(time.Minute)
			_, err := locker.TryAcquire("a", time.Second)
			assert.ErrorIs(t, err, recipes.ErrLocked)
			assert.NoError(t, ctx.Err())
			return failure
		}))
		assert.Panics(t, func() {
			_ = locker.Do(t.Context(), "a", time.Hour, func(context.Context, int64) error { panic("stop") })
		})
		start := time.Now()
		err := locker.Do(t.Context(), "a", 3*time.Second, func(ctx context.Context, _ int64) error {
			assert.NoError(t, store.FlushAll())
			<-ctx.Done()
			assert.ErrorIs(t, context.Cause(ctx), recipes.ErrLeaseLost)
			return nil
		})
		require.ErrorIs(t, err, recipes.ErrLeaseLost)
		assert.Equal(t, time.Second, time.Since(start))
	})
}

func TestLockHasOneHolderWhileTheStoreEvicts(t *testing.T) {
	store := newStore(t, bound)
	locker := newLocker(t, store)
	var holders, fence atomic.Int64
	together(8, func(worker int) {
		write := churn(t, store, worker)
		for range 150 {
			lease, err := locker.Acquire(t.Context(), "a", time.Hour)
			if !assert.NoError(t, err) {
				return
			}
			assert.EqualValues(t, 1, holders.Add(1))
			assert.Less(t, fence.Swap(lease.Fence()), lease.Fence())
			write()
			runtime.Gosched()
			holders.Add(-1)
			assert.NoError(t, lease.Release())
		}
	})
	assert.Greater(t, store.Stats().Evicted, int64(1000))
}

func TestLeaseOutlivesAFullStore(t *testing.T) {
	store := newStore(t, 0)
	locker := newLocker(t, store)
	lease, err := locker.TryAcquire("a", time.Hour)
	require.NoError(t, err)
	overfill(t, store)
	_, err = locker.TryAcquire("a", time.Hour)
	require.ErrorIs(t, err, recipes.ErrLocked)
	_, err = locker.TryAcquire("b", time.Hour)
	require.ErrorIs(t, err, inred.ErrOutOfMemory)
	require.NoError(t, lease.Renew(time.Hour))
	require.NoError(t, lease.Release())
}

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

func TestDoReenters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newStore(t, 0)
		locker, twin, other := newLocker(t, store), newLocker(t, store), must(recipes.NewLocker(store, "r:other"))
		locked := func() bool { return len(must(store.Keys("r:lock:a"))) == 1 }
		var kept context.Context
		var first int64
		require.NoError(t, locker.Do(t.Context(), "a", time.Second, func(ctx context.Context, outer int64) error {
			kept, first = context.WithoutCancel(ctx), outer
			assert.NoError(t, other.Do(ctx, "a", time.Second, func(ctx context.Context, _ int64) error {
				_, err := other.TryAcquire("a", time.Second)
				assert.ErrorIs(t, err, recipes.ErrLocked, "a lock of the same name elsewhere is taken")
				return twin.Do(ctx, "a", time.Nanosecond, func(_ context.Context, inner int64) error {
					time.Sleep(time.Minute)
					assert.Equal(t, outer, inner)
					return nil
				})
			}))
			lease := must(locker.Acquire(ctx, "a", time.Second))
			assert.NoError(t, lease.Renew(time.Nanosecond))
			time.Sleep(time.Minute)
			assert.NoError(t, lease.Release())
			assert.ErrorIs(t, lease.Release(), recipes.ErrLeaseLost)
			assert.ErrorIs(t, lease.Renew(time.Second), recipes.ErrLeaseLost)
			assert.True(t, locked())
			return ctx.Err()
		}))
		assert.False(t, locked())

		// A context that outlives its Do holds nothing, and the last to leave frees the lock.
		require.NoError(t, locker.Do(kept, "a", time.Second, func(ctx context.Context, fence int64) error {
			assert.Greater(t, fence, first)
			go func() {
				assert.NoError(t, locker.Do(ctx, "a", time.Second, func(context.Context, int64) error {
					time.Sleep(time.Minute)
					return nil
				}))
			}()
			synctest.Wait()
			return nil
		}))
		time.Sleep(59 * time.Second)
		assert.True(t, locked())
		time.Sleep(time.Second)
		synctest.Wait()
		assert.False(t, locked())

		err := locker.Do(t.Context(), "a", time.Second, func(ctx context.Context, _ int64) error {
			assert.NoError(t, store.FlushAll())
			_, err := locker.Acquire(ctx, "a", time.Second)
			assert.ErrorIs(t, err, recipes.ErrLeaseLost, "a lost lease is not entered")
			return nil
		})
		require.ErrorIs(t, err, recipes.ErrLeaseLost)
	})
}

func TestAReenteredLeaseLastsAsLongAsItAsked(t *testing.T) {
	for _, first := range []time.Duration{time.Hour, time.Second} {
		synctest.Test(t, func(t *testing.T) {
			locker := newLocker(t, newStore(t, 0))
			require.NoError(t, locker.Do(t.Context(), "a", time.Second, func(ctx context.Context, _ int64) error {
				if lease := must(locker.Acquire(ctx, "a", first)); first < time.Hour {
					assert.NoError(t, lease.Renew(time.Hour))
				}
				time.Sleep(time.Minute)
				return locker.Do(ctx, "a", time.Second, func(context.Context, int64) error { return nil })
			}))
			time.Sleep(59 * time.Minute)
			_, err := locker.TryAcquire("a", time.Second)
			require.ErrorIs(t, err, recipes.ErrLocked)
			time.Sleep(time.Second)
			must(locker.TryAcquire("a", time.Second))
		})
	}
}

// unreliable grants every lock, and renews as it is told.
type unreliable struct {
	recipes.LockBackend
	renew func(context.Context) error
}

func (*unreliable) Take(context.Context, string, time.Duration) (string, int64, error) {
	return "token", 1, nil
}

func (u *unreliable) Renew(ctx context.Context, _, _ string, _ time.Duration) error {
	return u.renew(ctx)
}

func (*unreliable) Release(context.Context, string, string) error { return nil }

func TestDoBearsFailedRenewalsWhileTheLeaseLasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		locker := recipes.NewLockerOn(&unreliable{renew: func(ctx context.Context) error {
			switch since := time.Since(start); {
			case since < 25*time.Second:
				return errors.New("unreachable")
			case since < 30*time.Second:
				time.Sleep(2 * time.Second)
				return nil
			}
			<-ctx.Done()
			return ctx.Err()
		}})
		err := locker.Do(t.Context(), "a", 30*time.Second, func(ctx context.Context, _ int64) error {
			<-ctx.Done()
			assert.ErrorIs(t, context.Cause(ctx), recipes.ErrLeaseLost)
			return nil
		})
		require.ErrorIs(t, err, recipes.ErrLeaseLost)
		assert.Equal(t, 55*time.Second, time.Since(start), "a ttl from the request that succeeded")
	})
}

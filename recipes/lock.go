package recipes

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
)

// A Locker grants leases on any number of locks. A lease ends by itself, so a
// holder that hangs or dies blocks nobody for long. It is safe for concurrent use.
//
// The locks of [NewLocker] are for the goroutines of one process. Package
// [github.com/inred-go/inred/recipes/redislocker] makes a Locker for many processes.
type Locker struct{ backend LockBackend }

// A LockBackend is where a Locker keeps its locks. It must be safe for concurrent
// use and comparable, as a pointer is. A ttl is always positive.
type LockBackend interface {
	// Take grants a free lock, with a token that no other lease has and a fencing
	// number above all earlier ones, or returns ErrLocked.
	Take(ctx context.Context, lock string, ttl time.Duration) (token string, fence int64, err error)
	// Wait returns when the lock may be free.
	Wait(ctx context.Context, lock string) error
	// Renew makes the token's lease end ttl from now, or returns ErrLeaseLost.
	Renew(ctx context.Context, lock, token string, ttl time.Duration) error
	// Release ends the token's lease, or returns ErrLeaseLost.
	Release(ctx context.Context, lock, token string) error
}

// NewLockerOn returns the locks of a backend.
func NewLockerOn(backend LockBackend) *Locker { return &Locker{backend} }

// A Lease is one grant of a lock. It is safe for concurrent use.
type Lease struct {
	backend     LockBackend
	lock, token string
	fence       int64
	ttl         time.Duration

	first    *Lease                    // the lease that this one re-entered, or nil
	holders  atomic.Int32              // of a first lease: itself and those that re-entered, until released
	promised atomic.Pointer[time.Time] // of a first lease: the latest end that one of those asked for
	released atomic.Bool
}

// TryAcquire takes a lock for ttl, or returns ErrLocked.
func (l *Locker) TryAcquire(lock string, ttl time.Duration) (*Lease, error) {
	if ttl <= 0 {
		return nil, inred.ErrInvalidTTL
	}
	return l.take(context.Background(), lock, ttl)
}

func (l *Locker) take(ctx context.Context, lock string, ttl time.Duration) (*Lease, error) {
	token, fence, err := l.backend.Take(ctx, lock, ttl)
	if err != nil {
		return nil, err
	}
	lease := &Lease{backend: l.backend, lock: lock, token: token, fence: fence, ttl: ttl}
	lease.holders.Store(1)
	return lease, nil
}

// Acquire is TryAcquire that waits until the lock is free or ctx ends. Those
// who wait are served in no particular order.
//
// If ctx comes from a Do that holds the lock, Acquire re-enters at once: the lease
// has the same token and fencing number, lasts at least ttl, and the last release
// frees the lock.
func (l *Locker) Acquire(ctx context.Context, lock string, ttl time.Duration) (*Lease, error) {
	lease, _, err := l.acquire(ctx, lock, ttl)
	if err != nil || ttl <= lease.ttl {
		return lease, err
	}
	if err := lease.prolong(ctx, ttl); err != nil {
		_ = lease.Release() // or else it ends by itself
		return nil, err
	}
	return lease, nil
}

// acquire also returns a time from which the lease surely lasts its ttl.
func (l *Locker) acquire(ctx context.Context, lock string, ttl time.Duration) (*Lease, time.Time, error) {
	for {
		asked := time.Now()
		if ttl <= 0 {
			return nil, asked, inred.ErrInvalidTTL
		}
		if err := ctx.Err(); err != nil {
			return nil, asked, err
		}
		lease, err := l.reenter(ctx, lock)
		if lease == nil && err == nil {
			lease, err = l.take(ctx, lock, ttl)
		}
		if !errors.Is(err, ErrLocked) {
			return lease, asked, err
		}
		if err := l.backend.Wait(ctx, lock); err != nil {
			return nil, asked, err
		}
	}
}

// holding lists the leases of the calls to Do that a context comes from.
type holding struct {
	first *Lease
	outer *holding
}

type holdingKey struct{}

// reenter shares a lease that ctx holds on the lock, or returns nil. It asks the
// backend, because two Lockers with one name are one, and only the token can tell.
func (l *Locker) reenter(ctx context.Context, lock string) (*Lease, error) {
	held, _ := ctx.Value(holdingKey{}).(*holding)
	for ; held != nil; held = held.outer {
		first := held.first
		if first.lock != lock || first.holders.Load() == 0 {
			continue
		}
		err := first.keep(ctx, l.backend)
		switch {
		case err == nil && first.addHolder():
			return &Lease{backend: l.backend, lock: lock, token: first.token, fence: first.fence, ttl: first.ttl, first: first}, nil
		case errors.Is(err, ErrLeaseLost) && (first.backend != l.backend || first.holders.Load() == 0):
			// It is another Locker's lock, or was released just now.
		case err != nil:
			return nil, err
		}
	}
	return nil, nil
}

// addHolder reports false if the last holder has left.
func (l *Lease) addHolder() bool {
	for n := l.holders.Load(); n > 0; n = l.holders.Load() {
		if l.holders.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

// Do acquires a lock, runs fn, and releases it. Meanwhile it renews the lease
// every third of ttl. If the lease is lost all the same, or cannot be renewed
// in time, fn's context ends, and Do returns ErrLeaseLost joined with fn's error.
//
// With fn's context, Do and Acquire re-enter the lock, on any goroutine.
func (l *Locker) Do(ctx context.Context, lock string, ttl time.Duration, fn func(ctx context.Context, fence int64) error) (err error) {
	lease, from, err := l.acquire(ctx, lock, ttl)
	if err != nil {
		return err
	}
	outer, _ := ctx.Value(holdingKey{}).(*holding)
	first := cmp.Or(lease.first, lease)
	ctx = context.WithValue(ctx, holdingKey{}, &holding{first, outer})
	ctx, renewal := keepRenewing(ctx, from, lease.ttl, func(ctx context.Context) error { return first.keep(ctx, l.backend) })
	defer func() {
		if lost := cmp.Or(renewal.stop(), lease.Release()); lost != nil {
			err = errors.Join(err, lost)
		}
	}()
	return fn(ctx, lease.fence)
}

// Token returns the random text that marks the lock as this lease's.
func (l *Lease) Token() string { return l.token }

// Fence returns a number that is greater than that of any earlier lease. Send
// it with each write, and have the resource refuse a number below the highest
// that it has seen: a holder that stalled past its lease then does no harm.
// Numbers keep up with the time in microseconds, so they go on rising after a
// restart that lost some of the store, or all.
func (l *Lease) Fence() int64 { return l.fence }

// Renew makes the lease end ttl from now, or returns ErrLeaseLost. If the lock has
// been re-entered, Renew never shortens the other holders' time.
func (l *Lease) Renew(ttl time.Duration) error {
	switch {
	case ttl <= 0:
		return inred.ErrInvalidTTL
	case l.first != nil && l.released.Load():
		return ErrLeaseLost
	case l.first != nil:
		return l.prolong(context.Background(), ttl)
	}
	return l.backend.Renew(context.Background(), l.lock, l.token, ttl)
}

// prolong makes a lease that has re-entered last at least ttl, whoever renews it next.
func (l *Lease) prolong(ctx context.Context, ttl time.Duration) error {
	end, promised := time.Now().Add(ttl), &l.first.promised
	for old := promised.Load(); old == nil || old.Before(end); old = promised.Load() {
		promised.CompareAndSwap(old, &end)
	}
	return l.first.keep(ctx, l.backend)
}

// keep renews a first lease for its ttl, or to the end that was promised if that is
// later. It repeats a renewal that may have overtaken a newer promise.
func (l *Lease) keep(ctx context.Context, backend LockBackend) error {
	for {
		ttl, end := l.ttl, l.promised.Load()
		if end != nil {
			ttl = max(ttl, time.Until(*end))
		}
		err := backend.Renew(ctx, l.lock, l.token, ttl)
		if err != nil || l.promised.Load() == end {
			return err
		}
	}
}

// Release frees the lock. If the lease has ended it returns ErrLeaseLost, and
// leaves the next holder alone.
func (l *Lease) Release() error {
	holders := &cmp.Or(l.first, l).holders
	if l.released.Swap(true) {
		if holders.Load() > 0 {
			return ErrLeaseLost
		}
	} else if holders.Add(-1) > 0 {
		return nil
	}
	return l.backend.Release(context.Background(), l.lock, l.token)
}

package recipes

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"time"

	"github.com/inred-go/inred"
)

// A Locker grants leases on any number of locks. A lease ends by itself, so a
// holder that hangs blocks nobody for long: if the clock steps back, for one more
// ttl from the next try. It is safe for concurrent use.
type Locker struct {
	store                *inred.Store
	prefix, terms, fence string
}

// NewLocker returns the locks under a name.
func NewLocker(store *inred.Store, name string) (*Locker, error) {
	if err := checkPinned(store, name); err != nil {
		return nil, err
	}
	return &Locker{store, name + ":lock:", name + ":term:", name + ":fence"}, nil
}

// A Lease is one grant of a lock. It is safe for concurrent use.
type Lease struct {
	store            *inred.Store
	key, term, token string
	fence            int64
}

// TryAcquire takes a lock for ttl, or returns ErrLocked.
func (l *Locker) TryAcquire(lock string, ttl time.Duration) (*Lease, error) {
	lease, _, err := l.try(lock, ttl)
	return lease, err
}

// Acquire is TryAcquire that waits until the lock is free or ctx ends. Those
// who wait are served in no particular order.
func (l *Locker) Acquire(ctx context.Context, lock string, ttl time.Duration) (*Lease, error) {
	return retry(ctx, l.store, l.prefix+lock, ErrLocked, func() (*Lease, time.Duration, error) { return l.try(lock, ttl) })
}

func (l *Locker) try(lock string, ttl time.Duration) (lease *Lease, wait time.Duration, err error) {
	if ttl <= 0 {
		return nil, 0, inred.ErrInvalidTTL
	}
	// Looking first spares the shared counter, and lets a caller wait in a full store.
	key, term := l.prefix+lock, l.terms+lock
	if wait, err := untilFree(l.timeLeft(key, term)); err != nil {
		return nil, wait, err
	}
	lease = &Lease{store: l.store, key: key, term: term, token: rand.Text()}
	err = l.store.Atomic([]string{key, term, l.fence}, func(tx *inred.Tx) error {
		if wait, err = untilFree(tx.TTL(key)); err != nil {
			return err
		}
		last, err := orZero(tx.Get(l.fence))
		if err != nil {
			return err
		}
		if lease.fence, err = nextNumber(l.store, last); err != nil {
			return err
		}
		if err := tx.Set(l.fence, strconv.FormatInt(lease.fence, 10)); err != nil {
			return err
		}
		if err := lease.noteTerm(tx, ttl); err != nil {
			return err
		}
		return tx.SetEx(key, lease.token, ttl)
	})
	if err != nil {
		return nil, wait, err
	}
	return lease, 0, nil
}

// noteTerm records the length of the lease, for timeLeft.
func (l *Lease) noteTerm(tx *inred.Tx, ttl time.Duration) error {
	return tx.SetEx(l.term, ttl.String(), ttl)
}

// timeLeft returns a lock's TTL. One that is longer than the lease's term shows
// that the clock has stepped back, and is cut to the term.
func (l *Locker) timeLeft(key, term string) (left time.Duration, err error) {
	if left, err = l.store.TTL(key); err != nil {
		return 0, err
	}
	err = l.store.AtomicAllowOOM([]string{key, term}, func(tx *inred.Tx) error {
		if left, err = tx.TTL(key); err != nil {
			return err
		}
		text, err := orZero(tx.Get(term))
		if text == "" {
			return err
		}
		ttl, err := time.ParseDuration(text)
		if err != nil || left-time.Millisecond < ttl { // a TTL is rounded up
			return err
		}
		left = ttl
		_, keyErr := tx.Expire(key, ttl)
		_, termErr := tx.Expire(term, ttl)
		return errors.Join(keyErr, termErr)
	})
	return left, err
}

// untilFree turns a lock's TTL into ErrLocked and the time to wait.
func untilFree(ttl time.Duration, err error) (time.Duration, error) {
	switch {
	case err != nil:
		return orZero(ttl, err)
	case ttl == inred.NoTTL:
		return longestSleep, ErrLocked
	}
	return min(ttl, longestSleep) + time.Millisecond, ErrLocked
}

// Do acquires a lock, runs fn, and releases it. Meanwhile it renews the lease
// every third of ttl. If the lease is lost all the same, fn's context ends, and
// Do returns ErrLeaseLost joined with fn's error.
func (l *Locker) Do(ctx context.Context, lock string, ttl time.Duration, fn func(ctx context.Context, fence int64) error) (err error) {
	lease, err := l.Acquire(ctx, lock, ttl)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	finished, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		cancel(lease.renewUntil(finished, ttl))
	}()
	defer func() {
		close(finished)
		<-stopped
		if lost := lease.Release(); lost != nil {
			err = errors.Join(err, lost)
		}
	}()
	return fn(ctx, lease.fence)
}

func (l *Lease) renewUntil(finished <-chan struct{}, ttl time.Duration) error {
	for tick := time.Tick(max(ttl/3, time.Microsecond)); ; {
		select {
		case <-finished:
			return nil
		case <-tick:
			if err := l.Renew(ttl); err != nil {
				return err
			}
		}
	}
}

// Token returns the random text that marks the lock as this lease's.
func (l *Lease) Token() string { return l.token }

// Fence returns a number that is greater than that of any earlier lease. Send
// it with each write, and have the resource refuse a number below the highest
// that it has seen: a holder that stalled past its lease then does no harm.
// Numbers keep up with the time in microseconds, so they go on rising after a
// restart that lost some of the store, or all.
func (l *Lease) Fence() int64 { return l.fence }

// Renew makes the lease end ttl from now, or returns ErrLeaseLost.
func (l *Lease) Renew(ttl time.Duration) error {
	if ttl <= 0 {
		return inred.ErrInvalidTTL
	}
	return l.store.AtomicAllowOOM([]string{l.key, l.term}, func(tx *inred.Tx) error {
		renewed, err := tx.SetArgs(l.key, l.token, inred.SetArgs{If: inred.IfEq, Match: l.token, Expiry: inred.Expiry{TTL: ttl}})
		if err != nil || !renewed.Stored {
			return cmp.Or(err, ErrLeaseLost)
		}
		return l.noteTerm(tx, ttl)
	})
}

// Release frees the lock. If the lease has ended it returns ErrLeaseLost, and
// leaves the next holder alone.
func (l *Lease) Release() error {
	var released bool
	err := l.store.AtomicAllowOOM([]string{l.key, l.term}, func(tx *inred.Tx) (err error) {
		if released, err = tx.DelEx(l.key, inred.IfEq, l.token); !released {
			return cmp.Or(err, ErrLeaseLost)
		}
		_, err = tx.Del(l.term)
		return err
	})
	if released {
		wake(l.store, l.key)
	}
	return err
}

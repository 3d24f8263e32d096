package recipes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/inred-go/inred"
)

var (
	// ErrNotPinned means that the store could evict a recipe's keys.
	ErrNotPinned = errors.New("recipes: the keys could be evicted")
	// ErrLocked means that someone else holds the lock.
	ErrLocked = errors.New("recipes: the lock is held")
	// ErrNoJob means that no job is due.
	ErrNoJob = errors.New("recipes: no job is due")
	// ErrLeaseLost means that a lock or a job is no longer the caller's.
	ErrLeaseLost = errors.New("recipes: the lease is lost")
)

func invalid(why string) error { return fmt.Errorf("%w: %s", inred.ErrInvalid, why) }

// checkPinned asks even a store without a bound, because it can be given one later.
func checkPinned(store *inred.Store, name string) error {
	if store == nil {
		return invalid("a recipe needs a store")
	}
	if !store.Pinned(name + ":") {
		return fmt.Errorf("%w: add %q to inred.Options.Pinned", ErrNotPinned, name+":")
	}
	return nil
}

// orZero treats what is missing as zero.
func orZero[T any](v T, err error) (T, error) {
	if errors.Is(err, inred.ErrNotFound) {
		return v, nil
	}
	return v, err
}

// nextNumber returns what follows the last number handed out, which is empty at
// first. It is never below the time in microseconds, so that numbers go on
// rising after a crash has lost the latest of them.
func nextNumber(store *inred.Store, last string) (int64, error) {
	n, err := strconv.ParseInt(cmp.Or(last, "0"), 10, 64)
	return max(n+1, store.Now().UnixMicro()), err
}

// longestSleep is how soon a waiter notices what nobody announces: a jump of
// the clock, or a key that was changed by hand.
const longestSleep = time.Second

// retry repeats try while it returns busy: after the time that it asks for, or
// when wake is called on the channel.
func retry[T any](ctx context.Context, store *inred.Store, channel string, busy error, try func() (T, time.Duration, error)) (T, error) {
	var none T
	var woken *inred.PubSub
	defer func() {
		if woken != nil {
			woken.Close()
		}
	}()
	for ctx.Err() == nil {
		result, wait, err := try()
		if !errors.Is(err, busy) {
			return result, err
		}
		if woken == nil {
			// Try again before sleeping, in case the wake came before this.
			if woken, err = store.SubscribeArgs(inred.SubscribeArgs{Channels: []string{channel}, Backlog: 1}); err != nil {
				return none, err
			}
			continue
		}
		select {
		case _, open := <-woken.C():
			if !open {
				woken = nil
			}
		case <-time.After(min(wait, longestSleep)):
		case <-ctx.Done():
		}
	}
	return none, ctx.Err()
}

func wake(store *inred.Store, channel string) {
	_, _ = store.Publish(channel, "") // a store that is closed has woken everyone
}

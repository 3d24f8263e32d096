package recipes

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types"
)

var (
	// ErrNotPinned means that the store could evict a recipe's keys.
	ErrNotPinned = errors.New("recipes: the keys could be evicted")
	// ErrLocked means that someone else holds the lock.
	ErrLocked = errors.New("recipes: the lock is held")
	// ErrNoJob means that no job is due.
	ErrNoJob = errors.New("recipes: no job is due")
	// ErrDuplicate means that the queue has a job with the same key.
	ErrDuplicate = errors.New("recipes: a job with this key is in the queue")
	// ErrLeaseLost means that a lock or a job is no longer the caller's.
	ErrLeaseLost = errors.New("recipes: the lease is lost")
)

func invalid(why string) error { return fmt.Errorf("%w: %s", inred.ErrInvalid, why) }

// A recipe is a store that will not evict the keys under some name.
type recipe struct {
	store *inred.Store
	scope *keyspace.Scope
}

func newRecipe(store *inred.Store, name string) (recipe, error) {
	if store == nil {
		return recipe{}, invalid("a recipe needs a store")
	}
	scope := bridge.Scope(store)
	if !scope.Keyspace().Spare(name + ":") {
		return recipe{}, fmt.Errorf("%w: add %q to inred.Options.Pinned", ErrNotPinned, name+":")
	}
	return recipe{store, scope}, nil
}

// batch runs fn with keys locked, alone or within a transaction. It is cheaper
// than Atomic because it undoes nothing: fn must be brief, and find any reason
// to fail before it writes. If it may add so many bytes, room is made sure of first.
func batch(s *keyspace.Scope, keys []string, growth int, fn func(*inred.Tx) error) error {
	return types.Only(s.Batch(keyspace.Write, keys, func(locked keyspace.Scope) (none types.None, _ error) {
		if growth == keyspace.TooLarge {
			return none, inred.ErrTooLarge
		}
		if growth > 0 && locked.Bounded() {
			_, err := locked.Update(keys[0], func(k *keyspace.Key) (types.None, error) { return none, k.Reserve(growth) })
			if err != nil {
				return none, err
			}
		}
		tx := new(inred.Tx)
		*bridge.Scope(tx) = locked
		return none, fn(tx)
	}))
}

// slack is more than a call adds beside the caller's strings.
const slack = 1 << 10

// drain is batch for work that must go on in a full store.
func (r *recipe) drain(keys []string, fn func(*inred.Tx) error) error {
	err := batch(r.scope, keys, slack, fn)
	if errors.Is(err, inred.ErrOutOfMemory) {
		return r.store.AtomicAllowOOM(keys, fn)
	}
	return err
}

// neverCompact makes a hash a table at once. A compact one is searched from its
// start, which is slow for a hash that every call uses.
var neverCompact = new(value.Limits)

// orZero treats what is missing as zero.
func orZero[T any](v T, err error) (T, error) {
	if errors.Is(err, inred.ErrNotFound) {
		return v, nil
	}
	return v, err
}

// integerOf returns the number that an entry holds, or zero if there is no entry.
func integerOf(e *keyspace.Entry) (int64, error) {
	if e == nil {
		return 0, nil
	}
	if n, ok := e.Counter(); ok {
		return n, nil
	}
	text, err := e.View()
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(text, 10, 64)
}

// setInteger is Set for a number, which it changes in place.
func setInteger(k *keyspace.Key, n int64) error {
	err := k.SetCounter(n)
	if err == nil {
		k.Changed("set").Log("SET").Int(n)
	}
	return err
}

// nextNumber returns what follows the last number handed out. It is never below
// the time in microseconds, so that numbers go on rising after a crash has lost
// the latest of them.
func nextNumber(last int64, now time.Time) int64 { return max(last+1, now.UnixMicro()) }

// longestSleep is how soon a waiter notices what nobody announces: a jump of
// the clock, or a key that was changed by hand.
const longestSleep = time.Second

// await repeats try until it fails or asks for no more time: after the time that
// it asks for, or when wake is called on the channel.
func (r *recipe) await(ctx context.Context, channel string, try func() (wait time.Duration, err error)) error {
	var woken *inred.PubSub
	defer func() {
		if woken != nil {
			woken.Close()
		}
	}()
	for ctx.Err() == nil {
		wait, err := try()
		if wait == 0 || err != nil {
			return err
		}
		if woken == nil {
			// Try again before sleeping, in case the wake came before this.
			woken, err = r.store.SubscribeArgs(inred.SubscribeArgs{Channels: []string{channel}, Backlog: 1})
			if err != nil {
				return err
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
	return ctx.Err()
}

func (r *recipe) wake(channel string) {
	_, _ = r.store.Publish(channel, "") // a store that is closed has woken everyone
}

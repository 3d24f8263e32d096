package recipes

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
)

// NewLocker returns the locks under a name in a store. If the store's clock steps
// back, the next attempt to take a lock cuts its lease to at most its ttl.
func NewLocker(store *inred.Store, name string) (*Locker, error) {
	r, err := newRecipe(store, name)
	if err != nil {
		return nil, err
	}
	return NewLockerOn(&storeLocks{recipe: r, prefix: name + ":lock:", terms: name + ":term:", fence: name + ":fence"}), nil
}

// storeLocks is the LockBackend in a Store.
//
// A lease's term is the longest ttl that it was given: a lock with more time left
// shows that the clock has stepped back. The first ttl is part of the token, so
// only a lease that was renewed for longer needs a second key.
type storeLocks struct {
	recipe
	prefix, terms, fence string
	lengthened           atomic.Bool // some lease has needed that key
}

// newToken uses the runtime's generator, which the system seeds.
func newToken(ttl time.Duration) string {
	var random [16]byte
	binary.LittleEndian.PutUint64(random[:], rand.Uint64())
	binary.LittleEndian.PutUint64(random[8:], rand.Uint64())
	token := hex.AppendEncode(make([]byte, 0, 64), random[:])
	return string(strconv.AppendInt(append(token, '/'), types.Millis(ttl), 10))
}

// firstTerm returns the milliseconds that a token names, or zero.
func firstTerm(token string) int64 {
	_, text, _ := strings.Cut(token, "/")
	ms, _ := strconv.ParseInt(text, 10, 64)
	return ms
}

func (l *storeLocks) Take(_ context.Context, lock string, ttl time.Duration) (token string, fence int64, err error) {
	// Looking first spares the shared counter, and lets a caller wait in a full store.
	key := l.prefix + lock
	wait, err := l.untilFree(key, lock)
	if wait > 0 || err != nil {
		return "", 0, cmp.Or(err, ErrLocked)
	}
	token = newToken(ttl)
	err = batch(l.scope, []string{key, l.fence}, types.GrowthFor(key, token, l.fence), func(tx *inred.Tx) (err error) {
		if bridge.Scope(tx).Lookup(key, keyspace.Inspect) != nil {
			return ErrLocked
		}
		fence, err = l.nextFence(tx)
		if err != nil {
			return err
		}
		return tx.SetEx(key, token, ttl)
	})
	return token, fence, err
}

func (l *storeLocks) nextFence(tx *inred.Tx) (int64, error) {
	return bridge.Scope(tx).Update(l.fence, func(k *keyspace.Key) (int64, error) {
		last, err := integerOf(k.Entry())
		if err != nil {
			return 0, err
		}
		fence := nextNumber(last, l.store.Now())
		return fence, setInteger(k, fence)
	})
}

func (l *storeLocks) Wait(ctx context.Context, lock string) error {
	key := l.prefix + lock
	return l.await(ctx, key, func() (time.Duration, error) { return l.untilFree(key, lock) })
}

// untilFree returns how long to wait for a lock, or zero if it is free. It cuts a
// lease to its term.
func (l *storeLocks) untilFree(key, lock string) (wait time.Duration, err error) {
	token, err := l.store.Get(key)
	if err != nil {
		return orZero(wait, err)
	}
	left, err := l.store.TTL(key)
	if err == nil && left.Milliseconds() > firstTerm(token) {
		left, err = l.cutToTerm(key, l.terms+lock)
	}
	switch {
	case err != nil:
		return orZero(wait, err)
	case left == inred.NoTTL:
		return longestSleep, nil
	}
	return min(left, longestSleep) + time.Millisecond, nil
}

// cutToTerm returns the time that is then left.
func (l *storeLocks) cutToTerm(key, termKey string) (left time.Duration, err error) {
	err = l.store.AtomicAllowOOM([]string{key, termKey}, func(tx *inred.Tx) error {
		token, err := tx.Get(key)
		if err != nil {
			return err
		}
		left, err = tx.TTL(key)
		if err != nil {
			return err
		}
		text, err := orZero(tx.Get(termKey))
		if err != nil {
			return err
		}
		longer, err := time.ParseDuration(cmp.Or(text, "0"))
		ms := max(firstTerm(token), types.Millis(longer))
		if err != nil || ms == 0 || left.Milliseconds() <= ms {
			return err
		}
		left = time.Duration(ms) * time.Millisecond
		_, keyErr := tx.Expire(key, left)
		_, termErr := tx.Expire(termKey, left)
		return errors.Join(keyErr, termErr)
	})
	return left, err
}

func (l *storeLocks) Renew(_ context.Context, lock, token string, ttl time.Duration) error {
	key, termKey := l.prefix+lock, l.terms+lock
	return l.drain([]string{key, termKey}, func(tx *inred.Tx) error {
		holder, err := orZero(tx.Get(key))
		if holder != token {
			return cmp.Or(err, ErrLeaseLost)
		}
		if types.Millis(ttl) > firstTerm(token) {
			l.lengthened.Store(true)
			if err := tx.SetEx(termKey, ttl.String(), ttl); err != nil {
				return err
			}
		}
		_, err = tx.Expire(key, ttl)
		return err
	})
}

func (l *storeLocks) Release(_ context.Context, lock, token string) (err error) {
	key := l.prefix + lock
	var released bool
	if l.lengthened.Load() {
		termKey := l.terms + lock
		err = batch(l.scope, []string{key, termKey}, 0, func(tx *inred.Tx) (err error) {
			released, err = tx.DelEx(key, inred.IfEq, token)
			if released {
				_, err = tx.Del(termKey)
			}
			return err
		})
	} else {
		released, err = l.store.DelEx(key, inred.IfEq, token)
	}
	if !released {
		return cmp.Or(err, ErrLeaseLost)
	}
	l.wake(key)
	return err
}

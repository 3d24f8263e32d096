package inred

import (
	"math"
	"time"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// A Condition limits when a command takes effect. Some can be joined with |.
type Condition uint8

// The conditions. For a deadline, having none counts as the latest.
const (
	NX   Condition = 1 << iota // only if there is none yet
	XX                         // only if there is one already
	GT                         // only if the new one is greater
	LT                         // only if the new one is less
	IfEq                       // only if the value equals the one given
	IfNe                       // only if it does not, or the key is missing
)

// ordering joins conditions, and checks that they are a sound mix of the first four.
func ordering(conditions ...Condition) (all Condition, err error) {
	for _, c := range conditions {
		all |= c
	}
	if all >= IfEq || (all&NX != 0 && all != NX) || all&(GT|LT) == GT|LT {
		return 0, invalid("NX goes with no other condition, nor GT with LT")
	}
	return all, nil
}

// allowsDeadline reports whether one deadline may follow another, which is zero for none.
func (c Condition) allowsDeadline(old, deadline int64) bool {
	if old == 0 {
		return c&(XX|GT) == 0
	}
	return c&NX == 0 && (c&GT == 0 || deadline > old) && (c&LT == 0 || deadline < old)
}

// NoTTL is what TTL and HTTL report for a key or a field that never expires. It
// is no argument: Persist removes a TTL.
const NoTTL time.Duration = -1

// An Expiry says what becomes of a TTL. Set one field at most.
type Expiry struct {
	TTL     time.Duration // from now; must be positive
	At      time.Time
	Keep    bool // leave it as it is, which is the default for reads
	Persist bool // remove it, which is the default for writes
}

func (x *Expiry) timed() bool { return x.TTL != 0 || !x.At.IsZero() }

func (x *Expiry) check(scope *keyspace.Scope) error {
	given := oneIf(x.TTL != 0) + oneIf(!x.At.IsZero()) + oneIf(x.Keep) + oneIf(x.Persist)
	switch {
	case given > 1:
		return invalid("an Expiry takes one of TTL, At, Keep and Persist")
	case x.TTL < 0 || (!x.At.IsZero() && unixMilli(x.At) <= 0 && !scope.AllowsEarly()):
		return ErrInvalidTTL
	}
	return nil
}

// deadline returns the deadline in Unix milliseconds, or zero if x sets none.
func (x *Expiry) deadline(op *keyspace.Op) int64 {
	switch {
	case x.TTL != 0:
		return after(op, x.TTL)
	case !x.At.IsZero():
		return number.Deadline(unixMilli(x.At))
	}
	return 0
}

// millis rounds a TTL up, so that a short one is not lost.
func millis(ttl time.Duration) int64 {
	return ttl.Milliseconds() + int64(oneIf(ttl%time.Millisecond > 0))
}

func after(op *keyspace.Op, ttl time.Duration) int64 { return number.Deadline(op.Now() + millis(ttl)) }

// unixMilli is t.UnixMilli, except that it saturates.
func unixMilli(t time.Time) int64 {
	switch seconds := t.Unix(); {
	case seconds <= math.MinInt64/1000:
		return math.MinInt64
	case seconds >= math.MaxInt64/1000 && t.After(time.UnixMilli(math.MaxInt64)):
		return math.MaxInt64
	}
	return t.UnixMilli()
}

func remaining(now, deadline int64) time.Duration {
	if deadline == 0 {
		return NoTTL
	}
	left := uint64(max(deadline, now) - now) // may pass MaxInt64 if now is negative
	return time.Duration(min(left, math.MaxInt64/uint64(time.Millisecond))) * time.Millisecond
}

func deadlineTime(deadline int64) time.Time {
	if deadline == 0 {
		return time.Time{}
	}
	return time.UnixMilli(deadline)
}

// expireKey sets the deadline of a key that exists, or deletes it if that has come.
func expireKey(k *keyspace.Key, deadline int64) {
	if k.Reached(deadline) {
		k.Delete()
		return
	}
	k.SetDeadline(deadline)
	k.Changed(EventExpire).Log("PEXPIREAT").Int(deadline)
}

func persistKey(k *keyspace.Key) bool {
	if k.Deadline() == 0 {
		return false
	}
	k.SetDeadline(0)
	k.Changed(EventPersist).Log("PERSIST")
	return true
}

// Expire sets a key's TTL, and reports whether the key exists and met the
// conditions. A TTL of zero or less deletes the key, except that NoTTL is
// ErrInvalidTTL: Persist removes a TTL. It is also PEXPIRE.
func (c *commands) Expire(key string, ttl time.Duration, conditions ...Condition) (bool, error) {
	if ttl == NoTTL {
		return false, ErrInvalidTTL
	}
	return c.expire(key, conditions, func(op *keyspace.Op) int64 { return after(op, ttl) })
}

// ExpireAt is Expire with a deadline. It is also PEXPIREAT. The zero time, which
// ExpireTime gives for no deadline, is ErrInvalidTTL: Persist removes a TTL.
func (c *commands) ExpireAt(key string, at time.Time, conditions ...Condition) (bool, error) {
	if at == (time.Time{}) { //nolint:staticcheck // the same instant from time.UnixMilli is a deadline like any other
		return false, ErrInvalidTTL
	}
	return c.expire(key, conditions, func(*keyspace.Op) int64 { return number.Deadline(unixMilli(at)) })
}

func (c *commands) expire(key string, conditions []Condition, when func(*keyspace.Op) int64) (bool, error) {
	condition, err := ordering(conditions...)
	if err != nil {
		return false, err
	}
	return open(c, key, keyspace.Write, func(k *keyspace.Key) (bool, error) {
		deadline := when(k.Op)
		if k.Entry() == nil || !condition.allowsDeadline(k.Deadline(), deadline) {
			return false, nil
		}
		expireKey(k, deadline)
		return true, nil
	})
}

// Persist removes a key's TTL, and reports whether it had one.
func (c *commands) Persist(key string) (bool, error) {
	return open(c, key, keyspace.Write, func(k *keyspace.Key) (bool, error) { return persistKey(k), nil })
}

// TTL returns how long a key has left, to the millisecond, or NoTTL. It is also PTTL.
func (c *commands) TTL(key string) (time.Duration, error) {
	return glance(c, key, func(g keyspace.Glimpse) time.Duration { return remaining(g.Now, g.Deadline) })
}

// ExpireTime returns a key's deadline, or the zero time if it has none. It is
// also PEXPIRETIME.
func (c *commands) ExpireTime(key string) (time.Time, error) {
	return glance(c, key, func(g keyspace.Glimpse) time.Time { return deadlineTime(g.Deadline) })
}

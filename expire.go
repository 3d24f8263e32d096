package inred

import (
	"time"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/anykey"
)

// A Condition limits when a command takes effect. Some can be joined with |.
type Condition uint8

// The conditions. To GT and LT, a key without a TTL has the latest possible deadline.
const (
	NX   = Condition(types.NX)   // only if there is none yet
	XX   = Condition(types.XX)   // only if there is one already
	GT   = Condition(types.GT)   // only if the new one is greater
	LT   = Condition(types.LT)   // only if the new one is less
	IfEq = Condition(types.IfEq) // only if the value equals the one given
	IfNe = Condition(types.IfNe) // only if it does not, or the key is missing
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

// NoTTL is what TTL and HTTL report for a key or a field that never expires. Do not
// pass it as a TTL: to remove one, call Persist.
const NoTTL time.Duration = -1

// An Expiry says what becomes of a TTL. Set one field at most.
type Expiry struct {
	TTL     time.Duration // from now; must be positive
	At      time.Time
	Keep    bool // leave it as it is, which is the default for reads
	Persist bool // remove it, which is the default for writes
}

func (c *commands) check(x Expiry) error {
	given := 0
	for _, set := range [...]bool{x.TTL != 0, !x.At.IsZero(), x.Keep, x.Persist} {
		if set {
			given++
		}
	}
	switch {
	case given > 1:
		return invalid("an Expiry takes one of TTL, At, Keep and Persist")
	case x.TTL < 0 || (!x.At.IsZero() && types.UnixMilli(x.At) <= 0 && !c.scope.AllowsEarly()):
		return ErrInvalidTTL
	}
	return nil
}

// Expire sets a key's TTL, and reports whether the key exists and met the
// conditions. A TTL of zero or less deletes the key, except that NoTTL is
// ErrInvalidTTL: Persist removes a TTL. It is also PEXPIRE.
func (c *commands) Expire(key string, ttl time.Duration, conditions ...Condition) (bool, error) {
	if ttl == NoTTL {
		return false, ErrInvalidTTL
	}
	return c.expire(key, types.In(ttl), conditions)
}

// ExpireAt is Expire with a deadline. It is also PEXPIREAT. The zero time, which
// ExpireTime gives for no deadline, is ErrInvalidTTL: Persist removes a TTL.
func (c *commands) ExpireAt(key string, at time.Time, conditions ...Condition) (bool, error) {
	if at == (time.Time{}) { //nolint:staticcheck // the same instant from time.UnixMilli is a deadline like any other
		return false, ErrInvalidTTL
	}
	return c.expire(key, types.At(at), conditions)
}

func (c *commands) expire(key string, when types.When, conditions []Condition) (bool, error) {
	condition, err := ordering(conditions...)
	if err != nil {
		return false, err
	}
	return anykey.Expire(&c.scope, key, when, types.Condition(condition))
}

// Persist removes a key's TTL, and reports whether it had one.
func (c *commands) Persist(key string) (bool, error) { return anykey.Persist(&c.scope, key) }

// TTL returns how long a key has left, to the millisecond, or NoTTL. It is also PTTL.
func (c *commands) TTL(key string) (time.Duration, error) {
	return anykey.Describe(&c.scope, key, func(info keyspace.Info) time.Duration { return types.Remaining(c.scope.Now(), info.Deadline) })
}

// ExpireTime returns a key's deadline, or the zero time if it has none. It is
// also PEXPIRETIME.
func (c *commands) ExpireTime(key string) (time.Time, error) {
	return anykey.Describe(&c.scope, key, func(info keyspace.Info) time.Time { return types.TimeOf(0, info.Deadline) })
}

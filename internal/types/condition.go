package types

import (
	"cmp"
	"math"
	"time"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// A Condition limits when a command takes effect.
type Condition uint8

// The conditions, which the facade documents.
const (
	NX Condition = 1 << iota
	XX
	GT
	LT
	IfEq
	IfNe
)

// Allows reports whether the condition lets a write go on, given whether there is
// an old value, and how the new one compares with it.
func (c Condition) Allows(exists bool, order int) bool {
	if !exists {
		return c&(XX|IfEq) == 0
	}
	return c&NX == 0 && (c&GT == 0 || order > 0) && (c&LT == 0 || order < 0) &&
		(c&IfEq == 0 || order == 0) && (c&IfNe == 0 || order != 0)
}

// AllowsDeadline is Allows for deadlines. Zero is none, and so later than any.
func (c Condition) AllowsDeadline(old, at int64) bool {
	return c.Allows(old != 0, cmp.Compare(at, old)) && (old != 0 || c&GT == 0)
}

// An Expiry says what becomes of a TTL.
type Expiry struct {
	TTL           time.Duration
	At            time.Time
	Keep, Persist bool
}

// Timed reports whether x sets a deadline.
func (x *Expiry) Timed() bool { return x.TTL != 0 || !x.At.IsZero() }

// When returns the time that x sets, if it is Timed.
func (x *Expiry) When() When {
	if x.TTL != 0 {
		return In(x.TTL)
	}
	return At(x.At)
}

// Deadline returns the deadline that x sets for an open key, or zero.
func (x *Expiry) Deadline(k *keyspace.Key) int64 {
	if !x.Timed() {
		return 0
	}
	return x.When().Deadline(k)
}

// A When is a time in milliseconds: from the start of 1970, or from now.
type When struct {
	ms      int64
	fromNow bool
}

// In returns the time after a TTL.
func In(ttl time.Duration) When { return When{Millis(ttl), true} }

// At returns a fixed time.
func At(t time.Time) When { return When{ms: UnixMilli(t)} }

// Deadline returns the time as a deadline, by the clock of an open key's call.
func (w When) Deadline(k *keyspace.Key) int64 {
	if w.fromNow {
		return number.Deadline(k.Now() + w.ms)
	}
	return number.Deadline(w.ms)
}

// Millis rounds a TTL up, so that a short one is not lost.
func Millis(ttl time.Duration) int64 {
	if ttl%time.Millisecond > 0 {
		return ttl.Milliseconds() + 1
	}
	return ttl.Milliseconds()
}

// UnixMilli is t.UnixMilli, except that it saturates.
func UnixMilli(t time.Time) int64 {
	switch seconds := t.Unix(); {
	case seconds <= math.MinInt64/1000:
		return math.MinInt64
	case seconds >= math.MaxInt64/1000 && t.After(time.UnixMilli(math.MaxInt64)):
		return math.MaxInt64
	}
	return t.UnixMilli()
}

// Remaining returns the TTL that a deadline leaves, or -1 for none.
func Remaining(now, at int64) time.Duration {
	if at == 0 {
		return -1
	}
	left := uint64(max(at, now) - now) // may pass MaxInt64 if now is negative
	return time.Duration(min(left, math.MaxInt64/uint64(time.Millisecond))) * time.Millisecond
}

// TimeOf returns a deadline as a time, which is zero for none.
func TimeOf(_, at int64) time.Time {
	if at == 0 {
		return time.Time{}
	}
	return time.UnixMilli(at)
}

// Expire sets the deadline of an open key that exists, or deletes it if that has come.
func Expire(k *keyspace.Key, at int64) error {
	if k.Reached(at) {
		k.Delete()
		return nil
	}
	err := k.SetDeadline(at)
	if err == nil {
		k.Changed("expire").Log("PEXPIREAT").Int(at)
	}
	return err
}

// Persist removes an open key's deadline, and reports whether it had one.
func Persist(k *keyspace.Key) bool {
	if k.Deadline() == 0 {
		return false
	}
	_ = k.SetDeadline(0) // which takes no room
	k.Changed("persist").Log("PERSIST")
	return true
}

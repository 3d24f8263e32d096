package inred

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/hash"
)

// FieldStatus is what became of one field's TTL. The numbers are Redis's.
type FieldStatus int

// The outcomes of HExpire and HPersist.
const (
	FieldMissing    FieldStatus = hash.FieldMissing
	FieldPersistent FieldStatus = hash.FieldPersistent // it had no TTL to remove
	FieldUnchanged  FieldStatus = hash.FieldUnchanged  // the condition did not hold
	FieldChanged    FieldStatus = hash.FieldChanged
	FieldDeleted    FieldStatus = hash.FieldDeleted // its deadline had come already
)

// roomForDeadline is about what a field's deadline takes, beside a copy of its name.
const roomForDeadline = 64

func logFieldDeadline(k *keyspace.Key, deadline int64, fields []string) {
	k.Log("HPEXPIREAT").Int(deadline).Text("FIELDS").Int(int64(len(fields))).Text(fields...)
}

// fieldsExpire reports that fields were given a deadline, which may have deleted them.
func fieldsExpire(k *keyspace.Key, deadline int64, fields []string) {
	switch {
	case len(fields) == 0:
	case k.Reached(deadline):
		k.Changed(EventHDel).Log("HDEL").Text(fields...)
	default:
		logFieldDeadline(k.Changed(EventHExpire), deadline, fields)
	}
}

func fieldsPersist(k *keyspace.Key, fields []string) {
	if len(fields) > 0 {
		k.Changed(EventHPersist).Log("HPERSIST").Text("FIELDS").Int(int64(len(fields))).Text(fields...)
	}
}

// eachField applies a change to the TTL of each field, and then reports those it changed.
func (c *commands) eachField(key string, fields []string, room int, change func(*keyspace.Key, *hash.Hash, string) int, report func(*keyspace.Key, []string)) ([]FieldStatus, error) {
	statuses := slices.Repeat([]FieldStatus{FieldMissing}, len(fields))
	return statuses, only(grow(c, key, room, nil, func(k *keyspace.Key, h *hash.Hash) (none, error) {
		var changed []string
		for i, field := range fields {
			if statuses[i] = FieldStatus(change(k, h, field)); statuses[i] >= FieldChanged {
				changed = append(changed, field)
			}
		}
		report(k, changed)
		return none{}, nil
	}))
}

// HExpire gives fields a TTL, under one condition or zero. A TTL of zero deletes
// them. It is also HPEXPIRE.
func (c *commands) HExpire(key string, ttl time.Duration, condition Condition, fields ...string) ([]FieldStatus, error) {
	if ttl < 0 {
		return nil, ErrInvalidTTL
	}
	return c.expireFields(key, condition, fields, func(op *keyspace.Op) int64 { return after(op, ttl) })
}

// HExpireAt is HExpire with a deadline. It is also HPEXPIREAT.
func (c *commands) HExpireAt(key string, at time.Time, condition Condition, fields ...string) ([]FieldStatus, error) {
	deadline := unixMilli(at)
	if (deadline < 0 && !c.scope.AllowsEarly()) || deadline > hash.MaxFieldDeadline {
		return nil, ErrInvalidTTL
	}
	return c.expireFields(key, condition, fields, func(*keyspace.Op) int64 { return number.Deadline(deadline) })
}

func (c *commands) expireFields(key string, condition Condition, fields []string, when func(*keyspace.Op) int64) ([]FieldStatus, error) {
	if condition > LT || condition&(condition-1) != 0 {
		return nil, invalid("a field's TTL takes one of NX, XX, GT and LT")
	}
	rule := hash.DeadlineIf(bits.Len8(uint8(condition))) // the four are in the same order
	return c.eachField(key, fields, len(fields)*roomForDeadline,
		func(k *keyspace.Key, h *hash.Hash, field string) int {
			return h.SetDeadline(field, when(k.Op), k.Horizon(), rule)
		},
		func(k *keyspace.Key, changed []string) { fieldsExpire(k, when(k.Op), changed) })
}

// HPersist removes the TTLs of fields.
func (c *commands) HPersist(key string, fields ...string) ([]FieldStatus, error) {
	persist := func(_ *keyspace.Key, h *hash.Hash, field string) int { return h.Persist(field) }
	return c.eachField(key, fields, 0, persist, fieldsPersist)
}

func fieldDeadlines[T any](c *commands, key string, fields []string, convert func(op *keyspace.Op, deadline int64) T) ([]Maybe[T], error) {
	return open(c, key, keyspace.Read, func(k *keyspace.Key) ([]Maybe[T], error) {
		results := make([]Maybe[T], len(fields))
		h, err := as[*hash.Hash](k.Entry())
		for i := 0; h != nil && i < len(fields); i++ {
			if deadline := h.Deadline(fields[i]); deadline != hash.FieldMissing {
				if deadline == hash.FieldPersistent {
					deadline = 0
				}
				results[i] = Maybe[T]{convert(k.Op, deadline), true}
			}
		}
		return results, err
	})
}

// HTTL is TTL for fields. It is also HPTTL.
func (c *commands) HTTL(key string, fields ...string) ([]Maybe[time.Duration], error) {
	return fieldDeadlines(c, key, fields, func(op *keyspace.Op, deadline int64) time.Duration { return remaining(op.Now(), deadline) })
}

// HExpireTime is ExpireTime for fields. It is also HPEXPIRETIME.
func (c *commands) HExpireTime(key string, fields ...string) ([]Maybe[time.Time], error) {
	return fieldDeadlines(c, key, fields, func(_ *keyspace.Op, deadline int64) time.Time { return deadlineTime(deadline) })
}

// checkForFields is check with the narrower range of a field's deadline.
func (x *Expiry) checkForFields(scope *keyspace.Scope) error {
	if !x.At.IsZero() && unixMilli(x.At) > hash.MaxFieldDeadline {
		return ErrInvalidTTL
	}
	return x.check(scope)
}

func (x *Expiry) forFields(op *keyspace.Op) (ttl hash.FieldTTL) {
	switch {
	case x.timed():
		return hash.ExpireFieldsAt(x.deadline(op), op.Horizon())
	case x.Persist:
		return hash.PersistFields()
	}
	return ttl
}

// HGetEx is HMGet that changes the fields' TTLs.
func (c *commands) HGetEx(key string, expiry Expiry, fields ...string) ([]Maybe[string], error) {
	if err := expiry.checkForFields(&c.scope); err != nil {
		return nil, err
	}
	values := make([]Maybe[string], len(fields))
	return values, only(edit(c, key, nil, func(k *keyspace.Key, h *hash.Hash) (none, error) {
		var changed []string
		for _, field := range fields {
			if d := h.Deadline(field); d != hash.FieldMissing && (expiry.timed() || (expiry.Persist && d != hash.FieldPersistent)) {
				changed = append(changed, field)
			}
		}
		fill(values)(h.GetEx(fields, expiry.forFields(k.Op)))
		if expiry.Persist {
			fieldsPersist(k, changed)
		} else {
			fieldsExpire(k, expiry.deadline(k.Op), changed)
		}
		return none{}, nil
	}))
}

// HSetEx is HSet with an expiry for the fields, and a condition that all of them
// must meet: NX, XX or zero. It reports whether it set them.
func (c *commands) HSetEx(key string, condition Condition, expiry Expiry, pairs ...string) (bool, error) {
	if condition > XX {
		return false, invalid("HSetEx takes NX or XX")
	}
	if err := cmp.Or(checkPairs(pairs), expiry.checkForFields(&c.scope)); err != nil {
		return false, err
	}
	expiry.Persist = !expiry.Keep && !expiry.timed()
	return upsert(c, key, roomFor(pairs...), func(k *keyspace.Key, h *hash.Hash) (bool, error) {
		if !h.SetEx(pairs, hash.FieldsIf(condition), expiry.forFields(k.Op), k.Limits()) {
			return false, nil
		}
		if k.Changed(EventHSet); expiry.Keep {
			k.Log("HSETEX").Text("KEEPTTL", "FIELDS").Int(int64(len(pairs) / 2)).Text(pairs...)
		} else {
			k.Log("HSET").Text(pairs...)
		}
		if expiry.timed() {
			fields := make([]string, 0, 8)
			for i := 0; i < len(pairs); i += 2 {
				fields = append(fields, pairs[i])
			}
			fieldsExpire(k, expiry.deadline(k.Op), fields)
		}
		return true, nil
	})
}

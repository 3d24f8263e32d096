package inred

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/hash"
)

// A Field is a field of a hash and its value.
type Field struct{ Name, Value string }

func checkPairs(pairs []string) error {
	if len(pairs) == 0 || len(pairs)%2 != 0 {
		return errPairs
	}
	return nil
}

// HSet sets fields, given as name, value, name, value, and returns how many are
// new. A field that is set loses its TTL.
func (c *commands) HSet(key string, pairs ...string) (int, error) {
	if err := checkPairs(pairs); err != nil {
		return 0, err
	}
	return hash.HSet(&c.scope, key, pairs)
}

// HSetNX sets a field only if it is new, and reports whether it was.
func (c *commands) HSetNX(key, field, value string) (bool, error) {
	return hash.HSetNX(&c.scope, key, field, value)
}

// HGet returns a field's value.
func (c *commands) HGet(key, field string) (string, error) {
	return hash.Reader.Read(&c.scope, key, ErrNotFound, func(h hash.Hash) (string, error) { return types.Found(h.Get(field)) })
}

// HMGet returns the values of several fields.
func (c *commands) HMGet(key string, fields ...string) ([]Maybe[string], error) {
	return maybes(hash.HMGet(&c.scope, key, fields))
}

// HGetAll returns all fields and their values.
func (c *commands) HGetAll(key string) (map[string]string, error) {
	pairs, err := c.HPairs(key)
	all := make(map[string]string, len(pairs)/2)
	for pair := range slices.Chunk(pairs, 2) {
		all[pair[0]] = pair[1]
	}
	return all, err
}

// HPairs is HGetAll as name, value, name, value, which is quicker than a map,
// and keeps the order of a small hash.
func (c *commands) HPairs(key string) ([]string, error) {
	return hash.Reader.Read(&c.scope, key, nil, func(h hash.Hash) ([]string, error) { return h.Pairs(), nil })
}

// HKeys returns the names of all fields.
func (c *commands) HKeys(key string) ([]string, error) {
	return hash.Reader.Read(&c.scope, key, nil, func(h hash.Hash) ([]string, error) { return h.Fields(), nil })
}

// HVals returns the values of all fields.
func (c *commands) HVals(key string) ([]string, error) {
	return hash.Reader.Read(&c.scope, key, nil, func(h hash.Hash) ([]string, error) { return h.Values(), nil })
}

// HLen returns the number of fields.
func (c *commands) HLen(key string) (int, error) {
	return hash.Reader.Read(&c.scope, key, nil, func(h hash.Hash) (int, error) { return h.Len(), nil })
}

// HExists reports whether a field exists.
func (c *commands) HExists(key, field string) (bool, error) {
	return hash.Reader.Read(&c.scope, key, nil, func(h hash.Hash) (bool, error) { return h.Contains(field), nil })
}

// HStrLen returns the length of a field's value, or 0.
func (c *commands) HStrLen(key, field string) (int, error) {
	return hash.Reader.Read(&c.scope, key, nil, func(h hash.Hash) (int, error) { return h.StrLen(field), nil })
}

// HDel deletes fields and returns how many existed.
func (c *commands) HDel(key string, fields ...string) (int, error) {
	return hash.HDel(&c.scope, key, fields)
}

// HGetDel is HMGet that deletes the fields.
func (c *commands) HGetDel(key string, fields ...string) ([]Maybe[string], error) {
	return maybes(hash.HGetDel(&c.scope, key, fields))
}

// HIncrBy adds to a field's integer, which starts at zero, and returns the sum.
func (c *commands) HIncrBy(key, field string, delta int64) (int64, error) {
	return hash.HIncrBy(&c.scope, key, field, delta)
}

// HIncrByFloat is IncrByFloat for a field.
func (c *commands) HIncrByFloat(key, field string, delta float64) (float64, error) {
	return parseSum(c.HIncrByDecimal(key, field, formatDelta(delta)))
}

// HIncrByDecimal is IncrByDecimal for a field.
func (c *commands) HIncrByDecimal(key, field, delta string) (string, error) {
	return hash.HIncrByFloat(&c.scope, key, field, delta)
}

// HRandField returns up to count distinct fields at random. If count is negative it
// returns exactly -count, which may repeat. That is ErrTooLarge if -count is above
// both 2^20 and the size of the hash.
func (c *commands) HRandField(key string, count int) ([]string, error) {
	return hash.Reader.Read(&c.scope, key, nil, func(h hash.Hash) ([]string, error) { return types.Picked(h.Random(count, false)) })
}

// HRandFieldWithValues is HRandField with the values.
func (c *commands) HRandFieldWithValues(key string, count int) ([]Field, error) {
	pairs, err := hash.Reader.Read(&c.scope, key, nil, func(h hash.Hash) ([]string, error) { return types.Picked(h.Random(count, true)) })
	return view.Pairs[Field](pairs), err
}

// HScan is Scan for the fields of a hash. A compact hash comes in one step.
func (c *commands) HScan(key string, cursor uint64, args ScanArgs) ([]Field, uint64, error) {
	return scanCollection(c, &hash.Reader, key, args, func(f Field) string { return f.Name }, func(h hash.Hash, count int) ([]Field, uint64) {
		pairs, next := h.Scan(cursor, count)
		return view.Pairs[Field](pairs), next
	})
}

// HScanAll is ScanAll for the fields of a hash.
func (c *commands) HScanAll(key string, args ScanArgs) iter.Seq2[Field, error] {
	return scanAll(args, func(cursor uint64, args ScanArgs) ([]Field, uint64, error) { return c.HScan(key, cursor, args) })
}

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

// HExpire gives fields a TTL. The condition is NX, XX, GT, LT, or zero for none. A
// TTL of zero deletes them. It is also HPEXPIRE.
func (c *commands) HExpire(key string, ttl time.Duration, condition Condition, fields ...string) ([]FieldStatus, error) {
	if ttl < 0 {
		return nil, ErrInvalidTTL
	}
	return c.expireFields(key, types.In(ttl), condition, fields)
}

// HExpireAt is HExpire with a deadline. It is also HPEXPIREAT.
func (c *commands) HExpireAt(key string, at time.Time, condition Condition, fields ...string) ([]FieldStatus, error) {
	if ms := types.UnixMilli(at); (ms < 0 && !c.scope.AllowsEarly()) || ms > hash.MaxFieldDeadline {
		return nil, ErrInvalidTTL
	}
	return c.expireFields(key, types.At(at), condition, fields)
}

func (c *commands) expireFields(key string, when types.When, condition Condition, fields []string) ([]FieldStatus, error) {
	if condition > LT || condition&(condition-1) != 0 {
		return nil, invalid("a field's TTL takes one of NX, XX, GT and LT")
	}
	statuses, err := hash.HExpire(&c.scope, key, when, types.Condition(condition), fields)
	return view.As[FieldStatus](statuses), err
}

// HPersist removes the TTLs of fields.
func (c *commands) HPersist(key string, fields ...string) ([]FieldStatus, error) {
	statuses, err := hash.HPersist(&c.scope, key, fields)
	return view.As[FieldStatus](statuses), err
}

// HTTL is TTL for fields. It is also HPTTL.
func (c *commands) HTTL(key string, fields ...string) ([]Maybe[time.Duration], error) {
	return maybes(hash.HDeadlines(&c.scope, key, fields, types.Remaining))
}

// HExpireTime is ExpireTime for fields. It is also HPEXPIRETIME.
func (c *commands) HExpireTime(key string, fields ...string) ([]Maybe[time.Time], error) {
	return maybes(hash.HDeadlines(&c.scope, key, fields, types.TimeOf))
}

// checkForFields is check with the narrower range of a field's deadline.
func (c *commands) checkForFields(x Expiry) error {
	if !x.At.IsZero() && types.UnixMilli(x.At) > hash.MaxFieldDeadline {
		return ErrInvalidTTL
	}
	return c.check(x)
}

// HGetEx is HMGet that changes the fields' TTLs.
func (c *commands) HGetEx(key string, expiry Expiry, fields ...string) ([]Maybe[string], error) {
	if err := c.checkForFields(expiry); err != nil {
		return nil, err
	}
	return maybes(hash.HGetEx(&c.scope, key, types.Expiry(expiry), fields))
}

// HSetEx is HSet with an expiry for the fields, and a condition that all of them
// must meet: NX, XX or zero. It reports whether it set them.
func (c *commands) HSetEx(key string, condition Condition, expiry Expiry, pairs ...string) (bool, error) {
	if condition > XX {
		return false, invalid("HSetEx takes NX or XX")
	}
	if err := cmp.Or(checkPairs(pairs), c.checkForFields(expiry)); err != nil {
		return false, err
	}
	return hash.HSetEx(&c.scope, key, types.Condition(condition), types.Expiry(expiry), pairs)
}

package inred

import (
	"errors"
	"iter"
	"slices"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/hash"
)

// A Field is a field of a hash and its value.
type Field struct{ Name, Value string }

func fieldsOf(pairs []string) []Field { return view.Pairs[Field](pairs) }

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
	return upsert(c, key, roomFor(pairs...), func(k *keyspace.Key, h *hash.Hash) (int, error) {
		added := h.SetPairs(pairs, k.Limits())
		k.Changed(EventHSet).Log("HSET").Text(pairs...)
		return added, nil
	})
}

// HSetNX sets a field only if it is new, and reports whether it was.
func (c *commands) HSetNX(key, field, value string) (bool, error) {
	return upsert(c, key, roomFor(field, value), func(k *keyspace.Key, h *hash.Hash) (bool, error) {
		added := h.Add(field, value, k.Limits())
		if added {
			k.Changed(EventHSet).Log("HSET").Text(field, value)
		}
		return added, nil
	})
}

// HGet returns a field's value.
func (c *commands) HGet(key, field string) (string, error) {
	return read(c, key, ErrNotFound, func(h *hash.Hash) (string, error) { return found(h.Get(field)) })
}

// HMGet returns the values of several fields.
func (c *commands) HMGet(key string, fields ...string) ([]Maybe[string], error) {
	values := make([]Maybe[string], len(fields))
	return values, only(read(c, key, nil, func(h *hash.Hash) (int, error) { return fill(values)(h.GetMany(fields)), nil }))
}

// fill returns a function that puts values in dst, and counts those found.
func fill(dst []Maybe[string]) func(values []string, found []bool) int {
	return func(values []string, found []bool) (n int) {
		for i := range dst {
			dst[i], n = Maybe[string]{values[i], found[i]}, n+oneIf(found[i])
		}
		return n
	}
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
	return read(c, key, nil, func(h *hash.Hash) ([]string, error) { return h.Pairs(), nil })
}

// HKeys returns the names of all fields.
func (c *commands) HKeys(key string) ([]string, error) {
	return read(c, key, nil, func(h *hash.Hash) ([]string, error) { return h.Fields(), nil })
}

// HVals returns the values of all fields.
func (c *commands) HVals(key string) ([]string, error) {
	return read(c, key, nil, func(h *hash.Hash) ([]string, error) { return h.Values(), nil })
}

// HLen returns the number of fields.
func (c *commands) HLen(key string) (int, error) { return length[*hash.Hash](c, key) }

// HExists reports whether a field exists.
func (c *commands) HExists(key, field string) (bool, error) {
	return read(c, key, nil, func(h *hash.Hash) (bool, error) { return h.Contains(field), nil })
}

// HStrLen returns the length of a field's value, or 0.
func (c *commands) HStrLen(key, field string) (int, error) {
	return read(c, key, nil, func(h *hash.Hash) (int, error) { return h.StrLen(field), nil })
}

// HDel deletes fields and returns how many existed.
func (c *commands) HDel(key string, fields ...string) (int, error) {
	return removeFrom(c, key, fields, (*hash.Hash).Delete, EventHDel, "HDEL")
}

// HGetDel is HMGet that deletes the fields.
func (c *commands) HGetDel(key string, fields ...string) ([]Maybe[string], error) {
	values := make([]Maybe[string], len(fields))
	return values, only(edit(c, key, nil, func(k *keyspace.Key, h *hash.Hash) (none, error) {
		if fill(values)(h.GetDelete(fields)) > 0 {
			k.Changed(EventHDel).Log("HDEL").Text(fields...)
		}
		return none{}, nil
	}))
}

// HIncrBy adds to a field's integer, which starts at zero, and returns the sum.
func (c *commands) HIncrBy(key, field string, delta int64) (int64, error) {
	return upsert(c, key, roomFor(field), func(k *keyspace.Key, h *hash.Hash) (int64, error) {
		n, err := h.IncrBy(field, delta, k.Limits())
		switch {
		case errors.Is(err, hash.ErrHashOverflow):
			return 0, ErrOverflow
		case err != nil:
			return 0, ErrNotInteger
		}
		k.Changed(EventHIncrBy).Log("HINCRBY").Text(field).Int(delta)
		return n, nil
	})
}

// HIncrByFloat is IncrByFloat for a field.
func (c *commands) HIncrByFloat(key, field string, delta float64) (float64, error) {
	return parseSum(c.HIncrByDecimal(key, field, formatDelta(delta)))
}

// HIncrByDecimal is IncrByDecimal for a field.
func (c *commands) HIncrByDecimal(key, field, delta string) (string, error) {
	return upsert(c, key, roomFor(field, delta), func(k *keyspace.Key, h *hash.Hash) (string, error) {
		sum, err := h.IncrByFloat(field, delta, k.Limits())
		if err != nil {
			return "", arithmeticError(err)
		}
		if k.Changed(EventHIncrByFloat).Logged() {
			k.Log("HSET").Text(field, sum)
			if deadline := h.Deadline(field); deadline != hash.FieldPersistent {
				logFieldDeadline(k, deadline, []string{field})
			}
		}
		return sum, nil
	})
}

// HRandField returns up to count distinct fields at random. If count is negative
// it returns exactly -count, which may repeat; more than a million of those, and
// than the hash has, is ErrTooLarge.
func (c *commands) HRandField(key string, count int) ([]string, error) {
	return read(c, key, nil, func(h *hash.Hash) ([]string, error) { return picked(h.Random(count, false)) })
}

// HRandFieldWithValues is HRandField with the values.
func (c *commands) HRandFieldWithValues(key string, count int) ([]Field, error) {
	pairs, err := read(c, key, nil, func(h *hash.Hash) ([]string, error) { return picked(h.Random(count, true)) })
	return fieldsOf(pairs), err
}

// HScan is Scan for the fields of a hash. A compact hash comes in one step.
func (c *commands) HScan(key string, cursor uint64, args ScanArgs) ([]Field, uint64, error) {
	return scanObject(c, key, args, func(f Field) string { return f.Name }, func(h *hash.Hash, count int) ([]Field, uint64) {
		pairs, next := h.Scan(cursor, count)
		return fieldsOf(pairs), next
	})
}

// HScanAll is ScanAll for the fields of a hash.
func (c *commands) HScanAll(key string, args ScanArgs) iter.Seq2[Field, error] {
	return scanAll(args, func(cursor uint64, args ScanArgs) ([]Field, uint64, error) { return c.HScan(key, cursor, args) })
}

package hash

import (
	"errors"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
)

// Reader is for the commands that only read a hash.
var Reader = types.Reader[Hash]{Kind: Kind, View: View}

// HSet sets fields and values in turn, and returns how many are new.
func HSet(s *keyspace.Scope, key string, pairs []string) (int, error) {
	return s.UpsertValue(key, Kind, types.GrowthFor(pairs...), func(ed keyspace.Editor, h *Hash) (int, error) {
		added := h.SetPairs(pairs, ed.Limits())
		ed.Changed("hset").Log("HSET").Text(pairs...)
		return added, nil
	})
}

// HSetNX sets a field only if it is new.
func HSetNX(s *keyspace.Scope, key, field, text string) (bool, error) {
	return s.UpsertValue(key, Kind, types.GrowthFor(field, text), func(ed keyspace.Editor, h *Hash) (bool, error) {
		added := h.Add(field, text, ed.Limits())
		if added {
			ed.Changed("hset").Log("HSET").Text(field, text)
		}
		return added, nil
	})
}

// HMGet returns the values of fields.
func HMGet(s *keyspace.Scope, key string, fields []string) ([]types.Maybe[string], error) {
	values := make([]types.Maybe[string], len(fields))
	return values, types.Only(Reader.Read(s, key, nil, func(h Hash) (int, error) { return fill(values)(h.GetMany(fields)), nil }))
}

// fill returns a function that puts values in dst, and counts those found.
func fill(dst []types.Maybe[string]) func(values []string, found []bool) int {
	return func(values []string, found []bool) (n int) {
		for i := range dst {
			dst[i].Value, dst[i].Found = values[i], found[i]
			if found[i] {
				n++
			}
		}
		return n
	}
}

// HDel deletes fields, and returns how many existed.
func HDel(s *keyspace.Scope, key string, fields []string) (int, error) {
	return s.EditValue(key, Kind, 0, nil, func(ed keyspace.Editor, h *Hash) (int, error) {
		return types.Removed(ed, h.Delete(fields...), "hdel", "HDEL", fields...)
	})
}

// HGetDel is HMGet that deletes the fields.
func HGetDel(s *keyspace.Scope, key string, fields []string) ([]types.Maybe[string], error) {
	values := make([]types.Maybe[string], len(fields))
	return values, types.Only(s.EditValue(key, Kind, 0, nil, func(ed keyspace.Editor, h *Hash) (int, error) {
		return types.Removed(ed, fill(values)(h.GetDelete(fields)), "hdel", "HDEL", fields...)
	}))
}

// HIncrBy adds to a field's integer.
func HIncrBy(s *keyspace.Scope, key, field string, delta int64) (int64, error) {
	return s.UpsertValue(key, Kind, types.GrowthFor(field), func(ed keyspace.Editor, h *Hash) (int64, error) {
		n, err := h.IncrBy(field, delta, ed.Limits())
		switch {
		case errors.Is(err, ErrHashOverflow):
			return 0, types.ErrOverflow
		case err != nil:
			return 0, types.ErrNotInteger
		}
		ed.Changed("hincrby").Log("HINCRBY").Text(field).Int(delta)
		return n, nil
	})
}

// HIncrByFloat adds to a field's number. It logs the sum, which a replay might round otherwise.
func HIncrByFloat(s *keyspace.Scope, key, field, delta string) (string, error) {
	return s.Upsert(key, Kind, types.GrowthFor(field, delta), func(k *keyspace.Key, h *Hash) (string, error) {
		sum, err := h.IncrByFloat(field, delta, k.Limits())
		switch {
		case errors.Is(err, number.ErrNotFloat) || errors.Is(err, ErrHashNotFloat):
			return "", types.ErrNotFloat
		case err != nil:
			return "", types.ErrNaN
		}
		k.Changed("hincrbyfloat").Log("HSET").Text(field, sum)
		if k.Logged() && h.Deadline(field) != FieldPersistent {
			logDeadline(k, h.Deadline(field), []string{field})
		}
		return sum, nil
	})
}

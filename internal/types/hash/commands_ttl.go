package hash

import (
	"slices"

	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
)

func logDeadline(k *keyspace.Key, at int64, fields []string) {
	k.Log("HPEXPIREAT").Int(at).Text("FIELDS").Int(int64(len(fields))).Text(fields...)
}

// reportDeadline reports that fields were given a deadline, which may have deleted them.
func reportDeadline(k *keyspace.Key, at int64, fields []string) {
	switch {
	case len(fields) == 0:
	case k.Reached(at):
		k.Changed("hdel").Log("HDEL").Text(fields...)
	default:
		logDeadline(k.Changed("hexpire"), at, fields)
	}
}

func reportPersist(k *keyspace.Key, fields []string) {
	if len(fields) > 0 {
		k.Changed("hpersist").Log("HPERSIST").Text("FIELDS").Int(int64(len(fields))).Text(fields...)
	}
}

// admitDeadlines makes room for a deadline for each field that has none yet, and
// for the pairs that are about to be set, if any.
func admitDeadlines(k *keyspace.Key, h *Hash, at int64, fields, pairs []string) error {
	const perDeadline = 40 // beside a copy of the field's name
	if k.Reached(at) || (!k.Bounded() && !invariants.Enabled) {
		return nil
	}
	room := int64(types.GrowthFor(pairs...))
	for _, field := range fields {
		if old := h.Deadline(field); old == FieldPersistent || (old == FieldMissing && pairs != nil) {
			room += int64(types.GrowthFor(field) + perDeadline)
		}
	}
	return k.Admit(types.ClampSize(room))
}

// eachField applies a change to each field, and returns those that it changed.
func eachField(statuses []int, fields []string, change func(field string) int) (changed []string) {
	for i, field := range fields {
		statuses[i] = change(field)
		if statuses[i] >= FieldChanged {
			changed = append(changed, field)
		}
	}
	return changed
}

// HExpire gives fields a deadline, and returns what became of each.
func HExpire(s *keyspace.Scope, key string, when types.When, condition types.Condition, fields []string) ([]int, error) {
	statuses := slices.Repeat([]int{FieldMissing}, len(fields))
	return statuses, types.Only(s.Edit(key, Kind, 0, nil, func(k *keyspace.Key, h *Hash) (none types.None, _ error) {
		at := when.Deadline(k)
		if err := admitDeadlines(k, h, at, fields, nil); err != nil {
			return none, err
		}
		reportDeadline(k, at, eachField(statuses, fields, func(field string) int { return h.SetDeadline(field, at, k.Horizon(), condition) }))
		return none, nil
	}))
}

// HPersist removes the deadlines of fields, and returns what became of each.
func HPersist(s *keyspace.Scope, key string, fields []string) ([]int, error) {
	statuses := slices.Repeat([]int{FieldMissing}, len(fields))
	return statuses, types.Only(s.Edit(key, Kind, 0, nil, func(k *keyspace.Key, h *Hash) (none types.None, _ error) {
		reportPersist(k, eachField(statuses, fields, h.Persist))
		return none, nil
	}))
}

// HDeadlines converts the deadline of each field, which is zero if it has none.
func HDeadlines[T any](s *keyspace.Scope, key string, fields []string, convert func(now, at int64) T) ([]types.Maybe[T], error) {
	results := make([]types.Maybe[T], len(fields))
	return results, types.Only(Reader.Read(s, key, nil, func(h Hash) (none types.None, _ error) {
		var now int64
		if h.NextDeadline() != 0 {
			now = s.Now()
		}
		for i, field := range fields {
			switch at := h.Deadline(field); at {
			case FieldMissing:
			case FieldPersistent:
				results[i].Value, results[i].Found = convert(now, 0), true
			default:
				results[i].Value, results[i].Found = convert(now, at), true
			}
		}
		return none, nil
	}))
}

// fieldTTL admits what an expiry needs for fields, and returns what it does to them.
func fieldTTL(k *keyspace.Key, h *Hash, x *types.Expiry, fields, pairs []string) (ttl FieldTTL, err error) {
	switch {
	case x.Timed():
		return ExpireFieldsAt(x.Deadline(k), k.Horizon()), admitDeadlines(k, h, x.Deadline(k), fields, pairs)
	case x.Persist:
		return PersistFields(), nil
	}
	return ttl, nil
}

// HGetEx is HMGet that changes the fields' TTLs.
func HGetEx(s *keyspace.Scope, key string, x types.Expiry, fields []string) ([]types.Maybe[string], error) {
	values := make([]types.Maybe[string], len(fields))
	return values, types.Only(s.Edit(key, Kind, 0, nil, func(k *keyspace.Key, h *Hash) (none types.None, _ error) {
		ttl, err := fieldTTL(k, h, &x, fields, nil)
		if err != nil {
			return none, err
		}
		var changed []string
		for _, field := range fields {
			if at := h.Deadline(field); at != FieldMissing && (x.Timed() || (x.Persist && at != FieldPersistent)) {
				changed = append(changed, field)
			}
		}
		fill(values)(h.GetEx(fields, ttl))
		if x.Persist {
			reportPersist(k, changed)
		} else {
			reportDeadline(k, x.Deadline(k), changed)
		}
		return none, nil
	}))
}

// HSetEx is HSet with an expiry, and a condition that all the fields must meet.
func HSetEx(s *keyspace.Scope, key string, condition types.Condition, x types.Expiry, pairs []string) (bool, error) {
	x.Persist = !x.Keep && !x.Timed()
	fields := make([]string, 0, 8)
	for i := 0; x.Timed() && i < len(pairs); i += 2 {
		fields = append(fields, pairs[i])
	}
	return s.Upsert(key, Kind, types.GrowthFor(pairs...), func(k *keyspace.Key, h *Hash) (bool, error) {
		ttl, err := fieldTTL(k, h, &x, fields, pairs)
		if err != nil || !h.SetEx(pairs, condition, ttl, k.Limits()) {
			return false, err
		}
		k.Changed("hset")
		if x.Keep {
			k.Log("HSETEX").Text("KEEPTTL", "FIELDS").Int(int64(len(pairs) / 2)).Text(pairs...)
		} else {
			k.Log("HSET").Text(pairs...)
		}
		reportDeadline(k, x.Deadline(k), fields)
		return true, nil
	})
}

package inred

import (
	"slices"

	"github.com/inred-go/inred/internal/engine/keyspace"
)

// MGet returns the strings of several keys, all at one instant. A key of
// another type counts as missing. On a large store it is several times faster
// than a Get for each.
func (c *commands) MGet(keys ...string) ([]Maybe[string], error) {
	if len(keys) == 0 {
		return nil, nil
	}
	values := make([]Maybe[string], len(keys))
	if c.scope.PeekMany(keys, func(i int, value string) { values[i] = Maybe[string]{value, true} }) {
		return values, nil
	}
	return batch(c, keyspace.Read, keys, func(c commands) ([]Maybe[string], error) {
		var seen copies
		for i, key := range keys {
			values[i].Value, values[i].Found = seen.valueOf(c.scope.Lookup(key, keyspace.Read))
		}
		return values, nil
	})
}

// MSet stores strings, given as key, value, key, value, all at one instant.
func (c *commands) MSet(pairs ...string) error { return only(c.MSetEx(0, Expiry{}, pairs...)) }

// MSetNX is MSet only if none of the keys exists, and reports whether it stored them.
func (c *commands) MSetNX(pairs ...string) (bool, error) { return c.MSetEx(NX, Expiry{}, pairs...) }

// MSetEx is MSet with an expiry, and a condition that every key must meet: NX,
// XX or zero. It reports whether it stored the strings.
func (c *commands) MSetEx(condition Condition, expiry Expiry, pairs ...string) (bool, error) {
	switch {
	case checkPairs(pairs) != nil:
		return false, errPairs
	case condition > XX:
		return false, invalid("MSetEx takes NX or XX")
	case slices.ContainsFunc(pairs, func(s string) bool { return len(s) > keyspace.MaxString }):
		return false, ErrTooLarge
	}
	if err := expiry.check(&c.scope); err != nil {
		return false, err
	}
	keys, entries := make([]string, 0, 16), make([]*keyspace.Entry, 0, 16)
	for i := 0; i < len(pairs); i += 2 {
		keys = append(keys, pairs[i])
		entries = append(entries, c.scope.NewString(pairs[i], pairs[i+1], expiry.timed()))
	}
	return batch(c, keyspace.Write, keys, func(c commands) (bool, error) {
		var plan keyspace.Plan
		for i := 0; i < len(keys) && (condition != 0 || c.scope.Bounded()); i++ {
			old := c.scope.Lookup(keys[i], keyspace.Inspect)
			if ok, _ := condition.allowsValue(old, ""); !ok {
				return false, nil
			}
			if c.scope.Bounded() {
				plan.Add(&c.scope, keys[i], old, entries[i].Size())
			}
		}
		if err := c.scope.Admit(plan); err != nil {
			return false, err
		}
		for i, key := range keys {
			if err := storeString(c.scope.Key(key, keyspace.Write), entries[i], pairs[2*i+1], &expiry, expireFirst); err != nil {
				return false, err
			}
		}
		return true, nil
	})
}

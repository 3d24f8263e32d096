package str

import (
	"errors"
	"strings"
	"time"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
)

// Read runs fn on a key's string, or on an empty one if it is missing. The
// string is valid only during fn.
func Read[R any](s *keyspace.Scope, key string, fn func(text string, exists bool) R) (R, error) {
	return s.View(key, func(e *keyspace.Entry) (r R, err error) {
		text, err := e.View()
		if err != nil {
			return r, err
		}
		return fn(text, e != nil), nil
	})
}

// GetEx returns a key's string and changes its TTL.
func GetEx(s *keyspace.Scope, key string, x types.Expiry) (string, error) {
	return s.Update(key, func(k *keyspace.Key) (string, error) {
		k.CountRead()
		text, err := k.Entry().Value()
		switch {
		case err != nil:
		case x.Timed():
			if err := types.Expire(k, x.Deadline(k)); err != nil {
				return "", err
			}
		case x.Persist:
			types.Persist(k)
		}
		return text, err
	})
}

// GetDel returns a key's string and deletes the key.
func GetDel(s *keyspace.Scope, key string) (string, error) {
	return s.Update(key, func(k *keyspace.Key) (string, error) {
		k.CountRead()
		text, err := k.Entry().Value()
		if err == nil || k.Entry() == nil {
			k.Delete()
		}
		return text, err
	})
}

// Set stores a string, with a TTL unless that is zero.
func Set(s *keyspace.Scope, key, text string, ttl time.Duration) error {
	if max(len(key), len(text)) > keyspace.MaxString {
		return keyspace.ErrTooLarge
	}
	e, err := s.TrySet(key, text, types.Millis(ttl), false)
	if e == nil {
		return err
	}
	return types.Only(s.Update(key, func(k *keyspace.Key) (none types.None, _ error) {
		return none, put(k, e, text, &types.Expiry{TTL: ttl}, false)
	}))
}

// SetNX is Set only if the key is missing, and reports whether it was.
func SetNX(s *keyspace.Scope, key, text string, ttl time.Duration) (bool, error) {
	if max(len(key), len(text)) > keyspace.MaxString {
		return false, keyspace.ErrTooLarge
	}
	e, err := s.TrySet(key, text, types.Millis(ttl), true)
	if e == nil {
		return true, err
	}
	return s.Update(key, func(k *keyspace.Key) (bool, error) {
		if k.Entry() != nil {
			return false, nil
		}
		err := put(k, e, text, &types.Expiry{TTL: ttl}, false)
		return err == nil, err
	})
}

// put stores e, which holds text. MSETEX differs from SET in the order of its
// events, and in leaving a key whose deadline has come to expire.
func put(k *keyspace.Key, e *keyspace.Entry, text string, x *types.Expiry, msetex bool) error {
	at := x.Deadline(k)
	timed := at != 0
	if x.Keep {
		at = k.Deadline()
	} else if timed && !msetex && k.Reached(at) {
		k.Delete()
		return nil
	}
	if err := k.Put(e, at); err != nil {
		return err
	}
	if timed && msetex {
		k.Notify("expire")
	}
	k.Changed("set").Log("SET").Setting(text, at)
	if timed && !msetex {
		k.Notify("expire")
	}
	return nil
}

// SetIf is Set with a condition and an expiry. If old is not nil it gets the key's string.
func SetIf(s *keyspace.Scope, key, text string, condition types.Condition, match string, x types.Expiry, old *types.Maybe[string]) (stored bool, _ error) {
	if max(len(key), len(text)) > keyspace.MaxString {
		return false, keyspace.ErrTooLarge
	}
	e := s.NewString(key, text, x.Timed())
	return s.Update(key, func(k *keyspace.Key) (ok bool, err error) {
		if old != nil {
			k.CountRead()
			*old = types.Maybe[string]{}
			if k.Entry() != nil {
				if old.Value, err = k.Entry().Value(); err != nil {
					return false, err
				}
				old.Found = true
			}
		}
		if ok, err := allows(condition, k.Entry(), match); !ok {
			return false, err
		}
		if err = put(k, e, text, &x, false); err != nil && old != nil {
			*old = types.Maybe[string]{}
		}
		return err == nil, err
	})
}

// allows reports whether a key, whose entry may be nil, meets a condition.
func allows(c types.Condition, e *keyspace.Entry, match string) (bool, error) {
	if c&(IfDEq|IfDNe) != 0 {
		return digestAllows(c, e, match)
	}
	if c&(types.IfEq|types.IfNe) == 0 {
		return c.Allows(e != nil, 0), nil
	}
	text, err := e.View()
	return err == nil && c.Allows(e != nil, strings.Compare(text, match)), err
}

// DelEx deletes a key if its string meets a condition, and reports whether it did.
func DelEx(s *keyspace.Scope, key string, condition types.Condition, match string) (bool, error) {
	return s.Update(key, func(k *keyspace.Key) (bool, error) {
		k.CountRead()
		ok, err := allows(condition, k.Entry(), match)
		return ok && k.Delete(), err
	})
}

// Copies is Entry.Value for one call that may name a key many times. It copies a
// string that changes in place only once, so that arguments cannot multiply it.
type Copies map[*keyspace.Entry]string

// Of returns an entry's string, or false if there is none.
func (seen *Copies) Of(e *keyspace.Entry) (string, bool) {
	if text, ok := (*seen)[e]; ok {
		return text, true
	}
	text, err := e.Value()
	if err == nil && e.Object() != nil {
		if *seen == nil {
			*seen = Copies{}
		}
		(*seen)[e] = text
	}
	return text, err == nil
}

// MGet returns the strings of keys at one instant.
func MGet(s *keyspace.Scope, keys []string) ([]types.Maybe[string], error) {
	values := make([]types.Maybe[string], len(keys))
	if s.PeekMany(keys, func(i int, text string) { values[i].Value, values[i].Found = text, true }) {
		return values, nil
	}
	return s.Batch(keyspace.Read, keys, func(batch keyspace.Scope) ([]types.Maybe[string], error) {
		var seen Copies
		for i, key := range keys {
			values[i].Value, values[i].Found = seen.Of(batch.Lookup(key, keyspace.Read))
		}
		return values, nil
	})
}

// MSet stores keys and strings in turn, if every key meets the condition.
func MSet(s *keyspace.Scope, condition types.Condition, x types.Expiry, pairs []string) (bool, error) {
	keys, entries := make([]string, 0, 16), make([]*keyspace.Entry, 0, 16)
	for i := 0; i < len(pairs); i += 2 { // slices.Chunk would move the caller's arguments to the heap
		key, text := pairs[i], pairs[i+1]
		if max(len(key), len(text)) > keyspace.MaxString {
			return false, keyspace.ErrTooLarge
		}
		keys, entries = append(keys, key), append(entries, s.NewString(key, text, x.Timed()))
	}
	return s.Batch(keyspace.Write, keys, func(batch keyspace.Scope) (bool, error) {
		var plan keyspace.Plan
		for i := 0; i < len(keys) && (condition != 0 || batch.Bounded()); i++ {
			old := batch.Lookup(keys[i], keyspace.Inspect)
			if !condition.Allows(old != nil, 0) {
				return false, nil
			}
			plan.Add(&batch, old, entries[i])
		}
		err := batch.Admit(plan)
		for i := 0; i < len(keys) && err == nil; i++ {
			_, err = batch.Update(keys[i], func(k *keyspace.Key) (none types.None, _ error) {
				return none, put(k, entries[i], pairs[2*i+1], &x, true)
			})
		}
		return err == nil, err
	})
}

// IncrBy adds to a key's integer.
func IncrBy(s *keyspace.Scope, key string, delta int64) (int64, error) {
	if sum, ok := s.TryAdd(key, delta); ok {
		return sum, nil
	}
	return s.Update(key, func(k *keyspace.Key) (int64, error) {
		n, err := integerOf(k.Entry())
		if err != nil {
			return 0, err
		}
		n, ok := number.Add(n, delta)
		if !ok {
			return 0, types.ErrOverflow
		}
		if err := k.SetCounter(n); err != nil {
			return 0, err
		}
		k.Changed("incrby").Log("INCRBY").Int(delta)
		return n, nil
	})
}

func integerOf(e *keyspace.Entry) (int64, error) {
	if e == nil {
		return 0, nil
	}
	if n, ok := e.Counter(); ok {
		return n, nil
	}
	text, err := e.View()
	n, ok := number.ParseInt(text)
	if err == nil && !ok {
		err = types.ErrNotInteger
	}
	return n, err
}

// IncrByFloat adds to a key's number. It logs the sum, which a replay might round otherwise.
func IncrByFloat(s *keyspace.Scope, key, delta string) (string, error) {
	return s.Update(key, func(k *keyspace.Key) (string, error) {
		old, err := k.Entry().View()
		if err != nil {
			return "", err
		}
		if k.Entry() == nil {
			old = "0"
		}
		sum, err := number.AddFloat(old, delta)
		if errors.Is(err, number.ErrNotFloat) {
			return "", types.ErrNotFloat
		} else if err != nil {
			return "", types.ErrNaN
		}
		if err := k.Rewrite(k.NewText(sum)); err != nil {
			return "", err
		}
		k.Changed("incrbyfloat").Log("SET").Text(sum, "KEEPTTL")
		return sum, nil
	})
}

// LCS runs fn on copies of two strings, so that its slow work holds no lock.
func LCS[R any](s *keyspace.Scope, key1, key2 string, fn func(a, b string) (R, error)) (r R, err error) {
	keys := []string{key1, key2}
	both, err := s.Gather(keys, func(batch keyspace.Scope) (both [2]string, err error) {
		for i := 0; i < len(keys) && err == nil; i++ {
			if e := batch.Lookup(keys[i], keyspace.Read); e != nil {
				both[i], err = e.Value()
			}
		}
		return both, err
	})
	if err != nil {
		return r, err
	}
	if r, err = fn(both[0], both[1]); err != nil {
		err = keyspace.ErrTooLarge
	}
	return r, err
}

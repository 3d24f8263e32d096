// Package anykey has the commands that take a key of any kind.
package anykey

import (
	"cmp"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/snapshot"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types"
)

// Del deletes keys, and returns how many existed.
func Del(s *keyspace.Scope, keys []string) (int, error) { return count(s, keys, keyspace.Write) }

// Exists returns how many of the keys exist.
func Exists(s *keyspace.Scope, keys []string, mode keyspace.Mode) (int, error) {
	return count(s, keys, mode)
}

// count counts the keys that exist, and in mode Write deletes them.
func count(s *keyspace.Scope, keys []string, mode keyspace.Mode) (n int, err error) {
	if len(keys) > 1 {
		batch, refused := s.Begin(mode, keys)
		if refused != nil {
			return 0, refused
		}
		defer func() { err = batch.End(err) }()
		s = &batch
	}
	for i := 0; i < len(keys) && err == nil; i++ {
		var info keyspace.Info
		var deleted bool
		if mode == keyspace.Write {
			deleted, err = s.Update(keys[i], func(k *keyspace.Key) (bool, error) { return k.Delete(), nil })
		} else {
			info, err = s.Peek(keys[i], mode)
		}
		if deleted || info.Entry != nil {
			n++
		}
	}
	return n, err
}

// Describe runs fn on what a key holds, which must exist, without counting a use.
func Describe[R any](s *keyspace.Scope, key string, fn func(keyspace.Info) R) (r R, err error) {
	info, err := s.Peek(key, keyspace.Probe)
	if info.Entry == nil {
		return r, cmp.Or(err, keyspace.ErrNotFound)
	}
	return fn(info), err
}

// Tracked returns a figure that the eviction policy may keep for a key.
func Tracked[T any](s *keyspace.Scope, key string, figure func(*keyspace.Key) (T, bool)) (T, error) {
	return s.Inspect(key, func(k *keyspace.Key) (T, error) {
		v, ok := figure(k)
		if !ok {
			return v, types.ErrNotTracked
		}
		return v, nil
	})
}

// Rename moves a value and its TTL, and reports false if newKey was not to be replaced.
func Rename(s *keyspace.Scope, key, newKey string, replace bool) (bool, error) {
	return s.UpdatePair(key, newKey, func(source *keyspace.Key) (bool, error) {
		e := source.Entry()
		if e == nil {
			return false, keyspace.ErrNotFound
		}
		if key == newKey {
			return false, nil
		}
		k := source.Target(newKey, keyspace.Inspect)
		if !replace && k.Entry() != nil {
			return false, nil
		}
		if err := k.Take(source, "rename_from", "rename_to"); err != nil {
			return false, err
		}
		if e.Kind().Immutable {
			logCopy(k, e, key)
			source.Log("DEL")
		} else {
			source.Log("RENAME").Text(newKey)
		}
		return true, nil
	})
}

// Copy copies a value and its TTL to another key, and reports whether it did.
func Copy(s *keyspace.Scope, src, dst string, replace bool) (bool, error) {
	return s.GatherInto(dst, []string{src}, func(batch keyspace.Scope) (bool, error) {
		e := batch.Lookup(src, keyspace.Read)
		if old := batch.Lookup(dst, keyspace.Write); e == nil || (old != nil && !replace) {
			return false, nil
		}
		twin, err := batch.NewCopy(dst, e)
		if err != nil {
			return false, err
		}
		return batch.Update(dst, func(k *keyspace.Key) (bool, error) {
			if err := k.Supplant(twin, e.Deadline(), "copy_to"); err != nil {
				return false, err
			}
			logCopy(k, e, src)
			return true, nil
		})
	})
}

func logCopy(target *keyspace.Key, e *keyspace.Entry, src string) {
	if e.Kind().Immutable {
		target.Log("DEL") // without a codec, the source is missing in a replay
	}
	target.LogBare("COPY").Text(src, target.Name(), "REPLACE")
}

// Expire sets a key's deadline, and reports whether it exists and met the condition.
func Expire(s *keyspace.Scope, key string, when types.When, condition types.Condition) (bool, error) {
	return s.Update(key, func(k *keyspace.Key) (bool, error) {
		at := when.Deadline(k)
		if k.Entry() == nil || !condition.AllowsDeadline(k.Deadline(), at) {
			return false, nil
		}
		err := types.Expire(k, at)
		return err == nil, err
	})
}

// Persist removes a key's deadline, and reports whether it had one.
func Persist(s *keyspace.Scope, key string) (bool, error) {
	return s.Update(key, func(k *keyspace.Key) (bool, error) { return types.Persist(k), nil })
}

// Dump returns a key's value as RESTORE takes it.
func Dump(s *keyspace.Scope, key string) ([]byte, error) {
	return s.View(key, func(e *keyspace.Entry) ([]byte, error) {
		if e == nil {
			return nil, keyspace.ErrNotFound
		}
		return snapshot.Dump(snapshot.ValueOf(e))
	})
}

// Restore stores a value from Dump, with its history for eviction as in Key.SetUsage.
func Restore(s *keyspace.Scope, key string, payload []byte, x types.Expiry, replace bool, idle int64, frequency int) error {
	// Decoding can be slow, so it comes before the lock.
	v, bad := rdb.ParseDump(payload, value.Decoder(s.Limits()))
	var e *keyspace.Entry
	if bad == nil {
		e, bad = snapshot.NewEntry(s, key, v, x.Timed())
	}
	return types.Only(s.Update(key, func(k *keyspace.Key) (none types.None, _ error) {
		at := x.Deadline(k)
		switch {
		case k.Entry() != nil && !replace:
			return none, types.ErrExists
		case bad != nil:
			return none, bad
		case x.Keep:
			at = k.Deadline()
		case at != 0 && k.Reached(at):
			k.Delete()
			return none, nil
		}
		if err := k.Supplant(e, at, "restore"); err != nil {
			return none, err
		}
		k.SetUsage(idle, frequency)
		snapshot.Log(k)
		return none, nil
	}))
}

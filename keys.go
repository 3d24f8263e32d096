package inred

import (
	"time"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/govalue"
)

// Type is the type of a key's value, by Redis's name for it. Bitmaps and
// HyperLogLogs are strings, and places are a sorted set.
type Type string

// The types of values.
const (
	TypeString    Type = "string"
	TypeList      Type = "list"
	TypeSet       Type = "set"
	TypeSortedSet Type = "zset"
	TypeHash      Type = "hash"
	TypeStream    Type = "stream"
	TypeBloom     Type = "MBbloom--"
	TypeValue     Type = "govalue" // kept by package cache
)

func typeOf(e *keyspace.Entry) Type { return Type(e.Kind().Name) }

// Type returns the type of a key's value.
func (c *commands) Type(key string) (Type, error) {
	return glance(c, key, func(g keyspace.Glimpse) Type { return typeOf(g.Entry) })
}

// Del deletes keys and returns how many existed. However large a value is, the
// garbage collector frees it later, so Del is also UNLINK.
func (c *commands) Del(keys ...string) (int, error) {
	if len(keys) == 1 {
		return open(c, keys[0], keyspace.Write, func(k *keyspace.Key) (int, error) { return oneIf(k.Delete()), nil })
	}
	return c.countKeys(keys, keyspace.Write, (*keyspace.Key).Delete)
}

// Exists returns how many of the keys exist. A key given twice counts twice.
func (c *commands) Exists(keys ...string) (int, error) { return c.existing(keys, keyspace.Consult) }

// Touch is Exists that counts as a use of the keys, for the eviction policy.
func (c *commands) Touch(keys ...string) (int, error) { return c.existing(keys, keyspace.Read) }

func (c *commands) existing(keys []string, mode keyspace.Mode) (int, error) {
	if len(keys) == 1 {
		return glimpse(c, keys[0], mode, func(g keyspace.Glimpse) (int, error) { return oneIf(g.Entry != nil), nil })
	}
	return c.countKeys(keys, mode, func(k *keyspace.Key) bool { return k.Entry() != nil })
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (c *commands) countKeys(keys []string, mode keyspace.Mode, counts func(*keyspace.Key) bool) (int, error) {
	if len(keys) == 0 {
		return 0, nil
	}
	return batch(c, mode, keys, func(c commands) (n int, err error) {
		for _, key := range keys {
			n += oneIf(counts(c.scope.Key(key, mode)))
		}
		return n, nil
	})
}

// DelPrefix deletes the keys that start with prefix, and returns how many. It
// walks the whole store a few keys at a time, so it holds nobody up, and may
// leave keys that are written meanwhile. An error leaves the work part done.
func (c *commands) DelPrefix(prefix string) (int, error) { return c.scope.DeletePrefix(prefix) }

// FlushAll deletes every key, at once however many there are.
func (c *commands) FlushAll() error { return c.scope.Flush() }

// DBSize returns the number of keys.
func (c *commands) DBSize() (int, error) { return c.scope.Len() }

// RandomKey returns any key.
func (c *commands) RandomKey() (string, error) {
	key, ok, err := c.scope.Random()
	if err != nil {
		return "", err
	}
	return found(key, ok)
}

// Rename moves a value and its TTL to another key, in place of whatever that held.
func (c *commands) Rename(key, newKey string) error { return only(c.rename(key, newKey, true)) }

// RenameNX is Rename only if the new key is missing, and reports whether it was.
func (c *commands) RenameNX(key, newKey string) (bool, error) { return c.rename(key, newKey, false) }

func (c *commands) rename(key, newKey string, replace bool) (bool, error) {
	c.scope.Unshare(key)
	return pair(c, key, keyspace.Write, newKey, func(p keyspace.Pair) (bool, error) {
		e := p.Source.Entry()
		if e == nil {
			return false, ErrNotFound
		}
		if key == newKey {
			return false, nil
		}
		k := p.Target(keyspace.Inspect)
		if !replace && k.Entry() != nil {
			return false, nil
		}
		if err := k.Take(p.Source, EventRenameFrom, EventRenameTo); err != nil {
			return false, err
		}
		if e.Kind() == govalue.Kind {
			logCopy(k.Op, e, key, newKey)
			p.Source.Log("DEL")
		} else {
			p.Source.Log("RENAME").Text(newKey)
		}
		return true, nil
	})
}

// Copy copies a value and its TTL to another key. It reports false if the
// source is missing, or if the destination exists and is not to be replaced.
func (c *commands) Copy(src, dst string, replace bool) (bool, error) {
	if src == dst {
		return false, invalid("source and destination are the same key")
	}
	return pair(c, src, keyspace.Read, dst, func(p keyspace.Pair) (bool, error) {
		e, k := p.Source.Entry(), p.Target(keyspace.Write)
		if e == nil || (k.Entry() != nil && !replace) {
			return false, nil
		}
		if err := k.PutCopy(e, EventCopyTo); err != nil {
			return false, err
		}
		logCopy(k.Op, e, src, dst)
		return true, nil
	})
}

func logCopy(op *keyspace.Op, e *keyspace.Entry, src, dst string) {
	if e.Kind() == govalue.Kind {
		op.LogBare("DEL").Text(dst) // without a codec, the source is missing in a replay
	}
	op.LogBare("COPY").Text(src, dst, "REPLACE")
}

// ObjectEncoding returns Redis's name for the way that a value is held.
func (c *commands) ObjectEncoding(key string) (string, error) {
	return inspect(c, key, func(k *keyspace.Key) (string, error) { return k.Entry().Encoding(), nil })
}

// ObjectFreq returns the eviction policy's measure of how often a key is used.
// Only the LFU policies keep one, and Adaptive under a bound.
func (c *commands) ObjectFreq(key string) (int, error) {
	return inspect(c, key, func(k *keyspace.Key) (int, error) { return tracked(k.Frequency()) })
}

// ObjectIdleTime returns the time since a key was used. Only the LRU policies keep it.
func (c *commands) ObjectIdleTime(key string) (time.Duration, error) {
	return inspect(c, key, func(k *keyspace.Key) (time.Duration, error) {
		ms, ok := k.Idle()
		return tracked(time.Duration(ms)*time.Millisecond, ok)
	})
}

func tracked[T any](v T, ok bool) (T, error) {
	if !ok {
		return v, ErrNotTracked
	}
	return v, nil
}

// MemoryUsage returns the heap that a key and its value take, with their share
// of the table.
func (c *commands) MemoryUsage(key string) (int, error) {
	return inspect(c, key, func(k *keyspace.Key) (int, error) { return k.Footprint(), nil })
}

package inred

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/inred-go/inred/internal/base/arena"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/format/glob"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/anykey"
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
	TypeTopK      Type = "TopK-TYPE"
	TypeCountMin  Type = "CMSk-TYPE"
	TypeBloom     Type = "MBbloom--"
	TypeCuckoo    Type = "MBbloomCF"
	TypeTDigest   Type = "TDIS-TYPE"
	TypeValue     Type = "govalue" // kept by package cache
)

func typeOf(e *keyspace.Entry) Type { return Type(e.Kind().Name) }

// Type returns the type of a key's value.
func (c *commands) Type(key string) (Type, error) {
	return anykey.Describe(&c.scope, key, func(info keyspace.Info) Type { return typeOf(info.Entry) })
}

// Del deletes keys and returns how many existed. However large a value is, the
// garbage collector frees it later, so Del is also UNLINK.
func (c *commands) Del(keys ...string) (int, error) { return anykey.Del(&c.scope, keys) }

// Exists returns how many of the keys exist. A key given twice counts twice.
func (c *commands) Exists(keys ...string) (int, error) {
	return anykey.Exists(&c.scope, keys, keyspace.Probe)
}

// Touch is Exists that counts as a use of the keys, for the eviction policy.
func (c *commands) Touch(keys ...string) (int, error) {
	return anykey.Exists(&c.scope, keys, keyspace.Read)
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
func (c *commands) RandomKey() (string, error) { return c.scope.Random() }

// Rename moves a value and its TTL to another key, in place of whatever that held.
func (c *commands) Rename(key, newKey string) error {
	return only(anykey.Rename(&c.scope, key, newKey, true))
}

// RenameNX is Rename only if the new key is missing, and reports whether it was.
func (c *commands) RenameNX(key, newKey string) (bool, error) {
	return anykey.Rename(&c.scope, key, newKey, false)
}

// Copy copies a value and its TTL to another key. It reports false if the
// source is missing, or if the destination exists and is not to be replaced.
func (c *commands) Copy(src, dst string, replace bool) (bool, error) {
	if src == dst {
		return false, invalid("source and destination are the same key")
	}
	return anykey.Copy(&c.scope, src, dst, replace)
}

// ObjectEncoding returns Redis's name for the way that a value is held.
func (c *commands) ObjectEncoding(key string) (string, error) {
	return c.scope.Inspect(key, func(k *keyspace.Key) (string, error) { return k.Entry().Encoding(), nil })
}

// ObjectFreq returns Redis's logarithmic count of a key's uses. Only the LFU
// policies keep one. Package inspect finds hot keys under any policy.
func (c *commands) ObjectFreq(key string) (int, error) {
	return anykey.Tracked(&c.scope, key, (*keyspace.Key).Frequency)
}

// ObjectIdleTime returns the time since a key was used. Only the LRU policies keep it.
func (c *commands) ObjectIdleTime(key string) (time.Duration, error) {
	ms, err := anykey.Tracked(&c.scope, key, (*keyspace.Key).Idle)
	return time.Duration(ms) * time.Millisecond, err
}

// MemoryUsage returns the heap that a key and its value take, with their share
// of the table.
func (c *commands) MemoryUsage(key string) (int, error) {
	return c.scope.Inspect(key, func(k *keyspace.Key) (int, error) { return k.Footprint(), nil })
}

// ScanArgs are the options of SCAN and its kin.
type ScanArgs struct {
	Match string // a glob pattern as in Redis; empty matches all
	Count int    // about how many to look at in one step; 10 if zero
	Type  Type   // only keys of this type; for Scan alone
}

func (a *ScanArgs) matches(s string) bool { return a.Match == "" || glob.Match(a.Match, s) }

func (a *ScanArgs) count() (int, error) {
	if a.Count < 0 {
		return 0, errCount
	}
	return cmp.Or(a.Count, 10), nil
}

// Scan returns some keys, perhaps none, and the cursor for the next call. A
// scan starts and ends at cursor zero. It returns each key that exists
// throughout exactly once.
func (c *commands) Scan(cursor uint64, args ScanArgs) (keys []string, next uint64, err error) {
	count, err := args.count()
	if err != nil {
		return nil, 0, err
	}
	keys = make([]string, 0, min(count, 1024)+8)
	next, err = c.scope.Scan(cursor, count, func(e *keyspace.Entry) {
		if (args.Type == "" || args.Type == typeOf(e)) && args.matches(e.Name()) {
			keys = append(keys, e.Name())
		}
	})
	return detach(keys), next, err
}

func scanCollection[C, T any](c *commands, reader *types.Reader[C], key string, args ScanArgs, name func(T) string, step func(C, int) ([]T, uint64)) (page []T, next uint64, err error) {
	count, err := args.count()
	if err != nil {
		return nil, 0, err
	}
	page, err = reader.Read(&c.scope, key, nil, func(collection C) (page []T, _ error) {
		page, next = step(collection, count)
		return page, nil
	})
	return slices.DeleteFunc(page, func(item T) bool { return !args.matches(name(item)) }), next, err
}

// ScanAll is a whole Scan as a loop, whose body may use the store. An error
// comes as the last pair.
func (c *commands) ScanAll(args ScanArgs) iter.Seq2[string, error] { return scanAll(args, c.Scan) }

func scanAll[T any](args ScanArgs, step func(uint64, ScanArgs) ([]T, uint64, error)) iter.Seq2[T, error] {
	args.Count = cmp.Or(args.Count, 128)
	return func(yield func(T, error) bool) {
		for cursor := uint64(0); ; {
			page, next, err := step(cursor, args)
			if err != nil {
				var zero T
				yield(zero, err)
				return
			}
			for _, item := range page {
				if !yield(item, nil) {
					return
				}
			}
			cursor = next
			if cursor == 0 {
				return
			}
		}
	}
}

// Keys returns the keys that match a glob pattern, at one instant. It looks at
// every key, but holds up no other call meanwhile.
func (c *commands) Keys(pattern string) (keys []string, err error) {
	err = c.scope.Each(func(e *keyspace.Entry) {
		if glob.Match(pattern, e.Name()) {
			keys = append(keys, e.Name())
		}
	})
	return detach(keys), err
}

// detach replaces keys with copies, so that a kept key does not keep its value
// alive. Neighbours share a small block.
func detach(keys []string) []string {
	const blockSize = 512
	var block arena.Arena
	for i, key := range keys {
		block.BlockSize = min(len(key)*(len(keys)-i), blockSize)
		keys[i] = block.Copy(key)
	}
	return keys
}

// SortArgs are the options of SORT. A pattern names another key, with * for the
// element, as in "weight:*", or a field of its hash, as in "user:*->age".
// Patterns lock the whole store, so inside Atomic they need AtomicAll.
type SortArgs struct {
	By    string   // a pattern to sort by; one without * leaves the order as it is
	Get   []string // patterns to return in place of each element; "#" is the element
	Alpha bool     // compare bytes instead of numbers
	Desc  bool

	// Skip Offset elements and take Count, or all if that is negative. If both are
	// zero they are ignored, unless Limit is set.
	Offset, Count int
	Limit         bool
}

// Sort returns the elements of a list, set or sorted set in order. Without Alpha, an
// element that is not a number gives ErrNotFloat.
func (c *commands) Sort(key string, args SortArgs) ([]Maybe[string], error) {
	return maybes(anykey.Sort(&c.scope, key, anykey.SortArgs(args)))
}

// SortStore stores the result of Sort in dst as a list, with empty strings for
// what is missing, and returns its length.
func (c *commands) SortStore(dst, key string, args SortArgs) (int, error) {
	return anykey.SortStore(&c.scope, dst, key, anykey.SortArgs(args))
}

// Dump returns a key's value, without its TTL, in the form that Restore and
// Redis's RESTORE take. Redis refuses the dumps of Go values, filters and sketches
// other than HyperLogLogs.
func (c *commands) Dump(key string) ([]byte, error) { return anykey.Dump(&c.scope, key) }

// RestoreArgs are the options of RESTORE.
type RestoreArgs struct {
	Expiry  Expiry
	Replace bool // otherwise a key that exists is ErrExists

	// Idle and Freq, if set, are the key's history for an LRU or an LFU policy.
	Idle Maybe[time.Duration]
	Freq Maybe[uint8]
}

// Restore stores a value from Dump, or from the DUMP of Redis or Valkey.
func (c *commands) Restore(key string, payload []byte, args RestoreArgs) error {
	if err := c.check(args.Expiry); err != nil {
		return err
	}
	idle, frequency := int64(-1), -1
	if args.Idle.Found {
		idle = args.Idle.Value.Milliseconds()
	}
	if args.Freq.Found {
		frequency = int(args.Freq.Value)
	}
	return anykey.Restore(&c.scope, key, payload, types.Expiry(args.Expiry), args.Replace, idle, frequency)
}

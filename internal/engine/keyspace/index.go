package keyspace

import (
	"slices"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/view"
)

// An Index is kept up to date with the keys under some prefixes. It is not told
// when a counter changes in place, or a cache's value gives way to its like.
type Index struct {
	Prefixes []string
	// Update runs at each commit that has touched such keys, after any rollback and
	// under their shards' locks, so commits elsewhere may call it at the same time.
	// It must neither wait for the keyspace nor use it. It returns the change in the
	// bytes that the index holds, which count against MaxMemory.
	Update func(keys []IndexedKey) (growth int)
	// Reset runs under all the locks when every key goes at once. The index must
	// forget them and their bytes. Unless the keyspace is empty, it needs a new Feed.
	Reset func(empty bool)

	bytes atomic.Int64
}

// An IndexedKey is a key as a commit leaves it. It may come more than once.
type IndexedKey struct {
	Name  string // valid only during the call
	Entry *Entry // nil if the key is missing
	hash  uint64
}

// touchedKeys are those of a call's keys that some index covers.
type touchedKeys struct {
	keys  []IndexedKey
	names []byte // backs theirs
	some  []IndexedKey
}

// AddIndex starts calling an index for each later change. Feed gives it the keys that exist.
func (s *Scope) AddIndex(x *Index) error {
	return s.changeIndexes(func(all []*Index) []*Index { return append(all, x) })
}

// RemoveIndex stops calling an index, and counting its bytes.
func (s *Scope) RemoveIndex(x *Index) error {
	return s.changeIndexes(func(all []*Index) []*Index {
		x.bytes.Store(0)
		return slices.DeleteFunc(all, func(other *Index) bool { return other == x })
	})
}

// changeIndexes waits for the holds, whose earlier changes a new index would miss.
func (s *Scope) changeIndexes(change func([]*Index) []*Index) error {
	op, err := s.lockWhole(allShards, Inspect, anyHold)
	if err != nil {
		return err
	}
	op.reconfigure(func(c *config) {
		c.indexes, c.indexedPrefixes = change(slices.Clone(c.indexes)), nil
		for _, x := range c.indexes {
			c.indexedPrefixes = append(c.indexedPrefixes, x.Prefixes...)
		}
	})
	return op.end(nil)
}

// Feed passes some keys to an index that has been added, and returns the next
// cursor. A walk starts and ends at zero.
func (s *Scope) Feed(x *Index, cursor uint64) (next uint64, err error) {
	i, at := cursor%shardCount, cursor/shardCount
	op, err := s.lockWhole(1<<i, Inspect, anyHold)
	if err != nil {
		return 0, err
	}
	entries, at := s.ks.shards[i].scan(make([]*Entry, 0, keysPerLock), at, keysPerLock/2)
	keys := make([]IndexedKey, len(entries))
	for i, e := range entries {
		keys[i] = IndexedKey{Name: e.Name(), Entry: e}
	}
	if slices.Contains(op.config.indexes, x) {
		op.updateIndex(x, keys)
	}
	if at == 0 {
		i = (i + 1) % shardCount
	}
	return at*shardCount + i, op.end(nil)
}

func (c *config) indexed(name string) bool { return hasPrefix(name, c.indexedPrefixes) }

// touch notes the key for the indexes.
func (k *Key) touch() {
	t := &k.touched
	if n := len(t.keys); n > 0 && t.keys[n-1].hash == k.hash && t.keys[n-1].Name == k.name {
		return
	}
	start := len(t.names)
	t.names = append(t.names, k.name...)
	t.keys, k.needsCommit = append(t.keys, IndexedKey{Name: view.String(t.names[start:]), hash: k.hash}), true
}

func (op *op) updateIndexes() {
	t := &op.touched
	for i := range t.keys {
		key := &t.keys[i]
		key.Entry = op.ks.shardOf(key.hash).find(key.hash, key.Name)
	}
	for _, x := range op.config.indexes {
		op.updateIndex(x, t.keys)
	}
	t.keys, t.names = reuse(t.keys), reuse(t.names)
}

// updateIndex gives an index those of the keys that it covers, and accounts for its growth.
func (op *op) updateIndex(x *Index, keys []IndexedKey) {
	some := op.touched.some
	for _, key := range keys {
		if hasPrefix(key.Name, x.Prefixes) {
			some = append(some, key)
		}
	}
	if len(some) == 0 {
		return
	}
	growth := int64(x.Update(some))
	op.touched.some = reuse(some)
	if growth == 0 {
		return
	}
	x.bytes.Add(growth)
	if op.config.MaxMemory != 0 {
		op.ks.totals.used.bytes.Add(growth)
		op.growth.bytes, op.grew = op.growth.bytes+growth, op.grew || growth > 0
	}
}

// resetIndexes needs all the locks, and a recount afterwards.
func (c *config) resetIndexes(empty bool) {
	for _, x := range c.indexes {
		x.Reset(empty)
		x.bytes.Store(0)
	}
}

func (c *config) indexBytes() (sum int64) {
	for _, x := range c.indexes {
		sum += x.bytes.Load()
	}
	return sum
}

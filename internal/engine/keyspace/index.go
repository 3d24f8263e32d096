package keyspace

import (
	"slices"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/value"
)

// An Index is kept up to date with the keys under some prefixes. It is not told
// when a counter changes in place, or a cache's value gives way to its like.
type Index struct {
	Prefixes []string
	Kind     *value.Kind // of the values that it reads
	// Update runs at each commit that has touched such keys, after any rollback and
	// under their shards' locks, so commits elsewhere may call it at the same time.
	// It must neither wait for the keyspace nor use it. It returns the change in the
	// bytes that the index holds, which count against MaxMemory.
	Update func(keys []IndexedKey) (growth int)
	// Reset runs under all the locks when every key goes at once. The index must
	// forget them and their bytes. Unless the keyspace is empty, it needs a new Feed.
	Reset func(empty bool)

	bytes    atomic.Int64
	previews atomic.Uint64
}

// Previews returns a count that is odd while the index shows what a batch of all
// keys has yet to commit. Others may trust what they read while it stays at one even number.
func (x *Index) Previews() uint64 { return x.previews.Load() }

// An IndexedKey is a key as a commit leaves it. It may come more than once.
type IndexedKey struct {
	Name     string // valid only during the call
	Entry    *Entry // nil if the key is missing
	Deadline int64  // of the key, since a transaction may have changed the entry's
	hash     uint64
}

func (key *IndexedKey) point(e *Entry) {
	if key.Entry, key.Deadline = e, 0; e != nil {
		key.Deadline = e.Deadline()
	}
}

// Due is Entry.Due with the key's own deadline.
func (key *IndexedKey) Due() int64 {
	return min(orNever(key.Deadline), orNever(key.Entry.partDeadline()))
}

// touchedKeys are those of a call's keys that some index covers.
type touchedKeys struct {
	keys  []IndexedKey
	names []byte // backs theirs
	some  []IndexedKey
	any   bool // the commit has something to tell the indexes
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
	op.beginPreview()
	return op.end(nil)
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
	t.any = true
}

// Preview tells the indexes what a batch of all keys has done so far, so that its
// own queries see that.
func (s *Scope) Preview() error {
	op, err := s.lockWhole(allShards, Inspect, anyHold)
	if err != nil {
		return err
	}
	if len(op.touched.keys) != 0 {
		op.beginPreview()
		op.passTouched()
	}
	return op.end(nil)
}

// beginPreview needs all the locks.
func (op *op) beginPreview() {
	for _, x := range op.config.indexes {
		x.previews.Or(1)
		op.touched.any, op.needsCommit = true, true
	}
}

// updateIndexes is their part of a commit.
func (op *op) updateIndexes() {
	op.passTouched()
	op.touched.any = false
	for _, x := range op.config.indexes {
		if x.previews.Load()&1 != 0 {
			x.previews.Add(1)
		}
	}
}

func (op *op) passTouched() {
	t := &op.touched
	for i := range t.keys {
		key := &t.keys[i]
		key.point(op.ks.shardOf(key.hash).find(key.hash, key.Name))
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
func (op *op) resetIndexes(empty bool) {
	op.beginPreview()
	for _, x := range op.config.indexes {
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

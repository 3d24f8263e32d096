package keyspace

import (
	"iter"
	"slices"

	"github.com/inred-go/inred/internal/engine/value"
)

// An index shows what has been committed, and may be queried inside a transaction.
// So the calls here do not wait for a user's hold: they read its images instead.

// Feed passes some keys to an index that has been added, and returns the next
// cursor. A walk starts and ends at zero.
func (s *Scope) Feed(x *Index, cursor uint64) (next uint64, err error) {
	i, at := cursor%shardCount, cursor/shardCount
	sh, covered := &s.ks.shards[i], func(name string) bool { return hasPrefix(name, x.Prefixes) }
	op, err := s.lockWhole(1<<i, Inspect, unreadable(sh, x.Kind, covered))
	if err != nil {
		return 0, err
	}
	entries, at := sh.scan(make([]*Entry, 0, keysPerLock), at, keysPerLock/2)
	before := map[string]IndexedKey{}
	for _, img := range op.heldImages(sh) {
		before[img.name] = img.indexedKey()
	}
	keys := make([]IndexedKey, 0, len(entries))
	for _, e := range entries {
		key, held := before[e.Name()]
		if !held {
			key = IndexedKey{Name: e.Name(), Entry: e, Deadline: e.Deadline()}
		}
		keys = append(keys, key)
	}
	if at == 0 {
		for _, key := range before { // the table may no longer have it
			keys = append(keys, key)
		}
		i = (i + 1) % shardCount
	}
	if slices.Contains(op.config.indexes, x) {
		op.updateIndex(x, keys)
	}
	return at*shardCount + i, op.end(nil)
}

// FeedProgress returns the share of the keys, roughly, that come before a cursor of Feed.
func FeedProgress(cursor uint64) float64 { return float64(cursor%shardCount) / shardCount }

// ViewCommitted is View of a key as the last commit left it, less what has died since.
// If that is anything, the index is told.
func (s *Scope) ViewCommitted[R any](x *Index, name string, fn func(*Entry) (R, error)) (r R, err error) {
	hash := s.ks.hash(name)
	sh := s.ks.shardOf(hash)
	op, err := s.lockWhole(shardBit(hash), Inspect, unreadable(sh, x.Kind, func(other string) bool { return other == name }))
	if err != nil {
		return r, err
	}
	defer func() { err = op.end(err) }()
	key := IndexedKey{Name: name}
	key.point(sh.find(hash, name))
	for _, img := range op.heldImages(sh) {
		if img.name == name {
			key = img.indexedKey()
		}
	}
	if e := key.Entry; e != nil && e.Kind() == x.Kind && op.passed(key.Due()) {
		key.Entry = nil
		if !op.passed(orNever(key.Deadline)) {
			alive := e.object().Clone().(value.Expiring)
			if alive.Expire(op.Now(), allParts); !alive.Empty() {
				key.Entry = s.ks.newObject(name, alive)
			}
		}
		if slices.Contains(op.config.indexes, x) {
			op.updateIndex(x, []IndexedKey{key})
		}
	}
	return fn(key.Entry)
}

func (img *image) indexedKey() IndexedKey {
	return IndexedKey{Name: img.name, Entry: img.entry, Deadline: img.deadline}
}

// heldImages yields the images that other calls' holds have taken in a shard.
func (op *op) heldImages(sh *shard) iter.Seq2[*Hold, *image] {
	return func(yield func(*Hold, *image) bool) {
		for _, h := range sh.holds {
			visit := func(img *image) bool { return op.ks.shardOf(img.hash) != sh || !img.taken || yield(h, img) }
			for i := 0; h != op.hold && i < len(h.keys); i++ {
				if !visit(&h.keys[i]) {
					return
				}
			}
			for i := 0; h != op.hold && h.undo != nil && i < len(h.undo.images); i++ {
				if !visit(h.undo.images[i]) {
					return
				}
			}
		}
	}
}

// unreadable finds a hold that leaves no way to read the old values of the wanted keys.
func unreadable(sh *shard, kind *value.Kind, wanted func(name string) bool) blockerFunc {
	return func(op *op) *Hold {
		for _, h := range sh.holds {
			if !h.user || h.all && !h.task.Mine() { // no one lock guards such a hold's images
				return h
			}
		}
		for h, img := range op.heldImages(sh) {
			if img.version != nil && img.entry.Kind() == kind && wanted(img.name) {
				return h
			}
		}
		return nil
	}
}

// copiedForIndex reports whether a transaction must change a copy of the key's
// object, so that an index can still read the original.
func (k *Key) copiedForIndex(o value.Object) bool {
	const mostBytes = 64 << 10 // copying more would make each transaction slow
	return k.hold != nil && k.hold.user && slices.ContainsFunc(k.config.indexes, func(x *Index) bool {
		return x.Kind == o.Kind() && hasPrefix(k.name, x.Prefixes) && o.Size() <= mostBytes
	})
}

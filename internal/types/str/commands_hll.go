package str

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/inred-go/inred/hll"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
)

var emptySketch = hll.Empty()

// sketchOf returns an entry's HyperLogLog for reading, which is empty for nil.
func sketchOf(e *keyspace.Entry) (hll.Bytes, error) {
	text, err := e.View()
	b := hll.Bytes(view.Bytes(text))
	if e == nil || err != nil {
		return b, err
	}
	if err = b.CheckHeader(); errors.Is(err, hll.ErrNotSketch) {
		err = fmt.Errorf("%w: %w", keyspace.ErrWrongType, err)
	}
	return b, err
}

func sparseLimit(k *keyspace.Key) int { return cmp.Or(k.Limits().HLLSparseBytes, -1) }

// editSketch lets fn change a key's sketch, or a new one, by about growth bytes.
func editSketch(k *keyspace.Key, growth int, fn func(b hll.Bytes, limit int) (hll.Bytes, error)) error {
	old, err := sketchOf(k.Entry())
	if err != nil {
		return err
	}
	limit, spare := sparseLimit(k), growth
	if len(old)+growth > limit {
		growth, spare = max(hll.DenseLen-len(old), 0), 0
	}
	if err := k.Admit(growth); err != nil {
		return err
	}
	raw, _, err := mutable(k, 0)
	if err != nil {
		return err
	}
	tooLarge := raw.Rewrite(spare, func(b []byte) []byte {
		if len(b) == 0 {
			b = append(b, emptySketch...)
		}
		var edited []byte
		if edited, err = fn(b, limit); err != nil {
			return b
		}
		return edited
	})
	return cmp.Or(err, tooLarge)
}

// PFAdd adds elements to a HyperLogLog, and reports whether that created or changed it.
func PFAdd(s *keyspace.Scope, key string, elements []string) (bool, error) {
	const perElement = 3 // the most that a sparse sketch gains
	return s.Update(key, func(k *keyspace.Key) (changed bool, err error) {
		// Most adds change nothing, and those need none of the work of an edit.
		if raw := rawOf(k.Entry()); raw != nil && hll.Bytes(raw.Bytes()).Covers(elements...) {
			return false, nil
		}
		created := k.Entry() == nil
		err = editSketch(k, perElement*len(elements), func(b hll.Bytes, limit int) (_ hll.Bytes, err error) {
			b, changed, err = b.Add(limit, elements...)
			return b, err
		})
		if err != nil || (!changed && !created) {
			return false, err
		}
		k.Changed("pfadd").Log("PFADD").Text(elements...)
		return true, nil
	})
}

// PFCount estimates the distinct elements of keys together.
func PFCount(s *keyspace.Scope, keys []string) (uint64, error) {
	if len(keys) == 1 {
		return countOne(s, keys[0])
	}
	return s.Batch(keyspace.Read, keys, func(batch keyspace.Scope) (uint64, error) {
		sketches, err := appendSketches(make([]hll.Bytes, 0, fewKeys), &batch, keys)
		if err != nil {
			return 0, err
		}
		return hll.CountUnion(sketches...)
	})
}

// countOne keeps the count in the sketch for next time, as Redis does. It is
// still a read, so it needs neither room nor a working log.
func countOne(s *keyspace.Scope, key string) (n uint64, err error) {
	k, err := s.Open(key, keyspace.Read)
	if err != nil {
		return 0, err
	}
	defer func() { err = k.Close(err) }()
	b, err := sketchOf(k.Entry())
	if err != nil || k.Entry() == nil {
		return 0, err
	}
	n, cached, err := b.Count()
	if cached || err != nil || !k.Writable() {
		return n, err
	}
	raw, _, full := mutable(k, 0)
	if full != nil {
		return n, nil //nolint:nilerr // the count is right, and only not kept
	}
	const headerLen = 16
	raw.Modify(0, headerLen)
	k.Changed("").LogAside("PFCOUNT")
	return hll.Bytes(raw.Bytes()).CacheCount()
}

// appendSketches appends the sketches of those of a batch's keys that exist.
func appendSketches(sketches []hll.Bytes, batch *keyspace.Scope, keys []string) ([]hll.Bytes, error) {
	for _, key := range keys {
		if e := batch.Lookup(key, keyspace.Read); e != nil {
			b, err := sketchOf(e)
			if err != nil {
				return nil, err
			}
			sketches = append(sketches, b)
		}
	}
	return sketches, nil
}

// PFMerge adds the elements of the keys' HyperLogLogs to that of dst.
func PFMerge(s *keyspace.Scope, dst string, keys []string) error {
	all := append(append(make([]string, 0, fewKeys), dst), keys...)
	return types.Only(s.EditMany(all, func(batch keyspace.Scope) (none types.None, _ error) {
		sources, err := appendSketches(make([]hll.Bytes, 0, fewKeys), &batch, all)
		if err != nil {
			return none, err
		}
		return batch.Update(dst, func(k *keyspace.Key) (none types.None, err error) {
			if k.Entry() == nil {
				err = putUnion(&batch, k, sources)
			} else { // the first source is the key's own
				err = editSketch(k, hll.DenseLen, func(b hll.Bytes, limit int) (hll.Bytes, error) { return b.Merge(limit, sources[1:]...) })
			}
			if err == nil {
				k.Changed("pfadd").Log("PFMERGE").Text(keys...)
			}
			return none, err
		})
	}))
}

// putUnion gives a missing key the union of the sketches, unless one is damaged.
func putUnion(s *keyspace.Scope, k *keyspace.Key, sketches []hll.Bytes) (err error) {
	room := 0
	for _, b := range sketches {
		room = min(room+len(b), hll.DenseLen)
	}
	union := new(Raw)
	tooLarge := union.Rewrite(room, func(b []byte) []byte {
		b, err = append(hll.Bytes(b), emptySketch...).Merge(sparseLimit(k), sketches...)
		return b
	})
	if err := cmp.Or(err, tooLarge); err != nil {
		return err
	}
	return k.Put(s.NewObject(k.Name(), union, false), 0)
}

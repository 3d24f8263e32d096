package inred

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/inred-go/inred/hll"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/str"
)

var emptySketch = hll.Empty()

// sketchError makes a string that is no sketch count as the wrong type.
func sketchError(err error) error {
	if errors.Is(err, hll.ErrNotSketch) {
		return fmt.Errorf("%w: %w", ErrWrongType, err)
	}
	return err
}

func sparseLimit(k *keyspace.Key) int { return cmp.Or(k.Limits().HLLSparseBytes, -1) }

// editSketch lets fn change a key's sketch, or a new one, by about growth bytes.
func editSketch(k *keyspace.Key, growth int, fn func(b hll.Bytes, limit int) (hll.Bytes, error)) error {
	old, err := k.Entry().View()
	if k.Entry() != nil && err == nil {
		err = hll.Bytes(view.Bytes(old)).CheckHeader()
	}
	if err != nil {
		return sketchError(err)
	}
	limit := sparseLimit(k)
	spare := growth
	if len(old)+growth > limit {
		growth, spare = max(hll.DenseLen-len(old), 0), 0
	}
	if err := k.Admit(growth); err != nil {
		return err
	}
	raw, err := mutable(k, 0)
	if err != nil {
		return err
	}
	tooLarge := raw.Rewrite(spare, func(b []byte) []byte {
		if len(b) == 0 {
			b = append(b, emptySketch...)
		}
		edited, failed := fn(b, limit)
		if err = failed; err != nil {
			return b
		}
		return edited
	})
	return cmp.Or(err, tooLarge)
}

// PFAdd adds elements to a HyperLogLog, and reports whether that created or
// changed it. The sketch is a string with Redis's own bytes. A damaged one
// gives hll.ErrCorrupt.
func (c *commands) PFAdd(key string, elements ...string) (bool, error) {
	const perElement = 3 // the most that a sparse sketch gains
	return open(c, key, keyspace.Write, func(k *keyspace.Key) (changed bool, err error) {
		// Most adds change nothing, and those need none of the work of an edit.
		if raw, _ := as[*str.Raw](k.Entry()); raw != nil && hll.Bytes(raw.Bytes()).Covers(elements...) {
			return false, nil
		}
		created := k.Entry() == nil
		err = editSketch(k, perElement*len(elements), func(b hll.Bytes, limit int) (_ hll.Bytes, err error) {
			b, changed, err = b.Add(limit, elements...)
			return b, err
		})
		if changed = err == nil && (changed || created); changed {
			k.Changed(EventPFAdd).Log("PFADD").Text(elements...)
		}
		return changed, err
	})
}

// PFCount estimates how many distinct elements were added to the keys together,
// with a standard error of 0.81%.
func (c *commands) PFCount(keys ...string) (uint64, error) {
	if len(keys) == 1 {
		return open(c, keys[0], keyspace.Read, countSketch)
	}
	return batch(c, keyspace.Read, keys, func(c commands) (uint64, error) {
		sketches, err := c.sketches(make([]hll.Bytes, 0, fewKeys), keys)
		if err != nil {
			return 0, err
		}
		return hll.CountUnion(sketches...)
	})
}

// countSketch counts one sketch, and keeps the count in it for next time.
func countSketch(k *keyspace.Key) (uint64, error) {
	s, err := k.Entry().View()
	if err != nil || k.Entry() == nil {
		return 0, err
	}
	n, cached, err := hll.Bytes(view.Bytes(s)).Count()
	if cached || err != nil {
		return n, sketchError(err)
	}
	if raw, err := mutable(k, 0); err == nil {
		k.Changed("").Log("PFCOUNT")
		return hll.Bytes(raw.Bytes()).CacheCount()
	}
	return n, nil
}

// sketches appends the sketches of those of a batch's keys that exist.
func (c *commands) sketches(sketches []hll.Bytes, keys []string) ([]hll.Bytes, error) {
	for _, key := range keys {
		if e := c.scope.Lookup(key, keyspace.Read); e != nil {
			s, err := e.View()
			b := hll.Bytes(view.Bytes(s))
			if err = cmp.Or(err, b.CheckHeader()); err != nil {
				return nil, sketchError(err)
			}
			sketches = append(sketches, b)
		}
	}
	return sketches, nil
}

// PFMerge adds the elements of the keys' HyperLogLogs to that of dst.
func (c *commands) PFMerge(dst string, keys ...string) error {
	all := append(append(make([]string, 0, fewKeys), dst), keys...)
	return only(batch(c, keyspace.Write, all, func(c commands) (none, error) {
		sources, err := c.sketches(make([]hll.Bytes, 0, fewKeys), all)
		if err != nil {
			return none{}, err
		}
		return open(&c, dst, keyspace.Write, func(k *keyspace.Key) (none, error) {
			if k.Entry() == nil {
				err = putUnion(k, sources)
			} else { // the first source is the key's own
				err = editSketch(k, hll.DenseLen, func(b hll.Bytes, limit int) (hll.Bytes, error) { return b.Merge(limit, sources[1:]...) })
			}
			if err == nil {
				k.Changed(EventPFAdd).Log("PFMERGE").Text(keys...)
			}
			return none{}, err
		})
	}))
}

// putUnion gives a missing key the union of the sketches, unless one is damaged.
func putUnion(k *keyspace.Key, sketches []hll.Bytes) (err error) {
	room := 0
	for _, b := range sketches {
		room = min(room+len(b), hll.DenseLen)
	}
	union := new(str.Raw)
	tooLarge := union.Rewrite(room, func(b []byte) []byte {
		b, err = append(hll.Bytes(b), emptySketch...).Merge(sparseLimit(k), sketches...)
		return b
	})
	if err := cmp.Or(err, tooLarge); err != nil {
		return err
	}
	return k.Put(k.NewObject(union), 0)
}

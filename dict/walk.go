package dict

import (
	"iter"
	"math/rand/v2"
)

// Scan visits the entries of one bucket, about four, and returns the cursor for
// the next call. A scan starts and ends at zero. However d changes, between
// calls or in visit, a scan visits each key that is present throughout exactly
// once, and any other key at most once.
func (d *Dict[K, V]) Scan(cursor uint64, visit func(K, V)) (next uint64) {
	return d.walk(cursor, false, func(key K, value V) bool {
		visit(key, value)
		return true
	})
}

// All yields keys and values in no set order. The loop may write to d, with the
// same effects as on a map: a key deleted before its turn is not yielded, a key
// added may or may not be, and values are current. No key is yielded twice.
func (d *Dict[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) { d.walk(0, true, yield) }
}

// Keys yields the keys. The loop may write to d, as in All.
func (d *Dict[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		d.walk(0, true, func(key K, _ V) bool { return yield(key) })
	}
}

// Values yields the values. The loop may write to d, as in All.
func (d *Dict[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		d.walk(0, true, func(_ K, value V) bool { return yield(value) })
	}
}

// walk yields one bucket, or all that are left. It works from a copy of each,
// because yield may move entries.
func (d *Dict[K, V]) walk(cursor uint64, toEnd bool, yield func(K, V) bool) uint64 {
	entries := make([]entry[K, V], 0, 2*slots)
	for d.len > 0 {
		home, next, whole := d.shape().step(cursor)
		g := d.homes.at(home)
		entries = append(entries[:0], g.slot[:g.len()]...)
		for g.next != 0 {
			g = d.spills.at(g.next - 1)
			entries = append(entries, g.slot[:g.len()]...)
		}
		version := d.version
		for _, e := range entries {
			if !whole && Passed(cursor, d.hasher.hash(e.key)) {
				continue
			}
			if d.version != version && !d.refresh(&e) {
				continue
			}
			if !yield(e.key, e.value) {
				return 0
			}
		}
		if cursor = next; cursor == 0 || !toEnd {
			return cursor
		}
	}
	return 0
}

// refresh updates a copy of an entry, and reports whether it is still present.
func (d *Dict[K, V]) refresh(e *entry[K, V]) bool {
	if now, _ := d.find(e.key); now != nil {
		*e = *now
		return true
	}
	key := e.key
	return key != e.key && d.len > 0 // NaN is never found, so never deleted
}

// Random returns any entry with equal chance, or false if d is empty.
func (d *Dict[K, V]) Random() (key K, value V, ok bool) {
	// Draw among all slots until one is taken.
	for d.len > 0 {
		place := rand.Uint64N(uint64(d.homes.len+d.spills.len) * slots)
		a, i, slot := &d.homes, uint32(place/slots), int(place%slots)
		if i >= a.len {
			a, i = &d.spills, i-a.len
		}
		if g := a.at(i); slot < g.len() {
			return g.slot[slot].key, g.slot[slot].value, true
		}
	}
	return key, value, false
}

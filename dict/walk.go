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
	next, _ = d.walkBucket(cursor, 0, func(key K, value V) bool {
		visit(key, value)
		return true
	})
	return next
}

// All yields keys and values in no set order. The loop may write to d, with the
// same effects as on a map: a key deleted before its turn is not yielded, a key
// added may or may not be, and values are current. No key is yielded twice.
func (d *Dict[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) { d.walk(yield) }
}

// Keys yields the keys. The loop may write to d, as in All.
func (d *Dict[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		d.walk(func(key K, _ V) bool { return yield(key) })
	}
}

// Values yields the values. The loop may write to d, as in All.
func (d *Dict[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		d.walk(func(_ K, value V) bool { return yield(value) })
	}
}

// walk yields all entries. One scan would jump all over memory, so it sorts
// hashes into classes by their low bits, about one for each bucket, and scans
// those in turn.
func (d *Dict[K, V]) walk(yield func(K, V) bool) {
	classMask := uint64(d.mask >> 1)
	for class := range classMask + 1 {
		for cursor := class; ; {
			next, more := d.walkBucket(cursor, classMask, yield)
			if !more {
				return
			}
			if next == 0 || next&classMask != class {
				break
			}
			cursor = next
		}
	}
}

// walkBucket yields the entries of the cursor's bucket that it has not passed
// and that share its class. It works from a copy, because yield may move them.
func (d *Dict[K, V]) walkBucket(cursor, classMask uint64, yield func(K, V) bool) (next uint64, more bool) {
	if d.len == 0 {
		return 0, false
	}
	home, next, whole := d.shape().step(cursor)
	whole = whole && uint64(d.homes.len) > classMask
	head := *d.homes.at(home)
	entries := head.slot[:head.len()]
	if head.next != 0 {
		entries = append(make([]entry[K, V], 0, 2*slots), entries...)
		for g := &head; g.next != 0; {
			g = d.spills.at(g.next - 1)
			entries = append(entries, g.slot[:g.len()]...)
		}
	}
	version := d.version
	for i := range entries {
		e := &entries[i]
		if !whole {
			if hash := d.hasher.hash(e.key); Passed(cursor, hash) || (cursor^hash)&classMask != 0 {
				continue
			}
		}
		if (d.version == version || d.refresh(e)) && !yield(e.key, e.value) {
			return 0, false
		}
	}
	return next, true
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

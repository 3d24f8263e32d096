package dict

import (
	"iter"
	"slices"
)

// All yields the elements in no set order. The loop may write to t, with the same
// effects as on a map: an element deleted before its turn is not yielded, one that
// is inserted may or may not be, and one that is replaced gives way to the new.
func (t *Table[T]) All() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		// It visits the buckets that t has now, each from a copy.
		d := t.dir.Load()
		first := d.shape()
		for i := range uint32(first) {
			var b *bucket[T]
			if t.dir.Load() == d && d.shape() == first {
				b = d.at(i)
			}
			var buf [2 * slots]*T
			var batch []*T
			if b != nil && b.overflow() == nil {
				batch = b.copyTo((*[slots]*T)(buf[:]))
			} else {
				batch = t.appendFormer(buf[:0], first, i)
			}
			for j, p := range batch {
				if b == nil || t.dir.Load() != d || !b.holdsAt(j, p) {
					p = t.refresh(p, batch)
				}
				if p != nil && !yield(p) {
					return
				}
			}
		}
	}
}

// Elements is All for a loop that may call Replace, but neither inserts nor deletes.
// It is several times as quick.
func (t *Table[T]) Elements() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		d := t.dir.Load()
		for i := range uint32(d.shape()) {
			for b := d.at(i); b != nil; b = b.overflow() {
				for j := range b.len() {
					if !yield(b.element(j)) {
						return
					}
				}
			}
		}
	}
}

// appendFormer appends the elements that bucket i would hold if t had its former shape.
func (t *Table[T]) appendFormer(dst []*T, former shape, i uint32) []*T {
	d := t.dir.Load()
	if d.shape() == former {
		return d.at(i).appendChain(dst)
	}
	for cursor := uint64(i); ; {
		dst, cursor = t.Scan(dst, cursor)
		if cursor == 0 || former.index(cursor) != i {
			return slices.DeleteFunc(dst, func(p *T) bool { return former.index(t.hash(p)) != i })
		}
	}
}

// refresh returns p, an element of batch, if it is still in t. Otherwise it returns
// what has replaced p, or nil.
func (t *Table[T]) refresh(p *T, batch []*T) *T {
	hash := t.hash(p)
	if b, _ := t.home(hash).locate(hash, p); b != nil {
		return p
	}
	return t.Find(hash, func(q *T) bool { return t.hash(q) == hash && !slices.Contains(batch, q) })
}

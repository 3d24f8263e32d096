package dict

import (
	"errors"
	"fmt"
	"reflect"
)

// checkTags holds a word of tags to its count.
func checkTags(tags uint64) error {
	n := int(tags >> lenShift)
	for i := range slots {
		if n > slots || (tagAt(tags, i) != 0) != (i < n) {
			return fmt.Errorf("invariant 2: tags %016x", tags)
		}
	}
	return nil
}

// checkPlace holds an entry's bucket and tag to its hash.
func checkPlace(n shape, home uint32, tag, hash uint64) error {
	if n.index(hash) != home || tagOf(hash) != tag {
		return fmt.Errorf("invariant 1: hash %016x in bucket %d of %d with tag %02x", hash, home, n, tag)
	}
	return nil
}

// check returns the first broken invariant, or nil.
func (d *Dict[K, V]) check() error {
	entries, spills := 0, uint32(0)
	for home := range d.homes.len {
		for g := d.homes.at(home); ; g = d.spills.at(g.next - 1) {
			if err := d.checkGroup(home, g); err != nil {
				return err
			}
			entries += g.len()
			if g.next == 0 {
				break
			}
			if spills++; max(spills, g.next) > d.spills.len || d.spills.at(g.next-1).note != home {
				return fmt.Errorf("invariant 5: bucket %d links to spill %d", home, g.next-1)
			}
			if g.len() != slots || d.spills.at(g.next-1).len() == 0 {
				return fmt.Errorf("invariant 3: bucket %d has a hole", home)
			}
		}
	}
	if entries != d.len {
		return fmt.Errorf("invariant 4: %d entries, counted as %d", entries, d.len)
	}
	if spills != d.spills.len {
		return fmt.Errorf("invariant 5: %d of %d spills are linked", spills, d.spills.len)
	}
	return nil
}

func (d *Dict[K, V]) checkGroup(home uint32, g *group[K, V]) error {
	if err := checkTags(g.tags); err != nil {
		return err
	}
	for i := range g.len() {
		if head := d.homes.at(home); g != head && head.note&filterBit(tagAt(g.tags, i)) == 0 {
			return fmt.Errorf("invariant 5: bucket %d hides a spilled entry", home)
		}
		if key := g.slot[i].key; key == g.slot[i].key { // NaN has no fixed hash
			if err := checkPlace(d.shape(), home, tagAt(g.tags, i), d.hasher.hash(key)); err != nil {
				return err
			}
		}
	}
	for i := g.len(); i < slots; i++ {
		if !reflect.ValueOf(&g.slot[i]).Elem().IsZero() {
			return fmt.Errorf("invariant 2: bucket %d keeps a stale entry", home)
		}
	}
	return nil
}

// check returns the first broken invariant, or nil.
func (t *Table[T]) check() error {
	d := t.dir.Load()
	elements, size := 0, d.size()
	for i := range d.segments {
		if d.segments[i].Load() != nil {
			size += segmentSize(int(d.width))
		}
	}
	for home := range uint32(d.shape()) {
		chain := 0
		for b := d.at(home); b != nil; b = b.overflow() {
			if err := t.checkBucket(home, b); err != nil {
				return err
			}
			chain += b.len()
			if next := b.overflow(); next != nil {
				size += segmentSize(1)
				if b.len() != lastSlot || next.len() < 2 {
					return fmt.Errorf("invariant 3: bucket %d has a hole", home)
				}
			}
		}
		if chain > t.longest {
			return errors.New("invariant 6: a chain is longer than the bound")
		}
		elements += chain
	}
	if elements != t.len || size != t.size {
		return fmt.Errorf("invariant 4: %d elements in %d bytes, counted as %d in %d", elements, size, t.len, t.size)
	}
	return nil
}

func (t *Table[T]) checkBucket(home uint32, b *bucket[T]) error {
	tags := b.tags.Load()
	if err := checkTags(tags); err != nil {
		return err
	}
	for i := range slots {
		p := b.element(i)
		if (p != nil) != (i < b.len()) {
			return fmt.Errorf("invariant 2: slot %d of bucket %d disagrees with its tag", i, home)
		}
		if p != nil {
			if err := checkPlace(t.dir.Load().shape(), home, tagAt(tags, i), t.hash(p)); err != nil {
				return err
			}
		}
	}
	return nil
}

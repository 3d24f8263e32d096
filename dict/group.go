package dict

import "math/bits"

type entry[K comparable, V any] struct {
	value V // first, because an empty last field would be padded
	key   K
}

// A group holds up to seven of a Dict's entries. It links by index, so the
// collector skips a Dict whose keys and values hold no pointers.
type group[K comparable, V any] struct {
	tags uint64 // a byte for each slot, then the number of entries
	next uint32 // index in spills plus one, or zero
	// In a bucket's first group, the filterBit of each entry in its spills, so
	// that few misses have to look there. In a spill, the number of its bucket.
	note uint32
	slot [slots]entry[K, V]
}

func filterBit(tag uint64) uint32 { return 1 << (tag % 32) }

func (g *group[K, V]) len() int { return int(g.tags >> lenShift) }

// add claims the next slot of a group that is not full.
func (g *group[K, V]) add(tag uint64) *entry[K, V] {
	n := g.tags >> lenShift
	g.tags += tag<<(8*n%64) + oneElement
	return &g.slot[n]
}

// tail returns a bucket's last group.
func (d *Dict[K, V]) tail(home uint32) *group[K, V] {
	g := d.homes.at(home)
	for g.next != 0 {
		g = d.spills.at(g.next - 1)
	}
	return g
}

// spill claims a slot in a bucket whose first group is full.
func (d *Dict[K, V]) spill(home uint32, tag uint64) *entry[K, V] {
	d.homes.at(home).note |= filterBit(tag)
	g := d.tail(home)
	if g.len() == slots {
		g.next = d.spills.len + 1
		g = d.spills.push()
		g.note = home
	}
	return g.add(tag)
}

// remove overwrites e with its bucket's last entry.
func (d *Dict[K, V]) remove(home uint32, e *entry[K, V]) {
	head := d.homes.at(home)
	tail := head
	if head.next != 0 {
		tail = d.tail(home)
	}
	g := head
	for g.indexOf(e) >= slots {
		g = d.spills.at(g.next - 1)
	}
	g.fill(int(g.indexOf(e)), tail)
	if tail != head && tail.len() == 0 {
		d.dropSpill(tail)
	}
	if head.next == 0 {
		head.note = 0
	}
}

// linkTo returns the link that leads to a spill.
func (d *Dict[K, V]) linkTo(spill *group[K, V]) *uint32 {
	link := &d.homes.at(spill.note).next
	for g := d.spills.at(*link - 1); g != spill; g = d.spills.at(*link - 1) {
		link = &g.next
	}
	return link
}

// dropSpill unlinks a spill, and fills its place with the last of all spills.
func (d *Dict[K, V]) dropSpill(spill *group[K, V]) {
	link := d.linkTo(spill)
	place := *link
	*link = spill.next
	if last := d.spills.at(d.spills.len - 1); last != spill {
		*d.linkTo(last) = place
		*spill = *last
	}
	d.spills.pop()
}

// drain empties a bucket, and appends copies of its groups to dst.
func (d *Dict[K, V]) drain(dst []group[K, V], home uint32) []group[K, V] {
	head := d.homes.at(home)
	dst = append(dst, *head)
	for head.next != 0 {
		spill := d.spills.at(head.next - 1)
		dst = append(dst, *spill)
		d.dropSpill(spill)
	}
	*head = group[K, V]{}
	return dst
}

// pour adds to a bucket the entries of from whose bits are set in chosen.
func (d *Dict[K, V]) pour(home uint32, from *group[K, V], chosen uint) {
	g := d.homes.at(home)
	for ; chosen != 0; chosen &= chosen - 1 {
		i := bits.TrailingZeros(chosen)
		if g.len() < slots {
			*g.add(tagAt(from.tags, i)) = from.slot[i]
		} else {
			*d.spill(home, tagAt(from.tags, i)) = from.slot[i]
		}
	}
}

// split adds a bucket, which takes about half of its parent's entries.
func (d *Dict[K, V]) split() {
	d.homes.push()
	d.mask = d.shape().mask()
	child, parent := d.homes.len-1, d.shape().parent()
	bit := bits.TrailingZeros32(child ^ parent)
	if g := d.homes.at(parent); g.next == 0 {
		g.deal(d.homes.at(child), d.withBit(g, bit))
		return
	}
	groups := d.drain(make([]group[K, V], 0, 2), parent)
	for i := range groups {
		g := &groups[i]
		moving := d.withBit(g, bit)
		d.pour(child, g, moving)
		d.pour(parent, g, moving^(1<<g.len()-1))
	}
}

// withBit returns a mask of the entries whose hashes have this bit set.
func (d *Dict[K, V]) withBit(g *group[K, V], bit int) (chosen uint) {
	for j := range g.len() {
		chosen |= uint(d.hasher.hash(g.slot[j].key)>>bit&1) << j
	}
	return chosen
}

// deal moves the chosen entries to a group that has room for them.
func (g *group[K, V]) deal(to *group[K, V], chosen uint) {
	for chosen != 0 {
		i := bits.Len(chosen) - 1
		chosen ^= 1 << i
		*to.add(tagAt(g.tags, i)) = g.slot[i]
		g.fill(i, g)
	}
}

// fill overwrites entry i with the last entry of tail, which may be g itself.
func (g *group[K, V]) fill(i int, tail *group[K, V]) {
	last := tail.len() - 1
	g.slot[i] = tail.slot[last]
	g.tags = withTag(g.tags, i, tagAt(tail.tags, last))
	tail.slot[last] = entry[K, V]{}
	tail.tags = withTag(tail.tags, last, 0) - oneElement
}

// join gives the last bucket's entries back to its parent.
func (d *Dict[K, V]) join() {
	if g := d.homes.at(d.homes.len - 1); g.next == 0 {
		d.pour(d.shape().parent(), g, 1<<g.len()-1)
	} else {
		groups := d.drain(make([]group[K, V], 0, 2), d.homes.len-1)
		for i := range groups {
			d.pour(d.shape().parent(), &groups[i], 1<<groups[i].len()-1)
		}
	}
	d.homes.pop()
	d.mask = d.shape().mask()
}

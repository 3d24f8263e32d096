package dict

// A chain is a Table's bucket and its overflow buckets. It has no holes: each
// bucket but the last holds six elements and a link.

const (
	lenShift   = 56
	oneElement = 1 << lenShift
)

func (b *bucket[T]) len() int { return int(b.tags.Load() >> lenShift) }

func tagAt(tags uint64, i int) uint64 { return tags >> (8 * uint(i) % 64) & 0xff }

func withTag(tags uint64, i int, tag uint64) uint64 {
	shift := 8 * uint(i) % 64
	return tags&^(0xff<<shift) | tag<<shift
}

func (b *bucket[T]) appendChain(dst []*T) []*T {
	for ; b != nil; b = b.overflow() {
		for i := range b.len() {
			if p := b.element(i); p != nil {
				dst = append(dst, p)
			}
		}
	}
	return dst
}

// locate returns the bucket and slot of p in the chain, or nil.
func (b *bucket[T]) locate(hash uint64, p *T) (*bucket[T], int) {
	for ; b != nil; b = b.overflow() {
		for m := matchTag(b.tags.Load(), tagOf(hash)); m != 0; m = m.rest() {
			if b.element(m.first()) == p {
				return b, m.first()
			}
		}
	}
	return nil, 0
}

// push adds an element to the end of the chain that starts at b.
func (t *Table[T]) push(b *bucket[T], tag uint64, p *T) {
	before := 0
	for next := b.overflow(); next != nil; next = b.overflow() {
		b, before = next, before+lastSlot
	}
	tags := b.tags.Load()
	n := int(tags >> lenShift)
	t.longest = max(t.longest, before+n+1)
	if n < slots {
		b.setElement(n, p)
		b.setTags(withTag(tags, n, tag) + oneElement)
		return
	}
	next := new(bucket[T])
	next.setElement(0, b.element(lastSlot))
	next.setElement(1, p)
	next.setTags(tagAt(tags, lastSlot) | tag<<8 | 2*oneElement)
	b.setOverflow(next)
	b.setTags(withTag(tags, lastSlot, 0) - oneElement)
	t.size += segmentSize(1)
}

// pushChain adds all the elements of the chain from to the chain to.
func (t *Table[T]) pushChain(to, from *bucket[T]) {
	for ; from != nil; from = from.overflow() {
		for i := range from.len() {
			t.push(to, tagAt(from.tags.Load(), i), from.element(i))
		}
	}
}

// pull empties slot i of b, and fills the hole with the chain's last element.
func (t *Table[T]) pull(head, b *bucket[T], i int) {
	var parent *bucket[T]
	tail := head
	for next := tail.overflow(); next != nil; next = tail.overflow() {
		parent, tail = tail, next
	}
	tags := tail.tags.Load()
	last := int(tags>>lenShift) - 1
	if b != tail {
		b.setElement(i, tail.element(last))
		b.setTags(withTag(b.tags.Load(), i, tagAt(tags, last)))
	} else if i != last {
		b.setElement(i, tail.element(last))
		tags = withTag(tags, i, tagAt(tags, last))
	}
	tail.setTags(withTag(tags, last, 0) - oneElement)
	tail.setElement(last, nil)
	if parent != nil && last == 1 {
		parent.setElement(lastSlot, tail.element(0))
		parent.setTags(withTag(parent.tags.Load(), lastSlot, tagAt(tags, 0)) + oneElement)
		t.size -= segmentSize(1)
	}
}

// refill makes the chain at b hold just these elements.
func (t *Table[T]) refill(b *bucket[T], elements []*T, hashes []uint64) {
	for next := b.overflow(); next != nil; next = next.overflow() {
		t.size -= segmentSize(1)
	}
	n := min(len(elements), slots)
	tags := uint64(n) << lenShift
	for i := range slots {
		var p *T
		if i < n {
			p, tags = elements[i], withTag(tags, i, tagOf(hashes[i]))
		}
		if b.element(i) != p || (i == lastSlot && b.overflow() != nil) {
			b.setElement(i, p)
		}
	}
	b.setTags(tags)
	for i := n; i < len(elements); i++ {
		t.push(b, tagOf(hashes[i]), elements[i])
	}
}

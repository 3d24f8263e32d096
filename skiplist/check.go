package skiplist

import (
	"cmp"
	"fmt"
)

// check returns the first broken invariant, or nil.
func (l *List[M]) check() error {
	c := checker[M]{l: l}
	if l.top != nil {
		if err := c.visit(l.top, l.height); err != nil {
			return err
		}
	}
	for h, b := range c.last {
		if b != nil && b.next != nil {
			return fmt.Errorf("invariant 5: level %d runs past its last block", h)
		}
	}
	if c.len != l.len || c.size != l.size {
		return fmt.Errorf("invariant 6: %d elements in %d bytes, counted as %d in %d", c.len, c.size, l.len, l.size)
	}
	return nil
}

// A checker visits blocks from left to right.
type checker[M cmp.Ordered] struct {
	l         *List[M]
	last      [maxHeight + 1]*block[M]
	len, size int
	key       uint64 // of the last element seen
	member    M
}

func (c *checker[M]) visit(b *block[M], h int) error {
	least := c.l.least()
	if b == c.l.top {
		least = min(h+1, 2)
	}
	if b.n < least || b.n >= c.l.full() {
		return fmt.Errorf("invariant 2: %d entries in a block on level %d", b.n, h)
	}
	var none M
	for i := b.n; i < len(b.keys); i++ {
		if b.keys[i] != unused || h > 0 && b.upper().counts[i] != unused ||
			i < slots && (b.members[i] != none || h > 0 && b.upper().down[i] != nil) {
			return fmt.Errorf("invariant 4: slot %d of %d on level %d is in use", i, b.n, h)
		}
	}
	if b.prev != c.last[h] || b.prev != nil && b.prev.next != b {
		return fmt.Errorf("invariant 5: level %d is broken at rank %d", h, c.len)
	}
	c.last[h] = b
	c.size += blockSize[M](h)
	start := c.len
	for i := range b.n {
		key, member := b.keys[i], b.members[i]
		if h == 0 {
			if c.len > 0 && (key < c.key || key == c.key && member <= c.member) {
				return fmt.Errorf("invariant 1: rank %d is out of order", c.len)
			}
			c.key, c.member = key, member
			c.len++
			continue
		}
		if err := c.visit(b.upper().down[i], h-1); err != nil {
			return err
		}
		if key != c.key || member != c.member || b.upper().before(i+1) != c.len-start {
			return fmt.Errorf("invariant 3: the entry on level %d for rank %d is stale", h, c.len-1)
		}
	}
	return nil
}

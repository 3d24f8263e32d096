package topk

import (
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/base/alloc"
)

const (
	slotBits = 64 - countBits // enough for MaxK
	slotMask = 1<<slotBits - 1
)

// leaders are the top items, with a hash index to find one by name and a
// tournament tree to find the lowest.
//
// Counts only rise, so the tree may lag: counting an item does not touch it, and
// lowest brings up to date just the slots that seem to be lowest.
type leaders struct {
	slots []slot
	heads []int32  // the first slot of each chain, or -1
	tree  []uint64 // count<<slotBits | slot. The root is at 1, and slot i's leaf at K+i.

	used              int
	nameLen, nameHeap int // of all slots
}

// A slot is free if its count is zero.
type slot struct {
	Item
	hash uint64
	next int32 // in its chain, or -1
}

func newSlot(name string, hash, count uint64) slot {
	return slot{Item: Item{strings.Clone(name), count}, hash: hash}
}

func newLeaders(o Options) leaders {
	l := leaders{slots: make([]slot, o.K), heads: slices.Repeat([]int32{-1}, o.chains()), tree: make([]uint64, 2*o.K)}
	for i := range o.K {
		l.tree[o.K+i] = uint64(i)
	}
	for i := o.K - 1; i > 0; i-- {
		l.tree[i] = min(l.tree[2*i], l.tree[2*i+1])
	}
	return l
}

func (l leaders) clone() leaders {
	l.slots, l.heads, l.tree = slices.Clone(l.slots), slices.Clone(l.heads), slices.Clone(l.tree)
	return l
}

func (l *leaders) head(h uint64) *int32 { return &l.heads[h&uint64(len(l.heads)-1)] }

// find returns an item's slot, or -1.
func (l *leaders) find(name string, h uint64) int {
	i := *l.head(h)
	for i >= 0 && (l.slots[i].hash != h || l.slots[i].Name != name) {
		i = l.slots[i].next
	}
	return int(i)
}

// floor returns a count that no slot is below.
func (l *leaders) floor() uint64 { return l.tree[1] >> slotBits }

// lowest returns the first of the slots that count least, or -1 if they count
// more than limit.
func (l *leaders) lowest(limit uint64) int {
	for l.floor() <= limit {
		i := int(l.tree[1] & slotMask)
		if l.slots[i].Count == l.floor() {
			return i
		}
		l.rank(i)
	}
	return -1
}

// rank tells the tree of a slot's count.
func (l *leaders) rank(i int) {
	least := l.slots[i].Count<<slotBits | uint64(i)
	for at := len(l.slots) + i; at > 0; at /= 2 {
		l.tree[at] = least
		least = min(least, l.tree[at^1])
	}
}

// set replaces what a slot holds.
func (l *leaders) set(i int, next slot) {
	s := &l.slots[i]
	if s.Count > 0 {
		link := l.head(s.hash)
		for int(*link) != i {
			link = &l.slots[*link].next
		}
		*link = s.next
		l.account(s.Name, -1)
	}
	*s = next
	if s.Count > 0 {
		head := l.head(s.hash)
		s.next, *head = *head, int32(i)
		l.account(s.Name, 1)
	}
	l.rank(i)
}

func (l *leaders) account(name string, sign int) {
	l.used += sign
	l.nameLen += sign * len(name)
	l.nameHeap += sign * alloc.Bytes(len(name))
}

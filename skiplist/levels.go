package skiplist

import (
	"cmp"

	"github.com/inred-go/inred/internal/base/invariants"
)

func (l *List[M]) full() int { return slots - int(l.spare) }

func (l *List[M]) least() int { return (l.full() + 2) / 3 }

// orderable reports whether neither the member nor the score is NaN.
func orderable[M cmp.Ordered](member M, score float64) bool {
	return member == member && score == score //nolint:gocritic // only NaN differs from itself
}

// insert adds an element, and reports whether it was absent.
func (l *List[M]) insert(key uint64, member M) bool {
	if l.top == nil {
		l.top = l.allocate(0)
	}
	var p path[M]
	b, _ := l.descend(&p, key, member)
	i, found := b.find(key, member)
	if !found {
		l.insertAt(&p, b, i, key, member)
	}
	return !found
}

// push is insert, but quicker for an element that belongs at the end.
func (l *List[M]) push(key uint64, member M) {
	b := l.top
	if b == nil || key < b.keys[b.n-1] || key == b.keys[b.n-1] && member <= b.members[b.n-1] {
		l.insert(key, member)
		return
	}
	for range l.height {
		u, last := b.upper(), b.n-1
		u.members[last], u.keys[last] = member, key
		u.counts[last]++
		b = u.down[last]
	}
	b.members[b.n], b.keys[b.n] = member, key
	b.n++
	l.len++
	l.version++
	if b.n == l.full() {
		var p path[M]
		l.seekRank(&p, l.len-1)
		l.overflow(&p, b, true)
	}
	l.verify()
}

// insertAt puts an element at entry i of the bottom block that p leads to.
func (l *List[M]) insertAt(p *path[M], b *block[M], i int, key uint64, member M) {
	l.recount(p, 1)
	b.insert(i, key, member)
	if i == b.n-1 {
		l.promote(p)
	}
	if b.n == l.full() {
		l.overflow(p, b, false)
	}
	l.verify()
}

// overflow relieves the full bottom block that p leads to, and each block above
// that this fills. If more elements are expected at the end, it leaves the room there.
func (l *List[M]) overflow(p *path[M], b *block[M], atEnd bool) {
	for h := 0; b.n == l.full(); h++ {
		if h == l.height {
			p[h].upper, p[h].i = l.raise(), 0
		}
		l.relieve(h, p[h].upper, p[h].i, atEnd)
		b = &p[h].upper.block
	}
}

// remove takes out an element that is known to be present.
func (l *List[M]) remove(key uint64, member M) {
	var p path[M]
	b, _ := l.descend(&p, key, member)
	i, _ := b.locate(key, member, true)
	l.removeAt(&p, b, i, 1)
}

// removeAt takes k elements at entry i out of the bottom block that p leads to.
func (l *List[M]) removeAt(p *path[M], b *block[M], i, k int) {
	l.recount(p, -k)
	if k == 1 {
		b.delete(i)
	} else {
		b.close(i, k)
	}
	last := i == b.n
	for h := 0; h < l.height && (last || b.n < l.least()); h++ {
		u := p[h].upper
		u.promote(p[h].i)
		if b.n < l.least() {
			l.refill(h, u, min(p[h].i, u.n-2))
		}
		b = &u.block
	}
	if l.len == 0 {
		l.Clear()
	} else if l.height > 0 && l.top.n == 1 {
		l.size -= blockSize[M](l.height)
		l.top = l.top.upper().down[0]
		l.height--
	}
	l.verify()
}

// take removes and returns the element with this rank, if there is one.
func (l *List[M]) take(rank int) (member M, score float64, ok bool) {
	if uint(rank) >= uint(l.len) {
		return member, 0, false
	}
	var p path[M]
	b, i := l.seekRank(&p, rank)
	member, score = b.members[i], scoreOf(b.keys[i])
	l.removeAt(&p, b, i, 1)
	return member, score, true
}

// move gives an element that is known to be present another key.
func (l *List[M]) move(from, to uint64, member M) {
	var p path[M]
	b, _ := l.descend(&p, from, member)
	i, _ := b.locate(from, member, true)
	l.moveAt(&p, b, i, to)
}

// moveAt gives entry i of the bottom block that p leads to another key.
func (l *List[M]) moveAt(p *path[M], b *block[M], i int, to uint64) {
	if i > 0 && i < b.n-1 && b.keys[i-1] < to && to < b.keys[i+1] {
		b.keys[i] = to
		l.version++
		return
	}
	member := b.members[i]
	l.removeAt(p, b, i, 1)
	l.insert(to, member)
}

func (l *List[M]) recount(p *path[M], delta int) {
	l.len += delta
	l.version++
	for _, step := range p[:l.height] {
		step.upper.counts.add(step.i, step.upper.n, delta)
	}
}

// promote passes a bottom block's new last entry up the path.
func (l *List[M]) promote(p *path[M]) {
	for _, step := range p[:l.height] {
		step.upper.promote(step.i)
	}
}

// raise adds a level above the top block.
func (l *List[M]) raise() *upper[M] {
	l.height++
	u := l.allocate(l.height).upper()
	u.n, u.down[0], u.counts[0] = 1, l.top, uint64(l.len)
	l.top = &u.block
	return u
}

// relieve makes room in block i beneath u, which is full and on level h.
func (l *List[M]) relieve(h int, u *upper[M], i int, atEnd bool) {
	// A neighbour with less room than this would be full again too soon.
	roomy := l.full() - max(2, l.full()/16)
	b := u.down[i]
	switch {
	case i > 0 && b.prev.n <= roomy:
		i--
	case i+1 < u.n && b.next.n <= roomy:
	default:
		fresh := l.allocate(h)
		fresh.prev, fresh.next, b.next = b, b.next, fresh
		if fresh.next != nil {
			fresh.next.prev = fresh
		}
		u.openUpper(i+1, 1, 0)
		u.down[i+1], u.counts[i+1] = fresh, u.counts[i]
	}
	if n := u.down[i].n + u.down[i+1].n; atEnd {
		u.divide(h, i, min(roomy+1, n-l.least()))
	} else {
		u.divide(h, i, (n+1)/2)
	}
}

// refill joins or evens out blocks i and i+1 beneath u, which are on level h.
func (l *List[M]) refill(h int, u *upper[M], i int) {
	left, right := u.down[i], u.down[i+1]
	n := left.n + right.n
	if n >= l.full() {
		u.divide(h, i, n/2)
		return
	}
	u.divide(h, i, n)
	u.closeUpper(i+1, 1, 0)
	if left.next = right.next; left.next != nil {
		left.next.prev = left
	}
	l.size -= blockSize[M](h)
}

func (l *List[M]) allocate(h int) *block[M] {
	l.size += blockSize[M](h)
	return newBlock[M](h)
}

func (l *List[M]) clone() state[M] {
	c := l.state
	var last [maxHeight + 1]*block[M]
	var copyBlock func(b *block[M], h int) *block[M]
	copyBlock = func(b *block[M], h int) (twin *block[M]) {
		if h == 0 {
			bottom := *b
			twin = &bottom
		} else {
			u := *b.upper()
			for i, beneath := range u.down[:u.n] {
				u.down[i] = copyBlock(beneath, h-1)
			}
			twin = &u.block
		}
		if twin.prev = last[h]; twin.prev != nil {
			twin.prev.next = twin
		}
		last[h] = twin
		return twin
	}
	if l.top != nil {
		c.top = copyBlock(l.top, l.height)
	}
	return c
}

func (l *List[M]) verify() {
	if invariants.Enabled {
		invariants.Must(l.check())
	}
}

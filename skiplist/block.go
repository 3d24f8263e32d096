package skiplist

import (
	"cmp"

	"github.com/inred-go/inred/internal/base/alloc"
)

// slots makes a bottom block of strings, with the allocator's header, exactly
// 1,536 bytes, and starts its keys on a cache line.
const slots = 62

// A block is a run of entries on one level.
type block[M cmp.Ordered] struct {
	n          int
	prev, next *block[M]
	members    [slots]M
	keys       column
}

// An upper is a block above the bottom level.
type upper[M cmp.Ordered] struct {
	block[M]
	counts column // elements beneath entries 0 to i
	down   [slots]*block[M]
}

// blockSize returns the heap taken by a block on level h; the bottom is 0.
func blockSize[M cmp.Ordered](h int) int {
	if h == 0 {
		return alloc.Of[block[M]]()
	}
	return alloc.Of[upper[M]]()
}

func newBlock[M cmp.Ordered](h int) (b *block[M]) {
	if h == 0 {
		b = new(block[M])
	} else {
		u := new(upper[M])
		u.counts.pad(0, len(u.counts))
		b = &u.block
	}
	b.keys.pad(0, len(b.keys))
	return b
}

// insert is open for one entry, which it fills.
func (b *block[M]) insert(i int, key uint64, member M) {
	n := b.n
	b.keys.insert(i, n, key)
	copy(b.members[i+1:n+1], b.members[i:n])
	b.members[i], b.n = member, n+1
}

// delete is close for one entry.
func (b *block[M]) delete(i int) {
	var none M
	n := b.n
	b.keys.delete(i, n)
	copy(b.members[i:n-1], b.members[i+1:n])
	b.members[n-1], b.n = none, n-1
}

// open makes a gap of k entries at i.
func (b *block[M]) open(i, k int) {
	copy(b.keys[i+k:], b.keys[i:b.n])
	copy(b.members[i+k:], b.members[i:b.n])
	b.n += k
}

// close removes k entries at i.
func (b *block[M]) close(i, k int) {
	copy(b.keys[i:], b.keys[i+k:b.n])
	copy(b.members[i:], b.members[i+k:b.n])
	var none M
	for range k {
		b.n--
		b.keys[b.n], b.members[b.n] = unused, none
	}
}

// before returns the number of elements beneath the entries left of i.
func (u *upper[M]) before(i int) int {
	if i == 0 {
		return 0
	}
	return int(u.counts[(i-1)&63])
}

// openUpper makes a gap of k entries at i, for this many elements.
func (u *upper[M]) openUpper(i, k, elements int) {
	copy(u.counts[i+k:], u.counts[i:u.n])
	copy(u.down[i+k:], u.down[i:u.n])
	u.open(i, k)
	u.counts.add(i+k, u.n, elements)
}

// closeUpper removes k entries at i, which had this many elements beneath.
func (u *upper[M]) closeUpper(i, k, elements int) {
	copy(u.counts[i:], u.counts[i+k:u.n])
	copy(u.down[i:], u.down[i+k:u.n])
	u.close(i, k)
	u.counts.pad(u.n, u.n+k)
	clear(u.down[u.n : u.n+k])
	u.counts.add(i, u.n, -elements)
}

// promote makes entry i repeat the last entry of the block beneath it.
func (u *upper[M]) promote(i int) {
	if b := u.down[i]; b.n > 0 {
		u.keys[i], u.members[i] = b.keys[b.n-1], b.members[b.n-1]
	}
}

// transfer moves k entries on level h from src at i to dst at j, and returns
// how many elements went with them.
func transfer[M cmp.Ordered](h int, dst *block[M], j int, src *block[M], i, k int) int {
	if h == 0 {
		dst.open(j, k)
		copy(dst.keys[j:], src.keys[i:i+k])
		copy(dst.members[j:], src.members[i:i+k])
		src.close(i, k)
		return k
	}
	to, from := dst.upper(), src.upper()
	elements := from.before(i+k) - from.before(i)
	to.openUpper(j, k, elements)
	copy(to.keys[j:], from.keys[i:i+k])
	copy(to.members[j:], from.members[i:i+k])
	copy(to.down[j:], from.down[i:i+k])
	copy(to.counts[j:], from.counts[i:i+k])
	to.counts.add(j, j+k, to.before(j)-from.before(i))
	from.closeUpper(i, k, elements)
	return elements
}

// divide shares the entries of blocks i and i+1 beneath u, which are on level
// h, so that the left one has n.
func (u *upper[M]) divide(h, i, n int) {
	left, right := u.down[i], u.down[i+1]
	if k := n - left.n; k > 0 {
		u.counts[i] += uint64(transfer(h, left, left.n, right, 0, k))
	} else {
		u.counts[i] -= uint64(transfer(h, right, 0, left, n, -k))
	}
	u.promote(i)
	u.promote(i + 1)
}

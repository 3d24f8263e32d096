package dict

import (
	"math"
	"math/rand/v2"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/invariants"
)

// Table is a hash table of pointers to elements that carry their own keys. It
// takes about 17 bytes an element. The caller hashes and compares, and
// elements must lie at even addresses. Call Init first.
//
// Home, Seek, First, Find and Bucket may run beside one writer. An element that they
// return was in the table at some moment of the call, but they may miss one
// while a write is under way.
type Table[T any] struct {
	noJSON
	dir  atomic.Pointer[directory[T]]
	hash func(*T) uint64
	// The rest changes with every write, and only writers read it.
	len     int
	size    int
	longest int // no chain has more elements
}

// Init empties the table and gives it the function that hashes an element.
// The low 32 bits pick the bucket and the high 8 are the tag.
func (t *Table[T]) Init(hash func(*T) uint64) {
	t.hash = hash
	t.Clear()
}

// Clear removes all elements and frees their buckets.
func (t *Table[T]) Clear() { t.reset(1) }

// Len returns the number of elements.
func (t *Table[T]) Len() int { return t.len }

// Size returns the heap that the table holds, without its elements.
func (t *Table[T]) Size() int { return t.size }

// home returns the first bucket of a hash's chain.
func (t *Table[T]) home(hash uint64) *bucket[T] {
	d := t.dir.Load()
	return d.at(d.index(hash))
}

// Seek returns the slot of the likeliest element for a hash, without reading any
// element. If that is not the one wanted, call Find.
func (t *Table[T]) Seek(hash uint64) Slot[T] {
	d, tag := t.dir.Load(), tagOf(hash) // home is just too large to inline
	for b := d.at(d.index(hash)); b != nil; b = b.overflow() {
		if m := matchTag(b.tags.Load(), tag); m != 0 {
			return b.slotOf(m)
		}
	}
	return Slot[T]{&noSlot}
}

// First returns the element in the slot that Seek finds, or nil.
func (t *Table[T]) First(hash uint64) *T { return t.Seek(hash).Load() }

// Find returns the element with this hash that is wanted, or nil.
func (t *Table[T]) Find(hash uint64, wanted func(*T) bool) *T {
	for b := t.home(hash); b != nil; b = b.overflow() {
		for m := matchTag(b.tags.Load(), tagOf(hash)); m != 0; m = m.rest() {
			if p := b.element(m.first()); p != nil && wanted(p) {
				return p
			}
		}
	}
	return nil
}

// Bucket appends the elements that share a bucket with hash.
func (t *Table[T]) Bucket(dst []*T, hash uint64) []*T { return t.home(hash).appendChain(dst) }

// Insert adds an element whose key is not in the table.
func (t *Table[T]) Insert(hash uint64, p *T) { t.InsertWithin(hash, p, math.MaxInt) }

// InsertWithin is Insert for a caller who is short of memory: the table puts
// off growing by more than room bytes until it is badly crowded.
func (t *Table[T]) InsertWithin(hash uint64, p *T, room int) {
	mustHold(p)
	t.push(t.home(hash), tagOf(hash), p)
	t.len++
	d := t.dir.Load()
	if n := d.shape(); n.tooFewFor(t.len) && (d.growth() <= room || t.len > int(n)*crowdedLoad) {
		t.split()
	}
	t.checkAfterWrite()
}

// checkAfterWrite leaves out large tables, whose checks would take too long.
func (t *Table[T]) checkAfterWrite() {
	if invariants.Enabled && t.dir.Load().shape() <= 64 {
		invariants.Must(t.check())
	}
}

// Replace puts p where old is, and reports whether old was there.
func (t *Table[T]) Replace(hash uint64, old, p *T) bool {
	mustHold(p)
	b, i := t.home(hash).locate(hash, old)
	if b != nil {
		b.setElement(i, p)
	}
	return b != nil
}

// Delete takes p out, and reports whether it was there.
func (t *Table[T]) Delete(hash uint64, p *T) bool {
	head := t.home(hash)
	b, i := head.locate(hash, p)
	if b == nil {
		return false
	}
	t.pull(head, b, i)
	t.len--
	for range joinsPerRemoval {
		if t.dir.Load().shape().tooManyFor(t.len) {
			t.join()
		}
	}
	t.checkAfterWrite()
	return true
}

// Grow makes room for n more elements. It panics if n is negative or too large.
func (t *Table[T]) Grow(n int) {
	want := shapeFor(grownLen(t.len, n))
	if t.len == 0 && t.dir.Load().shape() < want {
		t.reset(want)
	}
	for t.dir.Load().shape() < want {
		t.split()
	}
}

// Scan appends the elements of one bucket and returns the next cursor. A scan
// starts and ends at zero. However the table changes between calls, it returns
// each element that is present throughout exactly once.
func (t *Table[T]) Scan(dst []*T, cursor uint64) (_ []*T, next uint64) {
	d := t.dir.Load()
	i, next, whole := d.shape().step(cursor)
	start := len(dst)
	dst = d.at(i).appendChain(dst)
	if whole {
		return dst, next
	}
	fresh := dst[:start]
	for _, p := range dst[start:] {
		if !Passed(cursor, t.hash(p)) {
			fresh = append(fresh, p)
		}
	}
	return fresh, next
}

// Random returns any element with equal chance, or nil if there is none.
func (t *Table[T]) Random() *T {
	// Draw a place that a chain could have until the place is taken.
	for d := t.dir.Load(); t.len > 0; {
		b, i := d.at(rand.Uint32N(uint32(d.shape()))), rand.IntN(min(t.longest, t.len))
		for ; b != nil; b = b.overflow() {
			if i < b.len() {
				return b.element(i)
			}
			i -= b.len()
		}
	}
	return nil
}

// CopyFrom makes t a table of the same elements as src.
func (t *Table[T]) CopyFrom(src *Table[T]) {
	if t == src {
		return
	}
	from := src.dir.Load()
	t.hash = src.hash
	t.reset(from.shape())
	to := t.dir.Load()
	for i := range uint32(from.shape()) {
		t.pushChain(to.at(i), from.at(i))
	}
	t.len = src.len
}

// MoveFrom gives t the elements of src, in constant time, and empties src.
func (t *Table[T]) MoveFrom(src *Table[T]) {
	t.hash, t.len, t.size, t.longest = src.hash, src.len, src.size, src.longest
	t.dir.Store(src.dir.Load())
	src.Clear()
}

// Home returns the first slot of a hash's bucket. Loading those of many hashes
// in a short loop lets their lookups wait for memory together.
func (t *Table[T]) Home(hash uint64) Slot[T] {
	d := t.dir.Load()
	if b := d.at(d.index(hash)); b != nil {
		return Slot[T]{&b.slot[0]}
	}
	return Slot[T]{&noSlot}
}

package dict

import (
	"math/bits"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/publish"
)

// This file is sound because a slot holds nil, an even pointer to a T, or an
// odd pointer into a bucket, and one atomic load tells which; and because a
// directory never counts more buckets than its segments hold.

const (
	slots    = 7
	lastSlot = slots - 1

	segmentBits    = 9
	segmentBuckets = 1 << segmentBits
)

// A bucket is one cache line. Slots fill from the front. When they run out,
// the last one links to an overflow bucket instead.
type bucket[T any] struct {
	tags atomic.Uint64 // a byte for each slot, then the number of elements
	slot [slots]unsafe.Pointer
}

// On 64-bit machines a bucket takes exactly 64 bytes.
var _ [64 - unsafe.Sizeof(bucket[int]{})]byte

// A Slot is the place of an element in a Table, until the next Insert or Delete.
type Slot[T any] struct{ p *unsafe.Pointer }

// noSlot is where a search that finds nothing points. It stays nil.
var noSlot unsafe.Pointer

// Load returns the element, or nil if there is none.
func (s Slot[T]) Load() *T {
	p := atomic.LoadPointer(s.p)
	if uintptr(p)&1 != 0 {
		return nil
	}
	return (*T)(p)
}

// Replace puts p in the place of an element with the same hash.
func (s Slot[T]) Replace(p *T) {
	if mustHold(p); *s.p == nil {
		panic("dict: Replace of an empty slot")
	}
	publish.Pointer(s.p, unsafe.Pointer(p))
}

// slotOf returns the first slot of a match, whose bit is the last of its byte.
func (b *bucket[T]) slotOf(m match) Slot[T] {
	offset := uintptr(bits.TrailingZeros64(uint64(m))-7) / (8 / alloc.Word)
	return Slot[T]{(*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(&b.slot), offset))}
}

// element returns the element in slot i, or nil.
func (b *bucket[T]) element(i int) *T { return Slot[T]{&b.slot[i]}.Load() }

// copyTo copies the slots of a bucket that has no link, and returns those in use.
// It must not run beside a writer.
func (b *bucket[T]) copyTo(buf *[slots]*T) []*T {
	*buf = *(*[slots]*T)(unsafe.Pointer(&b.slot))
	return buf[:b.len()]
}

// holdsAt reports whether p is element i of the chain at b.
func (b *bucket[T]) holdsAt(i int, p *T) bool {
	for uint(i) >= slots || b.slot[i] != unsafe.Pointer(p) {
		if b, i = b.overflow(), i-lastSlot; b == nil || i < 0 {
			return false
		}
	}
	return true
}

// mustHold panics, before anything has changed, if no slot can hold p.
func mustHold[T any](p *T) {
	if p == nil || uintptr(unsafe.Pointer(p))&1 != 0 {
		panic("dict: element is nil or at an odd address")
	}
}

func (b *bucket[T]) setElement(i int, p *T) {
	publish.Pointer(&b.slot[i], unsafe.Pointer(p))
}

func (b *bucket[T]) setTags(tags uint64) { publish.Uint64(&b.tags, tags) }

// overflow returns the next bucket of the chain, or nil.
func (b *bucket[T]) overflow() *bucket[T] {
	p := atomic.LoadPointer(&b.slot[lastSlot])
	if uintptr(p)&1 == 0 {
		return nil
	}
	return (*bucket[T])(unsafe.Add(p, -1))
}

func (b *bucket[T]) setOverflow(next *bucket[T]) {
	publish.Pointer(&b.slot[lastSlot], unsafe.Add(unsafe.Pointer(next), 1))
}

// at returns bucket i, or nil if a writer has just freed its segment.
func (d *directory[T]) at(i uint32) *bucket[T] {
	first := (*bucket[T])(atomic.LoadPointer((*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(d.segments)), i>>segmentBits*alloc.Word))))
	if first == nil {
		return nil
	}
	return (*bucket[T])(unsafe.Add(unsafe.Pointer(first), uintptr(i%segmentBuckets)*unsafe.Sizeof(*first)))
}

// newSegment allocates n buckets, a power of two, and returns the first.
func newSegment[T any](n int) *bucket[T] {
	switch n {
	case 16:
		return &aligned[[16]bucket[T]]()[0]
	case 32:
		return &aligned[[32]bucket[T]]()[0]
	case 64:
		return &aligned[[64]bucket[T]]()[0]
	case 128:
		return &aligned[[128]bucket[T]]()[0]
	case 256:
		return &aligned[[256]bucket[T]]()[0]
	}
	return &make([]bucket[T], n)[0]
}

// Go puts an 8-byte header before arrays of middle size. Padding it to a whole
// line keeps each bucket within one, and fits in the same size class.
const linePadding = 56

func aligned[A any]() *A {
	return &new(struct {
		_     [linePadding]byte
		array A
	}).array
}

// segmentSize returns the heap that newSegment(n) takes.
func segmentSize(n int) int {
	size := n * alloc.Sizeof[bucket[int]]()
	if n >= 16 && n < segmentBuckets {
		size += linePadding
	}
	return alloc.Pointers(size)
}

// word returns the bits of an integer. It reads no more than a K holds.
func word[K comparable](key K) uint64 {
	var w uint64
	if unsafe.Sizeof(key) <= unsafe.Sizeof(w) {
		*(*K)(unsafe.Pointer(&w)) = key
	}
	return w
}

// text returns a key whose underlying type is string.
func text[K comparable](key K) string {
	if unsafe.Sizeof(key) != unsafe.Sizeof("") {
		return ""
	}
	return *(*string)(unsafe.Pointer(&key))
}

// chunkLen returns how many groups fit in 512 KiB, as a power of two and at
// least one. The compiler folds it to a constant.
func chunkLen[K comparable, V any]() uint32 {
	return (1<<19-1)>>bits.Len(uint(unsafe.Sizeof(group[K, V]{}))-1) + 1
}

// indexOf returns the slot that e is, or at least slots if e lies outside g.
func (g *group[K, V]) indexOf(e *entry[K, V]) uintptr {
	return (uintptr(unsafe.Pointer(e)) - uintptr(unsafe.Pointer(&g.slot))) / max(unsafe.Sizeof(*e), 1)
}

// fetch starts to load the two cache lines after that of g's tags, so that reading
// an entry need not wait for a second miss.
func (g *group[K, V]) fetch() {
	const line = 64
	if unsafe.Sizeof(*g) > line {
		runtime.KeepAlive(*(*byte)(unsafe.Add(unsafe.Pointer(g), line)))
	}
	if unsafe.Sizeof(*g) > 2*line {
		runtime.KeepAlive(*(*byte)(unsafe.Add(unsafe.Pointer(g), 2*line)))
	}
}

package dict

import (
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/alloc"
)

// A directory finds a Table's buckets. They lie in segments of 512, except
// that a lone segment starts at one bucket and doubles.
type directory[T any] struct {
	layout   atomic.Uint64 // the shape, and above it its mask
	width    uint32        // buckets in a segment
	segments []atomic.Pointer[bucket[T]]
}

func newDirectory[T any](n shape, width uint32, segments int) *directory[T] {
	d := &directory[T]{width: width, segments: make([]atomic.Pointer[bucket[T]], segments)}
	d.setShape(n)
	return d
}

func (d *directory[T]) shape() shape { return shape(d.layout.Load()) }

func (d *directory[T]) setShape(n shape) { d.layout.Store(uint64(n) | uint64(n.mask())<<32) }

func (d *directory[T]) index(hash uint64) uint32 {
	layout := d.layout.Load()
	return shape(layout).indexUnder(uint32(layout>>32), hash)
}

func (d *directory[T]) size() int { return alloc.Of[directory[T]]() + alloc.Slice(d.segments) }

// growth returns about how many bytes one more bucket would take.
func (d *directory[T]) growth() int {
	if uint32(d.shape())&(d.width-1) != 0 {
		return 0
	}
	return segmentSize(int(d.width))
}

// reset replaces all buckets with n empty ones. Readers see the new directory
// only once it is whole.
func (t *Table[T]) reset(n shape) {
	width, used := min(powerOfTwo(uint32(n)), segmentBuckets), uint32(n-1)>>segmentBits+1
	d := newDirectory[T](n, width, int(powerOfTwo(used)))
	for i := range used {
		d.segments[i].Store(newSegment[T](int(width)))
	}
	t.len, t.longest, t.size = 0, 0, d.size()+int(used)*segmentSize(int(width))
	t.dir.Store(d)
}

// split adds a bucket, which takes about half of its parent's elements.
func (t *Table[T]) split() {
	d := t.dir.Load()
	n := uint32(d.shape())
	switch {
	case n == d.width && n < segmentBuckets:
		d = t.rebuild(2*n, 1)
	case n%segmentBuckets == 0:
		if int(n>>segmentBits) == len(d.segments) {
			d = t.rebuild(segmentBuckets, 2*len(d.segments))
		}
		d.segments[n>>segmentBits].Store(newSegment[T](segmentBuckets))
		t.size += segmentSize(segmentBuckets)
	}
	grown := shape(n + 1)
	parent := d.at(grown.parent())
	elements := parent.appendChain(make([]*T, 0, 24))
	hashes := make([]uint64, 0, 24)
	for _, p := range elements {
		hashes = append(hashes, t.hash(p))
	}
	stay := 0
	for i := range elements {
		if grown.index(hashes[i]) != n {
			elements[i], elements[stay] = elements[stay], elements[i]
			hashes[i], hashes[stay] = hashes[stay], hashes[i]
			stay++
		}
	}
	t.refill(d.at(n), elements[stay:], hashes[stay:])
	d.setShape(grown)
	t.refill(parent, elements[:stay], hashes[:stay])
}

// join gives the last bucket's elements back to its parent.
func (t *Table[T]) join() {
	d := t.dir.Load()
	n := uint32(d.shape()) - 1
	t.pushChain(d.at(d.shape().parent()), d.at(n))
	d.setShape(shape(n))
	t.refill(d.at(n), nil, nil)
	switch {
	case n%segmentBuckets == 0:
		d.segments[n>>segmentBits].Store(nil)
		t.size -= segmentSize(segmentBuckets)
		if used := int(n >> segmentBits); used <= len(d.segments)/4 || used == 1 {
			t.rebuild(segmentBuckets, used)
		}
	case n <= d.width/2:
		t.rebuild(d.width/2, 1)
	}
}

// rebuild replaces the directory. Readers may go on using the old one, so a
// lone segment that changes width is copied.
func (t *Table[T]) rebuild(width uint32, segments int) *directory[T] {
	old := t.dir.Load()
	d := newDirectory[T](old.shape(), width, segments)
	t.size += d.size() - old.size()
	for i := range min(segments, len(old.segments)) {
		d.segments[i].Store(old.segments[i].Load())
	}
	if width != old.width {
		d.segments[0].Store(newSegment[T](int(width)))
		t.size += segmentSize(int(width)) - segmentSize(int(old.width))
		for i := range uint32(d.shape()) {
			from, to := old.at(i), d.at(i)
			to.setTags(from.tags.Load())
			to.slot = from.slot
		}
	}
	t.dir.Store(d)
	return d
}

package sparse

import (
	"math"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/inred-go/inred/internal/base/alloc"
)

// The library keeps a bucket for each value of the high 32 bits, and in that a
// container for each value of the next 16.
const (
	bucketShift    = 32
	containerShift = 16
	containerMask  = 1<<containerShift - 1

	// The heap that each takes before it has members. A test holds these to the runtime.
	bucketBytes    = 13*alloc.Word + 12
	containerBytes = 6*alloc.Word + 4

	maxPageBytes = 32 << 10
)

// A page holds the members of one range.
type page struct {
	bits  roaring64.Bitmap
	start uint64
	count uint64

	// Measuring visits every container. Between two measurements heap is a guess.
	heap, peak int
	containers int
	perMember  int
	due        int    // changes until the next measurement
	seen       uint64 // a bit for a hash of each container that was added to
}

// newPage takes over bits.
func newPage(bits *roaring64.Bitmap) *page {
	p := &page{bits: *bits}
	if !bits.IsEmpty() {
		p.start = bits.Minimum() &^ containerMask
	}
	p.measure()
	return p
}

func (p *page) clone() *page {
	c := *p
	c.bits = *p.bits.Clone()
	return &c
}

func (p *page) measure() {
	s := p.bits.Stats()
	content := s.ArrayContainerBytes + s.BitmapContainerBytes + s.RunContainerBytes
	// GetSizeInBytes is all that tells of buckets: it adds 12 bytes for each.
	buckets := int(p.bits.GetSizeInBytes()-8-2*s.Containers-content) / 12
	slack := (s.ArrayContainerBytes + s.RunContainerBytes) / 4 // these grow by append
	p.count, p.containers = s.Cardinality, int(s.Containers)
	held := buckets*bucketBytes + p.containers*containerBytes + int(content+slack)
	p.heap, p.perMember = alloc.Of[page]()+held, int(uint64(held)/max(p.count, 1))
	p.due = int(min(p.count/2, 256+s.Containers))
	if p.heap < p.peak*3/4 { // the library keeps the room of what is removed
		p.bits, p.peak = *p.bits.Clone(), 0
	}
	p.peak = max(p.peak, p.heap)
}

// guess returns about what a new member adds to the heap.
func (p *page) guess(id uint64) int {
	bit := uint64(1) << (id >> containerShift * 0x9e3779b97f4a7c15 >> 58)
	if p.seen&bit != 0 {
		return p.perMember
	}
	p.seen |= bit
	return bucketBytes + containerBytes
}

// oversized reports whether p should be cut.
func (p *page) oversized() bool { return p.heap > maxPageBytes && p.containers > 1 }

// cut copies p's members to pages of about half the greatest size.
func (p *page) cut() (pages []*page) {
	each := max(1, int(int64(p.containers)*maxPageBytes/2/int64(p.heap)))
	for members := p.bits.Iterator(); members.HasNext(); {
		mask := roaring64.New()
		for i := 0; i < each && members.HasNext(); i++ {
			last := members.PeekNext() | containerMask
			addRange(mask, last&^containerMask, last)
			members.AdvanceIfNeeded(last)
			if members.HasNext() && members.PeekNext() == last {
				members.Next()
			}
		}
		piece := newPage(roaring64.And(&p.bits, mask).Clone()) // And leaves room for all of the mask
		if piece.oversized() {
			pages = append(pages, piece.cut()...)
		} else {
			pages = append(pages, piece)
		}
	}
	return pages
}

// The library's ranges leave out their end, so they cannot have the greatest member.

func addRange(bits *roaring64.Bitmap, first, last uint64) {
	if last == math.MaxUint64 {
		defer bits.Add(last)
		last--
	}
	bits.AddRange(first, last+1)
}

// fillRange makes runs of the whole range. The library would turn each small
// container in it into a plain bitmap of 8 KiB.
func fillRange(bits *roaring64.Bitmap, first, last uint64) {
	removeRange(bits, first, last)
	addRange(bits, first, last)
}

func removeRange(bits *roaring64.Bitmap, first, last uint64) {
	bits.RemoveRange(first, last)
	bits.Remove(last)
}

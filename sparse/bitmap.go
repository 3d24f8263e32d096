package sparse

import (
	"math"
	"math/bits"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/undo"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

var kind = value.Register(value.Kind{
	Name:      string(Type),
	Class:     'd',
	Events:    []string{string(EventAdd), string(EventRemove), string(EventStore)},
	Extension: rdb.Sparse,
	Decode:    decode,
	New:       func() value.Object { return newBitmap() },
})

// A bitmap is the value of a key.
type bitmap struct {
	directory
	versions undo.Chain[version]
	shared   bool // a version may have the directory's slices
}

type directory struct {
	starts []uint64 // of the pages, apart so that a search touches few cache lines
	pages  []*page
	count  uint64
	heap   int // of the pages
}

func newBitmap() *bitmap {
	b := new(bitmap)
	b.splice(0, 0)
	return b
}

func (*bitmap) Kind() *value.Kind { return kind }
func (*bitmap) Encoding() string  { return "roaring" }
func (b *bitmap) Empty() bool     { return b.count == 0 }

func (b *bitmap) Size() int {
	return alloc.Of[bitmap]() + 8*cap(b.starts) + alloc.Word*cap(b.pages) + b.heap
}

func (b *bitmap) Clone() value.Object { return b.clone() }

func (b *bitmap) clone() *bitmap {
	c := &bitmap{directory: b.directory}
	c.starts, c.pages = slices.Clone(b.starts), slices.Clone(b.pages)
	for i, p := range c.pages {
		c.pages[i] = p.clone()
	}
	return c
}

// find returns the index of the page whose range has id. It has no branch that
// depends on id.
func (d *directory) find(id uint64) (i int) {
	for starts, n := d.starts, len(d.starts); n > 1; n -= n / 2 {
		_, below := bits.Sub64(id, starts[i+n/2], 0)
		i += n / 2 & (int(below) - 1)
	}
	return i
}

// end returns the greatest number in the range of page i.
func (d *directory) end(i int) uint64 {
	if i == len(d.starts)-1 {
		return math.MaxUint64
	}
	return d.starts[i+1] - 1
}

// splice replaces pages[from:to], and leaves those as they are for any version.
func (b *bitmap) splice(from, to int, with ...*page) {
	if len(with) == 0 && to-from == len(b.pages) {
		with = []*page{newPage(roaring64.New())}
	}
	if b.shared && !b.versions.Empty() {
		b.starts, b.pages = slices.Clone(b.starts), slices.Clone(b.pages)
	}
	b.shared = false
	for _, p := range b.pages[from:to] {
		b.count, b.heap = b.count-p.count, b.heap-p.heap
		for v := range b.versions.All() {
			v.drop(p)
		}
	}
	starts := make([]uint64, len(with))
	for i, p := range with {
		b.count, b.heap, starts[i] = b.count+p.count, b.heap+p.heap, p.start
	}
	b.starts, b.pages = slices.Replace(b.starts, from, to, starts...), slices.Replace(b.pages, from, to, with...)
	if cap(b.pages) > 4*len(b.pages) {
		b.starts, b.pages = slices.Clone(b.starts), slices.Clone(b.pages)
	}
}

// measure brings the count and the size of a page up to date.
func (b *bitmap) measure(p *page) {
	b.count, b.heap = b.count-p.count, b.heap-p.heap
	p.measure()
	b.count, b.heap = b.count+p.count, b.heap+p.heap
}

// settle measures page i, and drops or cuts it if need be.
func (b *bitmap) settle(i int) {
	p := b.pages[i]
	b.measure(p)
	if p.count == 0 {
		b.splice(i, i+1)
	} else if p.oversized() {
		b.splice(i, i+1, p.cut()...)
	}
}

func (b *bitmap) add(id uint64) bool {
	i := b.find(id)
	p := b.pages[i]
	if !b.versions.Empty() {
		if p.bits.Contains(id) { // the library might still re-encode a page that a save has measured
			return false
		}
		b.save(p)
	}
	// Members that arrive in order fill one page after another, and none is cut.
	if p.heap > maxPageBytes*3/4 && p.count > 0 && i == len(b.pages)-1 && id&^containerMask > p.bits.Maximum() {
		b.measure(p)
		b.splice(i+1, i+1, newPage(roaring64.BitmapOf(id)))
		return true
	}
	if !p.bits.CheckedAdd(id) {
		return false
	}
	grown := p.guess(id)
	p.count, p.heap, p.due = p.count+1, p.heap+grown, p.due-1
	b.count, b.heap = b.count+1, b.heap+grown
	if p.due < 0 {
		b.settle(i)
	}
	return true
}

func (b *bitmap) remove(id uint64) bool {
	i := b.find(id)
	p := b.pages[i]
	if !b.versions.Empty() {
		if !p.bits.Contains(id) { // as in add
			return false
		}
		b.save(p)
	}
	if !p.bits.CheckedRemove(id) {
		return false
	}
	p.count, p.heap, p.due = p.count-1, p.heap-p.perMember, p.due-1
	b.count, b.heap = b.count-1, b.heap-p.perMember
	if p.due < 0 || p.count == 0 {
		b.settle(i)
	}
	return true
}

// editRange applies fillRange or removeRange.
func (b *bitmap) editRange(first, last uint64, edit func(bits *roaring64.Bitmap, first, last uint64)) {
	i, j := b.find(first), b.find(last)
	if j > i+1 { // what the pages between hold makes no difference
		b.splice(i+1, j)
		j = i + 1
	}
	middle := b.end(i)
	if j > i {
		b.save(b.pages[j])
		edit(&b.pages[j].bits, middle+1, last)
		b.settle(j)
	}
	b.save(b.pages[i])
	edit(&b.pages[i].bits, first, min(middle, last))
	b.settle(i)
}

// push takes over bits, whose containers must all lie above b's.
func (b *bitmap) push(bits *roaring64.Bitmap) {
	p, n := newPage(bits), len(b.pages)
	from := n
	if b.count == 0 {
		from = 0
	}
	switch last := b.pages[n-1]; {
	case p.count == 0:
	case p.oversized():
		b.splice(from, n, p.cut()...)
	case b.count > 0 && last.heap+p.heap <= maxPageBytes/2:
		last.bits.Or(&p.bits)
		b.measure(last)
	default:
		b.splice(from, n, p)
	}
}

// copyOf returns a value with the members of bits, which it only reads.
func copyOf(bits *roaring64.Bitmap) *bitmap {
	b := newBitmap()
	b.splice(0, 1, newPage(bits).cut()...)
	return b
}

// whole returns a copy of the members as one bitmap.
func (d *directory) whole() *roaring64.Bitmap {
	all := roaring64.New()
	for _, p := range d.pages {
		all.Or(&p.bits)
	}
	return all
}

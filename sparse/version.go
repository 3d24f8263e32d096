package sparse

import (
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

// A version is a bitmap as it once was: its directory, and a copy of each page
// that has changed since.
type version struct {
	live  *bitmap
	old   directory
	saved map[*page]*page
	size  int
	next  int // the page that Encode has come to
}

func (b *bitmap) Version() value.Version {
	v := b.versions.Add()
	v.live, v.old, b.shared = b, b.directory, true
	return v
}

// save precedes a change to a page.
func (b *bitmap) save(p *page) {
	for v := range b.versions.All() {
		if v.saved[p] != nil {
			continue
		}
		if v.saved == nil {
			v.saved = map[*page]*page{}
		}
		if v.has(p) {
			v.saved[p] = p.clone()
			v.size += p.heap
		}
	}
}

func (v *version) has(p *page) bool {
	return v.old.pages[v.old.find(p.start)] == p || v.old.pages[0] == p
}

// drop notes that the live bitmap has let go of a page.
func (v *version) drop(p *page) {
	if v.has(p) {
		v.size += p.heap
	}
}

func (v *version) page(i int) *page {
	p := v.old.pages[i]
	if saved := v.saved[p]; saved != nil {
		return saved
	}
	return p
}

func (v *version) Restore() {
	b := v.live
	for p, saved := range v.saved {
		b.save(p)
		*p = *saved
	}
	b.directory, b.shared = v.old, true
	v.saved, v.size = nil, 0
}

func (v *version) Encode(e *rdb.Encoder) (more bool) {
	if v.next == 0 {
		begin(e, len(v.old.pages), v.page)
	}
	encodePage(e, v.page(v.next))
	v.next = (v.next + 1) % len(v.old.pages)
	return v.next > 0
}

func (v *version) Rewind()   { v.next = 0 }
func (v *version) Size() int { return v.size }
func (v *version) Release()  { v.live.versions.Remove(v) }

package str

import (
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/base/undo"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

const (
	// pageBytes is the least that a change to a string copies.
	pageBytes = 512
	// stepBytes is how much one call of a version's Encode writes.
	stepBytes = 64 << 10
)

// A version is a string as it was: the old bytes of each page that has changed.
type version struct {
	raw      *Raw
	pages    undo.Pages[byte]
	capacity int
	encoded  int // bytes written so far
}

// Version implements [value.Versioned].
func (r *Raw) Version() value.Version {
	if r.Len() <= pageBytes {
		return nil
	}
	v := r.versions.Add()
	v.raw, v.pages, v.capacity = r, undo.NewPages[byte](r.Len(), pageBytes), r.Cap()
	return v
}

// Modify must precede a change in place to the bytes from one offset up to but
// excluding another. The range may pass the end.
func (r *Raw) Modify(from, to int) {
	if !r.versions.Empty() {
		r.save(from, to)
	}
}

func (r *Raw) save(from, to int) {
	for v := range r.versions.All() {
		v.pages.Save(r.Bytes(), from, to)
	}
}

func (v *version) Restore() {
	r := v.raw
	invariants.Must(r.Resize(v.pages.Len()))
	for at, page := range v.pages.Drain() {
		r.Modify(at, at+len(page))
		copy(r.Bytes()[at:], page)
	}
	// Room from one step of growth stays, or each attempt to append would copy twice.
	if r.Cap() > 3*v.capacity {
		r.Clip()
	}
}

func (v *version) Encode(e *rdb.Encoder) bool {
	if v.encoded == 0 {
		e.Count(v.pages.Len()) // the type is a string until it is set
	}
	for end := min(v.encoded+stepBytes, v.pages.Len()); v.encoded < end; v.encoded += pageBytes {
		e.Raw(v.pages.Page(v.raw.Bytes(), v.encoded))
	}
	return v.encoded < v.pages.Len()
}

func (v *version) Size() int { return v.pages.Size() }

func (v *version) Rewind() { v.encoded = 0 }

func (v *version) Release() { v.raw.versions.Remove(v) }

// Package str is the string that changes in place.
package str

import (
	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/undo"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/sds"
)

// Kind is that of all strings.
var Kind = value.String

// Raw is a string that changes in place: one that is appended to, a bitmap or
// a HyperLogLog. Bytes that it already has change only through [Raw.Resize] and
// [Raw.Rewrite], or after [Raw.Modify].
type Raw struct {
	sds.String
	versions undo.Chain[version]
}

// Kind implements [value.Object].
func (*Raw) Kind() *value.Kind { return Kind }

// Encoding returns "raw".
func (*Raw) Encoding() string { return "raw" }

// Size returns the heap that r holds.
func (r *Raw) Size() int { return alloc.Of[Raw]() + r.String.Size() }

// Clone returns a copy.
func (r *Raw) Clone() value.Object { return &Raw{String: *r.String.Clone()} }

// View returns the bytes as a string that is valid until r changes.
func (r *Raw) View() string { return view.String(r.Bytes()) }

// Encode implements [value.Object].
func (r *Raw) Encode(e *rdb.Encoder) error {
	e.Text(r.View()) // the type is a string until it is set
	return nil
}

// Resize cuts r to n bytes, or pads it to n with zeros.
func (r *Raw) Resize(n int) error {
	if n >= 0 {
		r.Modify(n, r.Len())
	}
	return r.String.Resize(n)
}

// Rewrite replaces the bytes with what fn makes of them. As with append, fn may
// use spare bytes of their capacity, or return another array.
func (r *Raw) Rewrite(spare int, fn func([]byte) []byte) error {
	n := r.Len()
	if err := r.Resize(n + spare); err != nil {
		return err
	}
	r.Modify(0, n)
	b := fn(r.Bytes()[:n])
	if len(b) > 0 && r.Len() > 0 && &b[0] == &r.Bytes()[0] {
		return r.Resize(len(b))
	}
	r.Clear()
	return r.Append(view.String(b))
}

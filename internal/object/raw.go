package object

import (
	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/sds"
)

// Raw is a string that changes in place: one that is appended to, a bitmap or
// a HyperLogLog.
type Raw struct{ sds.String }

// Type returns TypeString.
func (*Raw) Type() Type { return TypeString }

// Encoding returns "raw".
func (*Raw) Encoding() string { return "raw" }

// Size returns the heap that r holds.
func (r *Raw) Size() int { return alloc.Of[Raw]() + r.String.Size() }

// Clone returns a copy.
func (r *Raw) Clone() Object { return &Raw{*r.String.Clone()} }

// View returns the bytes as a string that is valid until r changes.
func (r *Raw) View() string { return view.String(r.Bytes()) }

// Rewrite replaces the bytes with what fn makes of them. As with append, fn may
// use spare bytes of their capacity, or return another array.
func (r *Raw) Rewrite(spare int, fn func([]byte) []byte) error {
	n := r.Len()
	if err := r.Resize(n + spare); err != nil {
		return err
	}
	b := fn(r.Bytes()[:n])
	if len(b) > 0 && r.Len() > 0 && &b[0] == &r.Bytes()[0] {
		return r.Resize(len(b))
	}
	r.Clear()
	return r.Append(view.String(b))
}

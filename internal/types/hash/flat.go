package hash

import "github.com/inred-go/inred/internal/types/internal/listpack"

// View returns a read-only hash over a flat form. It neither copies nor checks
// the bytes, and its reads return substrings of them.
func View(form string) Hash { return Hash{packed: listpack.Pairs{List: listpack.View(form)}} }

// AppendFlat implements [value.Flat]. A listpack alone could not report the
// encoding of a hash that has used deadlines.
func (h *Hash) AppendFlat(dst []byte, limit int) ([]byte, bool) {
	if h.more != nil {
		return dst, false
	}
	return h.packed.AppendFlat(dst, limit)
}

// SetFlat implements [value.Flat].
func (h *Hash) SetFlat(form string) {
	h.more = nil
	h.packed.SetFlat(form)
}

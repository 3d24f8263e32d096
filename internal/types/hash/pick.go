package hash

import (
	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/internal/base/view"
)

// A Picked is the value of a field that may be missing. It never changes.
type Picked struct {
	pack.Value
	Found bool
}

// PickFlat puts the value of each of some fields of a flat hash in dst. It reads
// the hash once, and allocates nothing.
func PickFlat(dst []Picked, form string, fields []string) {
	clear(dst)
	b := view.Bytes(form)
	for at, left := pack.HeaderLen, len(fields); left > 0 && at < len(b)-1; at = pack.Next(b, at) {
		var field pack.Value
		field, at = pack.Read(b, at)
		name := field.View()
		for i, wanted := range fields {
			if name == wanted {
				dst[i].Value, _ = pack.Read(b, at)
				dst[i].Found = true
				left--
			}
		}
	}
}

// Pick is PickFlat for any hash.
func (h *Hash) Pick(dst []Picked, fields []string) {
	for i, field := range fields {
		text, found := h.Get(field)
		dst[i] = Picked{pack.Parse(text), found}
	}
}

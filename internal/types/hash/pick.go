package hash

import (
	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// A Picked is the value of a field that may be missing. It never changes.
type Picked struct {
	pack.Value
	Found bool
}

// FlatFields returns the fields and values of a flat hash in turn, as the entries
// of a listpack. They never change.
func FlatFields(e *keyspace.Entry) (string, bool) {
	form, ok := e.Flat(Kind)
	if !ok {
		return "", false
	}
	return form[pack.HeaderLen : len(form)-1], true
}

// PickFlat puts the value of each of some fields in dst, given what FlatFields
// returns. It reads the hash once.
func PickFlat(dst []Picked, flat string, fields []string) {
	clear(dst)
	b := view.Bytes(flat)
	for at, left := 0, len(fields); left > 0 && at < len(b); at = pack.Next(b, at) {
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

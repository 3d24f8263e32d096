package hash

import (
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/internal/record"
)

// Version implements [value.Versioned].
func (h *Hash) Version() value.Version {
	if t := h.table(); t != nil {
		return t.Version(&owner{h, h.more, h.NextDeadline()})
	}
	return nil
}

// owner is a [record.Owner] whose attributes are deadlines.
type owner struct {
	hash     *Hash
	more     *hashMore
	earliest int64
}

func (o *owner) Attribute(r *record.Record) int64 { return o.more.deadlines.get(r.Key()) }

func (o *owner) Reattach() { *o.hash = Hash{more: o.more} }

func (o *owner) Put(el record.Element) {
	o.more.table.Put(el.Key(), el.Value())
	if el.Attribute == 0 {
		o.hash.dropDeadline(el.Key())
	} else {
		o.hash.putDeadline(el.Key(), el.Attribute)
	}
}

func (o *owner) Remove(field string) { o.hash.Delete(field) }

func (o *owner) EncodeHeader(e *rdb.Encoder, n int) { encodeHeader(e, o.earliest, n) }

func (o *owner) EncodeElement(e *rdb.Encoder, el record.Element) {
	encodeField(e, o.earliest, el.Attribute, el.Key(), el.Value())
}

package set

import (
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/internal/record"
)

// Version implements [value.Versioned].
func (s *Set) Version() value.Version {
	if s.table == nil {
		return nil
	}
	return s.table.Version(&owner{s, s.table})
}

// owner is a [record.Owner] without attributes.
type owner struct {
	set   *Set
	table *record.Table
}

func (*owner) Attribute(*record.Record) int64 { return 0 }
func (o *owner) Reattach()                    { *o.set = Set{table: o.table} }
func (o *owner) Put(el record.Element)        { o.table.Put(el.Key(), "") }
func (o *owner) Remove(member string)         { o.table.Take(member) }

func (*owner) EncodeHeader(e *rdb.Encoder, n int)              { encodeHeader(e, n) }
func (*owner) EncodeElement(e *rdb.Encoder, el record.Element) { e.Text(el.Key()) }

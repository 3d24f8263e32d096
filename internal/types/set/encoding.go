package set

import (
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/internal/listpack"
	"github.com/inred-go/inred/internal/types/internal/record"
	"github.com/inred-go/inred/intset"
)

func decode(d *rdb.Decoder, t rdb.Type, lim *value.Limits) value.Object {
	switch t {
	case rdb.TypeIntset:
		var ints intset.Set
		d.Check(ints.UnmarshalBinary(d.Blob()))
		return FromInts(&ints, lim)
	case rdb.TypeSetPacked:
		s, err := FromPacked(new(d.Listpack()), lim)
		d.Check(err)
		return s
	}
	return decodeMembers(d, lim)
}

func decodeMembers(d *rdb.Decoder, lim *value.Limits) *Set {
	n := d.Count()
	s := new(Set)
	if n > max(lim.SetIntegers, lim.SetEntries) {
		records := make([]*record.Record, 0, d.Plausible(n))
		for d.More(&n) {
			records = record.Append(records, record.New(d.Text(), ""), n)
		}
		s.table = new(record.Table)
		if !s.table.Load(records) {
			d.Check(listpack.ErrRepeated)
		}
		return s
	}
	if n <= min(lim.SetIntegers, lim.SetEntries) { // all at once, so that it is sized once
		members := make([]string, 0, d.Plausible(n))
		for d.More(&n) {
			members = append(members, d.Keep(d.Text()))
		}
		if s.AddAll(members, lim) != len(members) {
			d.Check(listpack.ErrRepeated)
		}
	}
	for d.More(&n) {
		if !s.Add(d.Text(), lim) {
			d.Check(listpack.ErrRepeated)
		}
	}
	return s
}

// Encode implements [value.Object]. Version 10 has no packed form for strings.
func (s *Set) Encode(e *rdb.Encoder) error {
	if s.isInts() {
		e.SetType(rdb.TypeIntset)
		e.Count(s.intsLen())
		return e.Append(s.ints.Ints())
	}
	encodeHeader(e, s.Len())
	for member := range s.All() {
		e.Text(member)
	}
	return nil
}

func encodeHeader(e *rdb.Encoder, n int) {
	e.SetType(rdb.TypeSet)
	e.Count(n)
}

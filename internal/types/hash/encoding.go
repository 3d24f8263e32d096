package hash

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/internal/listpack"
	"github.com/inred-go/inred/internal/types/internal/record"
	"github.com/inred-go/inred/ziplist"
)

func decode(d *rdb.Decoder, t rdb.Type, lim *value.Limits) value.Object {
	var pairs ziplist.List
	switch t {
	case rdb.TypeHashPacked:
		pairs = d.Listpack()
	case rdb.TypeHashZiplist:
		pairs = d.Ziplist()
	case rdb.TypeHashZipmap:
		pairs = decodeZipmap(d)
	case rdb.TypeHashPackedTTL, rdb.TypeHashPackedDraft:
		return decodeTriples(d, t, lim)
	default:
		return decodeFields(d, t, lim)
	}
	h, err := FromPacked(&pairs, lim)
	d.Check(err)
	return h
}

// decodeFields reads the forms that are a count and that many fields. Redis puts a
// deadline before the field, and Valkey after the value.
func decodeFields(d *rdb.Decoder, t rdb.Type, lim *value.Limits) *Hash {
	var base int64
	if t == rdb.TypeHashTTL {
		base = d.Int64() - 1
	}
	n := d.Count()
	records := make([]*record.Record, 0, d.Plausible(n))
	var timed []record.Element
	var field []byte // must outlast the read of its value
	for d.More(&n) {
		deadline := int64(FieldPersistent)
		if t != rdb.TypeHash && !d.Valkey() {
			if offset := int64(d.Length()); offset != 0 {
				deadline = base + offset
			}
		}
		field = append(field[:0], d.Text()...)
		r := record.New(view.String(field), d.Text())
		records = record.Append(records, r, n)
		if t != rdb.TypeHash && d.Valkey() {
			deadline = d.Int64()
		}
		if deadline != FieldPersistent {
			timed = append(timed, record.Element{Record: r, Attribute: deadline})
		}
	}
	h, distinct := fromRecords(records, lim)
	if !distinct {
		d.Check(listpack.ErrRepeated)
	}
	for _, el := range timed {
		expireField(d, h, el.Key(), el.Attribute)
	}
	return h
}

// fromRecords returns a hash that may take over records, and whether their keys are distinct.
func fromRecords(records []*record.Record, lim *value.Limits) (h *Hash, distinct bool) {
	if len(records) > lim.HashEntries {
		h = &Hash{more: &hashMore{large: true}}
		return h, h.more.table.Load(records)
	}
	h = new(Hash)
	for _, r := range records {
		h.put(r.Key(), r.Value(), lim)
	}
	return h, h.Len() == len(records)
}

// expireField keeps even a field whose deadline has passed.
func expireField(d *rdb.Decoder, h *Hash, field string, deadline int64) {
	if deadline < MinFieldDeadline {
		d.Corrupt("a field has the deadline %d", deadline)
	}
	h.SetDeadline(field, deadline, math.MinInt64, 0)
}

// decodeTriples reads a listpack of field, value and deadline in turn.
func decodeTriples(d *rdb.Decoder, t rdb.Type, lim *value.Limits) *Hash {
	if t == rdb.TypeHashPackedTTL {
		d.Int64() // the earliest deadline
	}
	list := d.Listpack()
	n := list.Len()
	if n%3 != 0 {
		d.Check(listpack.ErrRepeated)
	}
	h := new(Hash)
	for c := list.First(); c != ziplist.End && d.Err() == nil; {
		var field, value, ttl ziplist.Value
		field, c = list.Read(c)
		value, c = list.Read(c)
		ttl, c = list.Read(c)
		if !h.Set(field.View(), value.View(), lim) {
			d.Check(listpack.ErrRepeated)
		}
		if deadline, ok := ttl.Int(); !ok {
			d.Corrupt("a field's deadline is no integer")
		} else if deadline != 0 {
			expireField(d, h, field.View(), deadline)
		}
	}
	return h
}

// decodeZipmap reads the small hash of Redis 2.4 and earlier: a count, pairs of
// strings with padding after each value, and an end byte.
func decodeZipmap(d *rdb.Decoder) (list ziplist.List) {
	const long, end = 254, 255
	in := rdb.NewDecoder(view.Bytes(d.Text()))
	size := func() int {
		n := in.Byte()
		if n == long {
			return int(min(binary.LittleEndian.Uint32(in.Fixed(4)), math.MaxInt32))
		}
		return int(n)
	}
	count, pairs := int(in.Byte()), 0
	for ; in.Err() == nil && !in.Accept([]byte{end}); pairs++ {
		list.AppendString(view.String(in.Take(size())))
		n := size()
		padding := int(in.Byte())
		list.AppendString(view.String(in.Take(n)))
		in.Take(padding)
	}
	if in.Err() != nil || in.Buffered() > 0 || count < long && count != pairs {
		d.Corrupt("malformed zipmap")
	}
	return nocopy.Move(&list)
}

// Encode implements [value.Object].
func (h *Hash) Encode(e *rdb.Encoder) error {
	earliest := h.NextDeadline()
	if earliest == 0 && h.table() == nil {
		e.SetType(rdb.TypeHashPacked)
		e.Blob(h.packed.Zip().Bytes())
		return nil
	}
	encodeHeader(e, earliest, h.Len())
	for field, text := range h.All() {
		encodeField(e, earliest, h.deadlines().get(field), field, text)
	}
	return nil
}

// encodeHeader starts n fields, whose earliest deadline is zero if none has one.
func encodeHeader(e *rdb.Encoder, earliest int64, n int) {
	if earliest == 0 {
		e.SetType(rdb.TypeHash)
	} else {
		e.SetType(rdb.TypeHashTTL)
		e.Int64(earliest)
	}
	e.Count(n)
}

func encodeField(e *rdb.Encoder, earliest, deadline int64, field, text string) {
	switch {
	case deadline != 0:
		e.Length(uint64(deadline - earliest + 1))
	case earliest != 0:
		e.Length(0)
	}
	e.Text(field)
	e.Text(text)
}

// Commands calls emit with the commands that rebuild the hash in a missing key.
func (h *Hash) Commands(emit func(command string, args ...string)) {
	emit("HSET", h.Pairs()...)
	for field := range h.All() {
		if at := h.deadlines().get(field); at != 0 {
			emit("HPEXPIREAT", strconv.FormatInt(at, 10), "FIELDS", "1", field)
		}
	}
}

package hash

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/internal/listpack"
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
	h, err := FromPacked(pairs, lim)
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
	h := New(d.Plausible(n), lim)
	var buf []byte // the field must outlast the read of its value
	for d.More(&n) {
		deadline := int64(FieldPersistent)
		if t != rdb.TypeHash && !d.Valkey() {
			if offset := int64(d.Length()); offset != 0 {
				deadline = base + offset
			}
		}
		buf = append(buf[:0], d.Text()...)
		field := view.String(buf)
		if !h.Set(field, d.Text(), lim) {
			d.Check(listpack.ErrRepeated)
		}
		if t != rdb.TypeHash && d.Valkey() {
			deadline = d.Int64()
		}
		if deadline != FieldPersistent {
			expireField(d, h, field, deadline)
		}
	}
	return h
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
	h := New(n/3, lim)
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
	return list
}

// Encode implements [value.Object].
func (h *Hash) Encode(e *rdb.Encoder) error {
	earliest := h.NextDeadline()
	switch {
	case earliest != 0:
		e.SetType(rdb.TypeHashTTL)
		e.Int64(earliest)
	case h.table() == nil:
		e.SetType(rdb.TypeHashPacked)
		e.Blob(h.packed.Bytes())
		return nil
	default:
		e.SetType(rdb.TypeHash)
	}
	e.Count(h.Len())
	for field, text := range h.All() {
		if earliest != 0 {
			var offset int64
			if at := h.deadlines().get(field); at != 0 {
				offset = at - earliest + 1
			}
			e.Length(uint64(offset))
		}
		e.Text(field)
		e.Text(text)
	}
	return nil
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

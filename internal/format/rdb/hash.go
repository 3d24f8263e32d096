package rdb

import (
	"math"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/object"
	"github.com/inred-go/inred/ziplist"
)

// hash reads the forms that are a count and that many fields. Redis puts a
// deadline before the field, and Valkey after the value.
func (d *decoder) hash(kind byte) *object.Hash {
	var base int64
	if kind == typeHashTTL {
		base = d.int64() - 1
	}
	n := d.count()
	h := object.NewHash(d.plausible(n), &d.limits)
	for mark := len(d.kept); d.more(&n); d.kept = d.kept[:mark] {
		deadline := int64(object.FieldPersistent)
		if kind != typeHash && !d.valkey {
			if offset := int64(d.length()); offset != 0 {
				deadline = base + offset
			}
		}
		field := d.keep(d.text())
		if !h.Set(field, d.text(), &d.limits) {
			d.check(object.ErrRepeated)
		}
		if kind != typeHash && d.valkey {
			deadline = d.int64()
		}
		if deadline != object.FieldPersistent {
			d.expireField(h, field, deadline)
		}
	}
	return h
}

// expireField keeps even a field whose deadline has passed.
func (d *decoder) expireField(h *object.Hash, field string, deadline int64) {
	if deadline < object.MinFieldDeadline {
		d.corrupt("a field has the deadline %d", deadline)
	}
	h.SetDeadline(field, deadline, math.MinInt64, 0)
}

// packedHashWithTTLs reads a listpack of field, value and deadline in turn.
func (d *decoder) packedHashWithTTLs(kind byte) *object.Hash {
	if kind == typeHashPackedTTL {
		d.int64() // the earliest deadline
	}
	list := d.listpack()
	n := list.Len()
	if n%3 != 0 {
		d.check(object.ErrRepeated)
	}
	h := object.NewHash(n/3, &d.limits)
	for c := list.First(); c != ziplist.End && d.err == nil; {
		var field, value, ttl ziplist.Value
		field, c = list.Read(c)
		value, c = list.Read(c)
		ttl, c = list.Read(c)
		if !h.Set(field.View(), value.View(), &d.limits) {
			d.check(object.ErrRepeated)
		}
		if deadline, ok := ttl.Int(); !ok {
			d.corrupt("a field's deadline is no integer")
		} else if deadline != 0 {
			d.expireField(h, field.View(), deadline)
		}
	}
	return h
}

// zipmap reads the small hash of Redis 2.4 and earlier: a count, pairs of
// strings with padding after each value, and an end byte.
func (d *decoder) zipmap() (list ziplist.List) {
	const long, end = 254, 255
	in := input{buf: d.bytes(maxString)}
	size := func() int {
		n := in.byte()
		if n == long {
			return in.atMost(uint64(le.Uint32(in.fixed(4))), maxString)
		}
		return int(n)
	}
	count, pairs := int(in.byte()), 0
	for ; in.err == nil && !in.accept([]byte{end}); pairs++ {
		list.AppendString(view.String(in.take(size())))
		n := size()
		padding := int(in.byte())
		list.AppendString(view.String(in.take(n)))
		in.take(padding)
	}
	if in.err != nil || in.buffered() > 0 || count < long && count != pairs {
		d.corrupt("malformed zipmap")
	}
	return list
}

func appendHash(dst []byte, h *object.Hash) []byte {
	earliest := h.NextDeadline()
	if earliest != 0 {
		dst = le.AppendUint64(dst, uint64(earliest))
	}
	dst = appendCount(dst, h.Len())
	for field, value := range h.All() {
		if earliest != 0 {
			var offset int64
			if deadline := h.Deadline(field); deadline != object.FieldPersistent {
				offset = deadline - earliest + 1
			}
			dst = appendLength(dst, uint64(offset))
		}
		dst = appendString(appendString(dst, field), value)
	}
	return dst
}

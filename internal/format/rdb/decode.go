package rdb

import (
	"fmt"
	"math"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/object"
	"github.com/inred-go/inred/intset"
	"github.com/inred-go/inred/ziplist"
)

// A decoder reads values.
type decoder struct {
	input
	limits object.Limits
	valkey bool
	skip   func(error) // is told of foreign content; nil makes that a failure
	kept   []byte      // strings that must outlast the next read
}

// foreign reports content that has been read past.
func (d *decoder) foreign(what string) {
	if d.skip == nil {
		d.fail(unsupported(what))
	} else if d.err == nil {
		d.skip(unsupported(what))
	}
}

// keep copies s to memory that lasts until kept is reset.
func (d *decoder) keep(s string) string {
	d.kept = append(d.kept, s...)
	return view.String(d.kept[len(d.kept)-len(s):])
}

// object reads any value but a string. It returns nil for a foreign one, and
// anything at all after an error.
func (d *decoder) object(kind byte) object.Object {
	if d.valkey && kind > typeHashTTLDraft {
		d.fail(unsupported(fmt.Sprint("Valkey's type ", kind)))
		return nil
	}
	if isWhole(kind) {
		return d.whole(kind, d.blob())
	}
	switch kind {
	case typeList, typeListZiplist, typeListZiplists, typeListNodes:
		return d.list(kind)
	case typeSet:
		return d.set()
	case typeSortedSet, typeSortedSetText:
		return d.sortedSet(kind)
	case typeSortedSetZiplist:
		return d.checked(object.SortedSetFromPacked(d.ziplist(), &d.limits))
	case typeHash, typeHashTTL, typeHashTTLDraft:
		return d.hash(kind)
	case typeHashZipmap:
		return d.checked(object.HashFromPacked(d.zipmap(), &d.limits))
	case typeHashZiplist:
		return d.checked(object.HashFromPacked(d.ziplist(), &d.limits))
	case typeHashPackedTTL, typeHashPackedDraft:
		return d.packedHashWithTTLs(kind)
	case typeStream1, typeStream2, typeStream3, typeStream4, typeStream5:
		return d.stream(kind)
	}
	d.skipValue(kind)
	return nil
}

// isWhole reports whether a type is one string that holds a structure as we keep it.
func isWhole(kind byte) bool {
	return kind == typeIntset || kind == typeSetPacked || kind == typeSortedSetPacked || kind == typeHashPacked
}

func (d *decoder) whole(kind byte, blob []byte) object.Object {
	if kind == typeIntset {
		var ints intset.Set
		d.check(ints.UnmarshalBinary(blob))
		return object.SetFromInts(&ints, &d.limits)
	}
	var list ziplist.List
	switch d.check(list.UnmarshalBinary(blob)); kind {
	case typeSetPacked:
		return d.checked(object.SetFromPacked(list, &d.limits))
	case typeSortedSetPacked:
		return d.checked(object.SortedSetFromPacked(list, &d.limits))
	}
	return d.checked(object.HashFromPacked(list, &d.limits))
}

// checked treats an object's objection to its elements as damage.
func (d *decoder) checked(o object.Object, err error) object.Object {
	d.check(err)
	return o
}

func (d *decoder) listpack() (l ziplist.List) {
	d.check(l.UnmarshalBinary(d.blob()))
	return l
}

func (d *decoder) ziplist() (l ziplist.List) {
	d.check(l.UnmarshalClassic(d.blob()))
	return l
}

func (d *decoder) list(kind byte) *object.List {
	l, n := new(object.List), 1
	if kind != typeListZiplist {
		n = d.count()
	}
	for d.more(&n) {
		var node ziplist.List
		switch kind {
		case typeList:
			l.Push(&d.limits, object.Right, d.text())
		case typeListNodes:
			node = d.listNode()
		default:
			node = d.ziplist()
		}
		l.AppendListpack(&d.limits, &node)
	}
	return l
}

func (d *decoder) listNode() (node ziplist.List) {
	switch container := d.length(); container {
	case nodePacked:
		return d.listpack()
	case nodePlain:
		node.AppendString(d.text())
	default:
		d.corrupt("a list node is of kind %d", container)
	}
	return node
}

func (d *decoder) set() *object.Set {
	n := d.count()
	s := object.NewSet(d.plausible(n), &d.limits)
	if n <= min(d.limits.SetIntegers, d.limits.SetEntries) { // all at once, so that it is sized once
		members := make([]string, 0, d.plausible(n))
		for d.more(&n) {
			members = append(members, d.keep(d.text()))
		}
		if s.AddAll(members, &d.limits) != len(members) {
			d.check(object.ErrRepeated)
		}
	}
	for d.more(&n) {
		if !s.Add(d.text(), &d.limits) {
			d.check(object.ErrRepeated)
		}
	}
	return s
}

func (d *decoder) sortedSet(kind byte) object.Object {
	n := d.count()
	return d.checked(object.LoadSortedSet(d.plausible(n), func(yield func(string, float64) bool) {
		for mark := len(d.kept); d.more(&n) && yield(d.keep(d.text()), d.score(kind)); {
			d.kept = d.kept[:mark]
		}
	}, &d.limits))
}

// score returns NaN, which no sorted set takes, for text that is no number.
func (d *decoder) score(kind byte) float64 {
	if kind == typeSortedSet {
		return math.Float64frombits(uint64(d.int64()))
	}
	const nan, plusInf, minusInf = 253, 254, 255
	switch n := d.byte(); n {
	case nan:
	case plusInf:
		return math.Inf(1)
	case minusInf:
		return math.Inf(-1)
	default:
		if f, ok := number.ParseFloat(view.String(d.take(int(n)))); ok {
			return f
		}
	}
	return math.NaN()
}

// extension reads the value of an auxExtension field.
func (d *decoder) extension(rec *Record) {
	body := input{buf: d.blob()}
	rec.Extension, rec.Deadline = Extension(body.byte()), body.int64()
	rec.Key = body.text()
	rec.Data = view.String(body.buf[body.pos:])
	if body.err != nil {
		d.corrupt("malformed %s field", auxExtension)
	}
}

func (e Extension) known() bool { return e == Bloom || e == GoValue }

package rdb

import (
	"fmt"
	"math"
	"slices"

	"github.com/inred-go/inred/internal/number"
	"github.com/inred-go/inred/internal/object"
	"github.com/inred-go/inred/internal/view"
	"github.com/inred-go/inred/intset"
	"github.com/inred-go/inred/ziplist"
)

// A decoder reads values.
type decoder struct {
	input
	limits *object.Limits
	valkey bool
	// foreign is told of content that has been read past. It may fail the input.
	foreign func(what string)
	kept    []byte // strings that must outlast the next read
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
	switch kind {
	case typeList, typeListZiplist, typeListZiplists, typeListNodes:
		return d.list(kind)
	case typeSet:
		return d.set()
	case typeIntset:
		var ints intset.Set
		d.check(ints.UnmarshalBinary(d.blob()))
		return object.SetFromInts(&ints, d.limits)
	case typeSetPacked:
		return adopt(d, object.SetFromPacked, d.listpack())
	case typeSortedSet, typeSortedSetText:
		return d.sortedSet(kind)
	case typeSortedSetZiplist:
		return adopt(d, object.SortedSetFromPacked, d.ziplist())
	case typeSortedSetPacked:
		return adopt(d, object.SortedSetFromPacked, d.listpack())
	case typeHash, typeHashTTL, typeHashTTLDraft:
		return d.hash(kind)
	case typeHashZipmap:
		return adopt(d, object.HashFromPacked, d.zipmap())
	case typeHashZiplist:
		return adopt(d, object.HashFromPacked, d.ziplist())
	case typeHashPacked:
		return adopt(d, object.HashFromPacked, d.listpack())
	case typeHashPackedTTL, typeHashPackedDraft:
		return d.packedHashWithTTLs(kind)
	case typeStream1, typeStream2, typeStream3, typeStream4, typeStream5:
		return d.stream(kind)
	}
	d.skipValue(kind)
	return nil
}

// adopt turns a packed list into an object, which checks its elements.
func adopt[T any, P interface {
	*T
	object.Object
}](d *decoder, from func(ziplist.List, *object.Limits) (P, error), list ziplist.List) P {
	if list.First() == ziplist.End {
		return new(T)
	}
	o, err := from(list, d.limits)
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
			l.Push(d.limits, object.Right, d.text())
		case typeListNodes:
			node = d.listNode()
		default:
			node = d.ziplist()
		}
		l.AppendListpack(d.limits, &node)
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
	s := object.NewSet(d.plausible(n), d.limits)
	for d.more(&n) {
		if !s.Add(d.text(), d.limits) {
			d.check(object.ErrRepeated)
		}
	}
	return s
}

func (d *decoder) sortedSet(kind byte) *object.SortedSet {
	n := d.count()
	elements := make([]object.Scored, 0, d.plausible(n))
	for d.more(&n) {
		member := d.keep(d.text())
		elements = append(elements, object.Scored{Member: member, Score: d.score(kind)})
	}
	if len(elements) > 1 && !below(elements[0], elements[1]) {
		slices.Reverse(elements) // Redis writes the highest first
	}
	z, err := object.NewSortedSet(elements, d.limits)
	d.check(err)
	return z
}

func below(a, b object.Scored) bool {
	return a.Score < b.Score || a.Score == b.Score && a.Member < b.Member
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
	rec.Extension, rec.Deadline = Extension(body.byte()), max(body.int64(), 0)
	rec.Key = body.text()
	rec.Data = view.String(body.buf[body.pos:])
	if body.err != nil {
		d.corrupt("malformed %s field", auxExtension)
	}
}

func (e Extension) known() bool { return e == Bloom || e == GoValue }

package value

import (
	"cmp"
	"errors"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/format/rdb"
)

var byType, byExtension [256]*Kind

// ByType returns the kind that reads an RDB type, or nil.
func ByType(t rdb.Type) *Kind { return byType[t] }

// ByExtension returns the kind that reads an extension. If that kind's package
// is not linked, it returns one that keeps the bytes as they are.
func ByExtension(x rdb.Extension) *Kind { return cmp.Or(byExtension[x], opaqueKind) }

// Decoder returns the function with which package rdb reads a value of any kind.
// What it returns is an [Object], or nil for an empty collection.
func Decoder(limits *Limits) rdb.DecodeFunc {
	return func(d *rdb.Decoder, t rdb.Type) rdb.Object {
		k := ByType(t)
		if t == rdb.TypeExtension {
			k = ByExtension(d.Extension())
		}
		if k == nil {
			d.Corrupt("unknown type %d", t)
			return nil
		}
		o := k.Decode(d, t, limits)
		if d.Err() != nil || IsEmpty(o) {
			return nil
		}
		return o
	}
}

// IsEmpty reports whether o is a collection that has no elements, and so no key.
func IsEmpty(o Object) bool {
	c, ok := o.(Collection)
	return ok && c.Empty()
}

// An opaque value is an extension that no linked package can read.
type opaque struct {
	extension rdb.Extension
	data      string
}

var opaqueKind *Kind

// Registering here, and not with the variables, leaves the first ID to String.
func init() {
	opaqueKind = Register(Kind{Name: "opaque", Immutable: true, Decode: func(d *rdb.Decoder, _ rdb.Type, _ *Limits) Object {
		return &opaque{d.Extension(), string(d.Rest())}
	}})
}

func (*opaque) Kind() *Kind      { return opaqueKind }
func (*opaque) Encoding() string { return "raw" }
func (o *opaque) Size() int      { return alloc.Of[opaque]() + alloc.Bytes(len(o.data)) }
func (o *opaque) Clone() Object  { return o }

func (o *opaque) Encode(e *rdb.Encoder) error {
	e.Extension(o.extension, o.data)
	return nil
}

// ErrNoCodec is what Encode returns for a value that has no byte form.
var ErrNoCodec = errors.New("inred: a Go value without a codec cannot be saved")

// ClassOf returns the letter of an event that one kind raises. Those of plain
// strings are the rest.
func ClassOf(event string) byte { return cmp.Or(eventClasses[event], String.Class) }

var eventClasses = map[string]byte{}

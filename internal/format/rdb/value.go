package rdb

import (
	"fmt"

	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/ziplist"
)

// A DecodeFunc reads a value of any type but a string or a foreign one. It
// returns nil for an empty collection, and reports damage to d.
type DecodeFunc func(d *Decoder, t Type) Object

// object reads any value but a string. It returns nil for an empty or a foreign one.
func (d *Decoder) object(t Type, decode DecodeFunc) Object {
	switch {
	case d.valkey && t > TypeHashTTLDraft:
		d.fail(unsupported(fmt.Sprint("Valkey's type ", t)))
	case t.isForeign():
		d.skipValue(t)
	default:
		return decode(d, t)
	}
	return nil
}

// isForeign reports whether a type has no place here.
func (t Type) isForeign() bool { return t == TypeModule || t == TypeModuleUnframed || t >= TypeArray }

// isWhole reports whether a type is one string that holds a structure as we keep it.
func (t Type) isWhole() bool {
	return t == TypeIntset || t == TypeSetPacked || t == TypeSortedSetPacked || t == TypeHashPacked
}

// readExtension reads the value of an auxExtension field as far as its key,
// and leaves the extension's own bytes in body.
func (d *Decoder) readExtension(rec *Record, body *Decoder) {
	*body = Decoder{buf: d.Blob()}
	body.extension, rec.Deadline = Extension(body.Byte()), body.Int64()
	if rec.Key = body.Text(); body.err != nil {
		d.Corrupt("malformed %s field", auxExtension)
	}
}

// extensionValue decodes what readExtension has left in body.
func (d *Decoder) extensionValue(body *Decoder, decode DecodeFunc) Object {
	if d.err != nil {
		return nil
	}
	o := decode(body, TypeExtension)
	if body.err != nil {
		d.fail(body.err)
	}
	return o
}

// Extension returns which extension a value of [TypeExtension] is.
func (d *Decoder) Extension() Extension { return d.extension }

// Rest returns all that is left of an extension's bytes.
func (d *Decoder) Rest() []byte { return d.Take(d.Buffered()) }

// Valkey reports whether Valkey wrote the input, in a version of its own.
func (d *Decoder) Valkey() bool { return d.valkey }

// AcceptAux consumes the name of an auxiliary field, if that comes next. Its
// value is then a Blob.
func (d *Decoder) AcceptAux(name string) bool {
	var buf [32]byte
	return d.Accept(appendString(append(buf[:0], opAux), name))
}

// Foreign reports content that has been read past.
func (d *Decoder) Foreign(what string) {
	if d.skip == nil {
		d.fail(unsupported(what))
	} else if d.err == nil {
		d.skip(unsupported(what))
	}
}

// Keep copies s to memory that lasts until the next key.
func (d *Decoder) Keep(s string) string { return d.kept.Copy(s) }

// Listpack reads a string that holds a listpack, and returns a copy.
func (d *Decoder) Listpack() (l ziplist.List) {
	d.Check(l.UnmarshalBinary(d.Blob()))
	return nocopy.Move(&l)
}

// Ziplist is Listpack for the older layout.
func (d *Decoder) Ziplist() (l ziplist.List) {
	d.Check(l.UnmarshalClassic(d.Blob()))
	return nocopy.Move(&l)
}

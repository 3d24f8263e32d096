// Package codec writes the keys, values and members of generic structures as
// bytes. A type has one of these kinds, the first that fits:
//
//	1  a struct without fields          nothing
//	2  bool                             0 or 1
//	3  signed integer                   varint
//	4  unsigned integer                 uvarint
//	5  float                            a float64 in 8 bytes, little-endian
//	6  string                           length as a uvarint, bytes
//	7  with both MarshalBinary and UnmarshalBinary: that form, as a string
//	8  array of bytes                   as a string
//	9  slice of bytes                   0 if nil; or 1, then as a string
//	11 pointer to a type of kind 7      0 if nil; or 1, then as that
//	10 any other                        its JSON, as a string
//
// A structure stores the kind, so that bytes are never read as another's.
package codec

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"

	"github.com/inred-go/inred/internal/base/jsonform"
	"github.com/inred-go/inred/internal/base/sealed"
	"github.com/inred-go/inred/internal/base/view"
)

const (
	empty byte = iota + 1
	boolean
	signed
	unsigned
	float
	text
	marshaled
	byteArray
	byteSlice
	other
	marshaledPointer
)

type marshaler interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// A Codec writes and reads one variable, which its caller fills or empties for
// each element. So none of its code is compiled again for each type.
type Codec struct {
	v    reflect.Value
	kind byte
}

// For returns a Codec of the variable that p points to.
func For(p any) Codec {
	v := reflect.ValueOf(p).Elem()
	return Codec{v, kindOf(v)}
}

func kindOf(v reflect.Value) byte {
	switch t := v.Type(); {
	case t.Kind() == reflect.Struct && t.NumField() == 0:
		return empty
	case t.Kind() == reflect.Bool:
		return boolean
	case v.CanInt():
		return signed
	case v.CanUint():
		return unsigned
	case v.CanFloat():
		return float
	case t.Kind() == reflect.String:
		return text
	case reflect.PointerTo(t).Implements(reflect.TypeFor[marshaler]()):
		return marshaled
	case t.Kind() == reflect.Array && t.Elem().Kind() == reflect.Uint8:
		return byteArray
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return byteSlice
	case t.Kind() == reflect.Pointer && t.Implements(reflect.TypeFor[marshaler]()):
		return marshaledPointer
	}
	return other
}

// AppendKind appends the byte that names the variable's kind.
func (c Codec) AppendKind(b []byte) []byte { return append(b, c.kind) }

// ReadKind fails r unless its next byte names the variable's kind.
func (c *Codec) ReadKind(r *sealed.Reader) {
	kind := r.Uint(1)
	if c.kind == marshaledPointer && kind == uint64(other) { // as such pointers were first written
		c.kind = other
	}
	if kind != uint64(c.kind) {
		r.Fail(fmt.Sprint("written for a type other than ", c.v.Type()))
	}
}

// Append appends the variable's value.
func (c Codec) Append(b []byte) ([]byte, error) {
	var data []byte
	var err error
	switch c.kind {
	case empty:
		return b, nil
	case boolean:
		return appendBool(b, c.v.Bool()), nil
	case signed:
		return binary.AppendVarint(b, c.v.Int()), nil
	case unsigned:
		return binary.AppendUvarint(b, c.v.Uint()), nil
	case float:
		return binary.LittleEndian.AppendUint64(b, math.Float64bits(c.v.Float())), nil
	case text:
		data = view.Bytes(c.v.String())
	case marshaled:
		data, err = c.v.Addr().Interface().(marshaler).MarshalBinary()
	case byteArray:
		data = c.v.Bytes()
	case byteSlice:
		if c.v.IsNil() {
			return appendBool(b, false), nil
		}
		b, data = appendBool(b, true), c.v.Bytes()
	case marshaledPointer:
		if c.v.IsNil() {
			return appendBool(b, false), nil
		}
		b = appendBool(b, true)
		data, err = c.v.Interface().(marshaler).MarshalBinary()
	default:
		data, err = jsonform.Marshal(c.v.Addr().Interface())
	}
	return sealed.AppendBlob(b, data), err
}

// CheckKey returns an error if the variable has no form but JSON, and that reads
// back as another value. A lookup could then not find it.
func (c Codec) CheckKey() error {
	if c.kind != other || !c.v.Equal(c.v) { //nolint:gocritic // no lookup finds a NaN anyway
		return nil
	}
	data, err := jsonform.Marshal(c.v.Addr().Interface())
	if err != nil {
		return err
	}
	back := reflect.New(c.v.Type())
	if jsonform.Unmarshal(data, back.Interface()) != nil || !back.Elem().Comparable() || !back.Elem().Equal(c.v) {
		return fmt.Errorf("key %#v would not be read back as it is", c.v)
	}
	return nil
}

func appendBool(b []byte, v bool) []byte {
	if v {
		return append(b, 1)
	}
	return append(b, 0)
}

func readBool(r *sealed.Reader) bool {
	n := r.Uint(1)
	if n > 1 {
		r.Fail("a boolean is neither 0 nor 1")
	}
	return n == 1
}

// Read sets the variable to the next element of r, in memory of its own.
func (c Codec) Read(r *sealed.Reader) {
	var err error
	fits := true
	switch c.v.SetZero(); c.kind {
	case empty:
	case boolean:
		c.v.SetBool(readBool(r))
	case signed:
		n := r.Varint()
		c.v.SetInt(n)
		fits = c.v.Int() == n
	case unsigned:
		n := r.Uvarint()
		c.v.SetUint(n)
		fits = c.v.Uint() == n
	case float:
		f := r.Float()
		c.v.SetFloat(f)
		fits = c.v.Float() == f || math.IsNaN(f)
	case text:
		c.v.SetString(string(r.Blob()))
	case marshaled:
		err = c.v.Addr().Interface().(marshaler).UnmarshalBinary(r.Blob())
	case byteArray:
		data := r.Blob()
		copy(c.v.Bytes(), data)
		fits = len(data) == c.v.Len()
	case byteSlice:
		if readBool(r) {
			c.v.SetBytes(bytes.Clone(r.Blob()))
		}
	case marshaledPointer:
		if readBool(r) {
			c.v.Set(reflect.New(c.v.Type().Elem()))
			err = c.v.Interface().(marshaler).UnmarshalBinary(r.Blob())
		}
	default:
		err = jsonform.Unmarshal(r.Blob(), c.v.Addr().Interface())
	}
	if err != nil {
		r.Fail(err.Error())
	} else if !fits {
		r.Fail(fmt.Sprint("an element does not fit in ", c.v.Type()))
	}
}

// Package jsonform gives the structures JSON that loses nothing. It is that of
// encoding/json, with a spelling for the two things that JSON cannot hold:
//
//	a string that is not UTF-8     {"base64":"/wA="}
//	a float that is not finite     "Infinity", "-Infinity" or "NaN"
//
// # Structures held by value
//
// encoding/json skips a method with a pointer receiver if the value has no
// address, and writes {}. But vet forbids a value receiver on a type that must not
// be copied. So each structure embeds its fields as an unexported struct, beside
// the nocopy.Marker, and MarshalJSON has that struct as its receiver.
package jsonform

import (
	"bytes"
	"encoding"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"sync"
	"unicode/utf8"
)

// options keeps encoding/json's spelling of each type, but makes an error of
// what it would lose in silence, such as a struct with no exported field.
var options = sync.OnceValue(func() json.Options {
	return json.JoinOptions(jsonv1.DefaultOptionsV1(),
		jsontext.AllowInvalidUTF8(false), jsontext.AllowDuplicateNames(false),
		jsonv1.CallMethodsWithLegacySemantics(false), jsonv1.ReportErrorsWithLegacySemantics(false),
		json.WithMarshalers(json.MarshalToFunc(writeSpecial)), json.WithUnmarshalers(json.UnmarshalFromFunc(readSpecial)))
})

// Marshal returns the JSON of v.
func Marshal(v any) ([]byte, error) { return json.Marshal(v, options()) }

// Unmarshal reads JSON into the value that p points to.
func Unmarshal(data []byte, p any) error { return json.Unmarshal(data, p, options()) }

// Decode is the body of an UnmarshalJSON. It reads data as a T, whose structs
// take no unknown names, and passes that to fill. Any error wraps corrupt.
//
// By convention null changes nothing. {} is the zero T, since encoding/json writes
// that for a structure without a JSON form, and files that hold one must open.
func Decode[T any](data []byte, corrupt error, fill func(T) error) error {
	var form T
	var err error
	switch string(bytes.TrimSpace(data)) {
	case "null":
		return nil
	case "{}":
	default:
		err = json.Unmarshal(data, &form, options(), json.RejectUnknownMembers(true))
	}
	if err == nil {
		err = fill(form)
	}
	if err != nil && !errors.Is(err, corrupt) {
		return fmt.Errorf("%w: %w", corrupt, err)
	}
	return err
}

// DecodeBytes is Decode for a byte form in base64. For {} it calls empty.
func DecodeBytes(data []byte, corrupt error, structure encoding.BinaryUnmarshaler, empty func()) error {
	return Decode(data, corrupt, func(form []byte) error {
		if form == nil {
			empty()
			return nil
		}
		return structure.UnmarshalBinary(form)
	})
}

type binaryText struct {
	Bytes []byte `json:"base64"`
}

// ownsForm reports whether p points to a type that spells itself.
func ownsForm(p any) bool {
	switch p.(type) {
	case json.Marshaler, json.MarshalerTo, encoding.TextMarshaler, encoding.TextAppender,
		json.Unmarshaler, json.UnmarshalerFrom, encoding.TextUnmarshaler:
		return true
	}
	return false
}

// writeSpecial sees every value, at any depth, and declines all that JSON can hold.
func writeSpecial(out *jsontext.Encoder, p any) error {
	v := reflect.ValueOf(p).Elem()
	switch {
	case v.Kind() == reflect.String && !utf8.ValidString(v.String()) && !ownsForm(p):
		return json.MarshalEncode(out, binaryText{[]byte(v.String())})
	case v.CanFloat() && !(math.Abs(v.Float()) <= math.MaxFloat64) && !ownsForm(p):
		return out.WriteToken(jsontext.Float(v.Float())) // which quotes these
	}
	return errors.ErrUnsupported
}

func readSpecial(in *jsontext.Decoder, p any) error {
	v := reflect.ValueOf(p).Elem()
	switch {
	case v.Kind() == reflect.String && in.PeekKind() == '{' && !ownsForm(p):
		var text binaryText
		err := json.UnmarshalDecode(in, &text, json.RejectUnknownMembers(true))
		v.SetString(string(text.Bytes))
		return err
	case v.CanFloat() && in.PeekKind() == '"' && !ownsForm(p):
		token, err := in.ReadToken()
		if err != nil {
			return err
		}
		f, err := strconv.ParseFloat(token.String(), v.Type().Bits())
		v.SetFloat(f)
		return err
	}
	return errors.ErrUnsupported
}

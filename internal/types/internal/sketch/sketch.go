// Package sketch has what the kinds of sketch share: each is created by a command
// of its own, and is saved as its structure's byte form in an RDB extension.
package sketch

import (
	"encoding"
	"errors"
	"fmt"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types"
)

// ErrNoItems is the error for a write of nothing.
var ErrNoItems = types.Invalid("want one or more items")

// An Object is a value that can be read from its byte form.
type Object interface {
	value.Object
	encoding.BinaryUnmarshaler
}

// Decode fills o from an extension's bytes, for [value.Kind.Decode].
func Decode(d *rdb.Decoder, o Object) value.Object {
	d.Check(o.UnmarshalBinary(d.Rest()))
	return o
}

// Encode writes a byte form as an extension, for [value.Object.Encode].
func Encode(e *rdb.Encoder, x rdb.Extension, m encoding.BinaryMarshaler) error {
	data, err := m.MarshalBinary()
	e.Extension(x, view.String(data))
	return err
}

// BadOptions gives a structure's complaint its public name. tooLarge is that
// structure's error for a size past its limits.
func BadOptions(err, tooLarge error) error {
	if errors.Is(err, tooLarge) {
		return fmt.Errorf("%w: %w", keyspace.ErrTooLarge, err)
	}
	return fmt.Errorf("%w: %w", types.ErrInvalid, err)
}

// Create runs create once it is known that the key is missing, and that size
// bytes fit. That gives the key its value, and reports and logs the change.
func Create(s *keyspace.Scope, key string, size int, create func(*keyspace.Key) error) error {
	return CreateAs(s, key, nil, size, create)
}

// CreateAs is Create to which a key of any other kind is of the wrong type.
func CreateAs(s *keyspace.Scope, key string, kind *value.Kind, size int, create func(*keyspace.Key) error) error {
	return types.Only(s.Update(key, func(k *keyspace.Key) (none types.None, _ error) {
		if e := k.Entry(); e != nil && kind != nil && e.Kind() != kind {
			return none, keyspace.ErrWrongType
		} else if e != nil {
			return none, types.ErrExists
		}
		if err := k.Admit(size); err != nil {
			return none, err
		}
		return none, create(k)
	}))
}

// Ask puts one question to a key's sketch for each item, and fills in the answers.
func Ask[P value.Object, R any](s *keyspace.Scope, answers []R, key string, items []string, question func(P, string) R) ([]R, error) {
	return Filled(answers, types.Only(s.ViewObject(key, keyspace.ErrNotFound, func(o P) (none types.None, _ error) {
		for i, item := range items {
			answers[i] = question(o, item)
		}
		return none, nil
	})))
}

// Filled returns the answers that a command filled in, unless it failed. Returned
// through the engine instead, they could not stay on the caller's stack.
func Filled[R any](answers []R, err error) ([]R, error) {
	if err != nil {
		return nil, err
	}
	return answers, nil
}

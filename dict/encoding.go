package dict

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/inred-go/inred/internal/base/codec"
	"github.com/inred-go/inred/internal/base/jsonform"
	"github.com/inred-go/inred/internal/base/sealed"
)

// ErrCorrupt reports bytes or JSON that are not a Dict of the type asked for.
var ErrCorrupt = errors.New("dict: corrupt data")

// The body is a byte each for the kinds of key and value, the number of keys as a
// uvarint, and then each key and its value.
var format = sealed.Format{Magic: "IDT", Version: 1, Corrupt: ErrCorrupt}

// AppendBinary appends d's byte form to b, with the entries in no set order. Any
// platform and any later version of this package can read it.
//
// Booleans, integers, floats, strings and bytes are written as they are, and other
// types by their own MarshalBinary and UnmarshalBinary. A type with none is written
// as in [Dict.MarshalJSON], which leaves out unexported fields and may fail. A key that
// would not be read back equal is an error in both forms.
func (d *Dict[K, V]) AppendBinary(b []byte) ([]byte, error) {
	var e entry[K, V]
	keys, values := codec.For(&e.key), codec.For(&e.value)
	out := binary.AppendUvarint(values.AppendKind(keys.AppendKind(format.Begin(b))), uint64(d.len))
	for e.key, e.value = range d.All() {
		err := keys.CheckKey()
		if err == nil {
			out, err = keys.Append(out)
		}
		if err == nil {
			out, err = values.Append(out)
		}
		if err != nil {
			return b, err
		}
	}
	return sealed.End(out, len(b)), nil
}

// MarshalBinary returns d's byte form.
func (d *Dict[K, V]) MarshalBinary() ([]byte, error) { return d.AppendBinary(nil) }

// UnmarshalBinary replaces d's entries with those in data. After [ErrCorrupt], d
// is unchanged.
func (d *Dict[K, V]) UnmarshalBinary(data []byte) error {
	var e entry[K, V]
	keys, values := codec.For(&e.key), codec.For(&e.value)
	r, fresh := format.Open(data), d.successor()
	keys.ReadKind(&r)
	values.ReadKind(&r)
	for n := r.Uvarint(); n > 0 && !r.Failed(); n-- {
		keys.Read(&r)
		values.Read(&r)
		if err := fresh.adopt(e.key, e.value); err != nil {
			r.Fail(err.Error())
		}
	}
	return r.Close(func() error { return d.become(fresh) })
}

// successor returns an empty Dict in which d's cursors stay good.
func (d *Dict[K, V]) successor() *Dict[K, V] {
	return &Dict[K, V]{hasher: d.hasher, version: d.version + 1}
}

func (d *Dict[K, V]) become(successor *Dict[K, V]) error {
	d.state = successor.state
	return nil
}

// adopt adds an entry that came from outside.
func (d *Dict[K, V]) adopt(key K, value V) error {
	// An interface in a key may have been given a slice or a map.
	if d.hasher.init(); d.hasher.kind == otherKeys && !reflect.ValueOf([1]K{key}).Index(0).Comparable() {
		return fmt.Errorf("key %v cannot be compared", key)
	}
	if !d.Set(key, value) {
		return fmt.Errorf("key %v occurs twice", key)
	}
	return nil
}

type pair[K, V any] struct {
	Key   K `json:"key"`
	Value V `json:"value"`
}

// MarshalJSON returns an object, as for a map, if the keys are integers or UTF-8
// strings. Otherwise it returns an array of {"key":...,"value":...}. Equal
// contents give equal text.
//
// At any depth, a string that is not UTF-8 is {"base64":"..."}, and a float that is
// not finite is "Infinity", "-Infinity" or "NaN".
func (s state[K, V]) MarshalJSON() ([]byte, error) {
	d := Dict[K, V]{state: s}
	if d.len == 0 || d.hasher.kind != otherKeys {
		if object, err := jsonform.Marshal(maps.Collect(d.All())); err == nil {
			return object, nil
		}
	}
	pairs := make([][]byte, 0, d.len)
	var p pair[K, V]
	keys := codec.For(&p.Key)
	for p.Key, p.Value = range d.All() {
		text, err := jsonform.Marshal(&p)
		if err = cmp.Or(err, keys.CheckKey()); err != nil {
			return nil, err
		}
		pairs = append(pairs, text)
	}
	slices.SortFunc(pairs, bytes.Compare)
	return slices.Concat([]byte("["), bytes.Join(pairs, []byte(",")), []byte("]")), nil
}

// UnmarshalJSON replaces d's entries with those of either form that MarshalJSON
// writes. After [ErrCorrupt], d is unchanged.
func (d *Dict[K, V]) UnmarshalJSON(data []byte) error {
	// Keys and values are read apart, so that their structs may have lost a field.
	fresh := d.successor()
	if jsontext.Value(data).Kind() != '[' {
		return jsonform.Decode(data, ErrCorrupt, func(jsontext.Value) error {
			var object map[K]V
			if err := jsonform.Unmarshal(data, &object); err != nil {
				return err
			}
			for key, value := range object {
				fresh.Set(key, value)
			}
			return d.become(fresh)
		})
	}
	return jsonform.Decode(data, ErrCorrupt, func(pairs []pair[jsontext.Value, jsontext.Value]) error {
		for _, p := range pairs {
			var e entry[K, V]
			if err := cmp.Or(jsonform.Unmarshal(p.Key, &e.key), jsonform.Unmarshal(p.Value, &e.value)); err != nil {
				return err
			}
			if err := fresh.adopt(e.key, e.value); err != nil {
				return err
			}
		}
		return d.become(fresh)
	})
}

// noJSON keeps encoding/json from writing a Table as {}.
type noJSON struct{}

// MarshalJSON returns an error: a Table only points to its caller's elements, and
// cannot be rebuilt without the caller's hash. Marshal the elements of [Table.All].
func (noJSON) MarshalJSON() ([]byte, error) {
	return nil, errors.New("dict: a Table has no JSON form; marshal its elements")
}

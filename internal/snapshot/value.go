// Package snapshot moves keys between a keyspace and Redis's RDB format.
package snapshot

import (
	"fmt"
	"strings"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/object"
)

// ValueOf returns an entry's value for encoding. It shares the entry's memory.
func ValueOf(e *keyspace.Entry) (v rdb.Value, err error) {
	switch o := e.Object().(type) {
	case nil:
		v.Data, _ = e.Text()
	case *object.Raw:
		v.Data = o.View()
	case *object.Bloom:
		data, err := o.MarshalBinary()
		return rdb.Value{Extension: rdb.Bloom, Data: view.String(data)}, err
	case object.Value:
		v.Extension = rdb.GoValue
		v.Data, err = o.Encode()
	default:
		v.Object = o
	}
	return v, err
}

// NewEntry makes an entry of a decoded value, which keeps none of v's strings.
func NewEntry(scope *keyspace.Scope, name string, v rdb.Value, willExpire bool) (*keyspace.Entry, error) {
	if len(name) > keyspace.MaxString || (v.Extension == 0 && len(v.Data) > keyspace.MaxString) {
		return nil, keyspace.ErrTooLarge
	}
	switch {
	case v.Object != nil:
	case v.Extension == rdb.GoValue:
		v.Object = &object.Encoded{Data: strings.Clone(v.Data)}
	case v.Extension == rdb.Bloom:
		filter := new(object.Bloom)
		if err := filter.UnmarshalBinary(view.Bytes(v.Data)); err != nil {
			return nil, fmt.Errorf("%w: %w", rdb.ErrCorrupt, err)
		}
		v.Object = filter
	default:
		return scope.NewString(name, v.Data, willExpire), nil
	}
	return scope.NewObject(name, v.Object), nil
}

// Log logs the whole of a key, which must not hold a Go value that is yet to be encoded.
func Log(k *keyspace.Key) {
	if k.Logged() {
		v, _ := ValueOf(k.Entry()) // only a codec can fail
		LogValue(k, v)
	}
}

// LogValue logs that the key now holds v.
func LogValue(k *keyspace.Key, v rdb.Value) {
	if v.HasFieldTTLs() {
		logTimedHash(k, v.Object.(*object.Hash))
		return
	}
	k.Log("RESTORE").Int(k.Deadline()).Text(view.String(rdb.AppendDump(nil, v)), "REPLACE", "ABSTTL")
}

// logTimedHash uses commands, because Valkey cannot restore Redis's payload for
// a hash with field TTLs, and would go on loading without the key.
func logTimedHash(k *keyspace.Key, h *object.Hash) {
	k.Log("DEL")
	set := k.Log("HSET")
	for field, value := range h.All() {
		set.Text(field, value)
	}
	for field := range h.All() {
		if deadline := h.Deadline(field); deadline != object.FieldPersistent {
			k.Log("HPEXPIREAT").Int(deadline).Text("FIELDS", "1", field)
		}
	}
	if deadline := k.Deadline(); deadline != 0 {
		k.Log("PEXPIREAT").Int(deadline)
	}
}

// Package snapshot moves keys between a keyspace and Redis's RDB format.
package snapshot

import (
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

// ValueOf returns an entry's value for encoding. It shares the entry's memory.
func ValueOf(e *keyspace.Entry) rdb.Value {
	if o := e.Object(); o != nil {
		return rdb.Value{Object: o}
	}
	text, _ := e.Text()
	return rdb.Value{Data: text}
}

// Dump returns the payload that DUMP gives for v. Only an immutable value can fail.
func Dump(v rdb.Value) ([]byte, error) {
	size := len(v.Data)
	if o, ok := v.Object.(value.Object); ok && !o.Kind().Immutable {
		size = o.Size() // seldom less than the payload
	}
	e := rdb.NewEncoder(size)
	if err := v.Encode(e); err != nil {
		return nil, err
	}
	return e.Dump(), nil
}

// NewEntry makes an entry of a decoded value, which keeps none of v's strings.
func NewEntry(scope *keyspace.Scope, name string, v rdb.Value, willExpire bool) (*keyspace.Entry, error) {
	switch {
	case max(len(name), len(v.Data)) > keyspace.MaxString:
		return nil, keyspace.ErrTooLarge
	case v.Object == nil:
		return scope.NewString(name, v.Data, willExpire), nil
	}
	return scope.NewObject(name, v.Object.(value.Object), willExpire), nil
}

// Log logs the whole of a key, which must not hold a Go value that is yet to be encoded.
func Log(k *keyspace.Key) {
	if k.Logged() {
		LogValue(k, ValueOf(k.Entry()))
	}
}

// A rebuildable value can be logged as commands. That is done while its parts
// have deadlines, because Valkey cannot restore Redis's payload for those, and
// would go on loading without the key.
type rebuildable interface {
	value.Expiring
	Commands(emit func(command string, args ...string))
}

// LogValue logs that the key now holds v.
func LogValue(k *keyspace.Key, v rdb.Value) {
	if o, ok := v.Object.(rebuildable); ok && o.NextDeadline() != 0 {
		k.Log("DEL")
		o.Commands(func(command string, args ...string) { k.Log(command).Text(args...) })
		if at := k.Deadline(); at != 0 {
			k.Log("PEXPIREAT").Int(at)
		}
		return
	}
	payload, _ := Dump(v) // only a codec can fail
	LogDump(k, payload)
}

// LogDump logs that the key now holds what a payload from Dump does.
func LogDump(k *keyspace.Key, payload []byte) {
	k.Log("RESTORE").Int(k.Deadline()).Text(view.String(payload), "REPLACE", "ABSTTL")
}

// DumpRecord is Dump for a key of a snapshot.
func DumpRecord(r *keyspace.Record) ([]byte, error) {
	if !r.Versioned() {
		return Dump(ValueOf(r.Entry))
	}
	e := rdb.NewEncoder(0)
	for more := true; more; {
		more = r.Encode(e)
	}
	return e.Dump(), nil
}

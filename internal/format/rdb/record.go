package rdb

import (
	"errors"
	"time"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/object"
)

// Errors from decoding. Each comes wrapped in the details.
var (
	// ErrCorrupt means damaged input. If it ends too soon, the error is also
	// [io.ErrUnexpectedEOF].
	ErrCorrupt = errors.New("corrupt RDB data")
	// ErrUnsupported means sound input that holds something with no place here.
	ErrUnsupported = errors.New("unsupported RDB content")
	// ErrPayload means that the trailer of a DUMP payload does not fit it.
	ErrPayload = errors.New("DUMP payload version or checksum are wrong")
)

// Extension is a kind of value that Redis has no type for.
type Extension uint8

// The extensions. Their numbers are part of the format.
const (
	Bloom   Extension = 1
	GoValue Extension = 2
)

// Value is what a key holds: an Object, the bytes of an Extension, or else a
// string.
type Value struct {
	// Object is a *Hash, *List, *Set, *SortedSet or *Stream. Encoding any
	// other panics.
	Object    object.Object
	Extension Extension
	// Data is the string, or the extension's bytes.
	Data string
}

// HasFieldTTLs reports whether v needs [Header.FieldTTLs].
func (v Value) HasFieldTTLs() bool {
	h, ok := v.Object.(*object.Hash)
	return ok && h.NextDeadline() != 0
}

// Record is one key.
type Record struct {
	Key string
	Value
	// Deadline is in Unix milliseconds, and zero if there is none. It may have
	// passed, as may the deadlines of a hash's fields.
	Deadline int64
	// Idle, in whole seconds, and Freq are the state of LRU and LFU eviction.
	// Extensions keep neither.
	Idle             time.Duration
	Freq             uint8
	HasIdle, HasFreq bool

	raw byte  // the type of the collection whose bytes are in Data, or zero
	end int64 // of those bytes in the file
}

// IsRaw reports whether [Options.Raw] has left a collection's bytes in Data.
func (rec *Record) IsRaw() bool { return rec.raw != 0 }

// Decode checks the bytes of a raw record, and puts the Object in their place.
// It reports false for an empty collection, which Redis leaves out.
func (rec *Record) Decode(limits *object.Limits) (bool, error) {
	d := decoder{limits: *limits}
	o := d.whole(rec.raw, view.Bytes(rec.Data))
	if d.err != nil {
		return false, locateKey(d.err, rec.Key, rec.end)
	}
	rec.Value, rec.raw = Value{Object: o}, 0
	return !object.Vanishes(o), nil
}

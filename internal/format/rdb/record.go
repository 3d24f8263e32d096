package rdb

import (
	"errors"
	"time"

	"github.com/inred-go/inred/internal/base/view"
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
	Bloom    Extension = 1
	GoValue  Extension = 2
	TopK     Extension = 3
	CountMin Extension = 4
	TDigest  Extension = 5
	Cuckoo   Extension = 6
	Sparse   Extension = 7
)

// An Object is any value but a plain string.
type Object interface {
	// Encode sets the value's type and writes its bytes.
	Encode(e *Encoder) error
}

// Value is what a key holds: an Object, or else the string Data.
type Value struct {
	Object Object
	Data   string
}

// Encode implements [Object].
func (v Value) Encode(e *Encoder) error {
	if v.Object != nil {
		return v.Object.Encode(e)
	}
	e.Text(v.Data)
	return nil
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

	raw Type  // the type of the collection whose bytes are in Data, or zero
	end int64 // of those bytes in the file
}

// IsRaw reports whether [Options.Raw] has left a collection's bytes in Data.
func (rec *Record) IsRaw() bool { return rec.raw != 0 }

// Decode checks the bytes of a raw record, and puts the Object in their place.
// It reports false for an empty collection, which Redis leaves out. It
// overwrites d, which the caller brings so that many records need only one.
func (rec *Record) Decode(d *Decoder, decode DecodeFunc) (bool, error) {
	*d = Decoder{buf: view.Bytes(rec.Data), whole: true}
	o := decode(d, rec.raw)
	if d.err != nil {
		return false, locateKey(d.err, rec.Key, rec.end)
	}
	rec.Value, rec.raw = Value{Object: o}, 0
	return o != nil, nil
}

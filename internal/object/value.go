package object

import (
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/view"
)

// ErrNoCodec means that a Go value has no byte form.
var ErrNoCodec = errors.New("inred: a Go value without a codec cannot be saved")

// A Value is a Go value, of TypeValue. It never changes, so it is read without a
// lock and is its own Clone.
type Value interface {
	Object
	// Encode returns the byte form, or ErrNoCodec. It runs the caller's code, so
	// no lock may be held.
	Encode() (string, error)
}

// ValueParts make up a Value's byte form: two uvarints, then the data.
type ValueParts struct {
	TTL   int64  // milliseconds that the value was given to live; zero for ever
	Stale int64  // milliseconds that its key's deadline lies past its expiry
	Data  string // from the codec
}

// Join returns the byte form.
func (p ValueParts) Join() string {
	var buf [2 * binary.MaxVarintLen64]byte
	return string(binary.AppendUvarint(binary.AppendUvarint(buf[:0], uint64(p.TTL)), uint64(p.Stale))) + p.Data
}

// SplitValue undoes Join, and reports whether the form is sound.
func SplitValue(form string) (p ValueParts, ok bool) {
	for _, field := range [...]*int64{&p.TTL, &p.Stale} {
		ms, n := binary.Uvarint(view.Bytes(form))
		if n <= 0 || ms > math.MaxInt64/uint64(time.Millisecond) {
			return ValueParts{}, false
		}
		*field, form = int64(ms), form[n:]
	}
	p.Data = form
	return p, true
}

// Encoded is a Value that was loaded, and that no codec has read yet.
type Encoded struct{ Data string }

// Type returns TypeValue.
func (*Encoded) Type() Type { return TypeValue }

// Encoding returns "encoded".
func (*Encoded) Encoding() string { return "encoded" }

// Size returns the heap that e holds.
func (e *Encoded) Size() int { return alloc.Of[Encoded]() + alloc.Bytes(len(e.Data)) }

// Clone returns e.
func (e *Encoded) Clone() Object { return e }

// Encode returns the bytes.
func (e *Encoded) Encode() (string, error) { return e.Data, nil }

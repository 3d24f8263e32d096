package object

import (
	"errors"

	"github.com/inred-go/inred/internal/alloc"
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

// Package govalue is the kind of the Go values that a cache keeps as they are.
package govalue

import (
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

// Kind describes Go values to the engine.
var Kind = value.Register(value.Kind{
	Name:      "govalue",
	Extension: rdb.GoValue,
	Immutable: true,
	Decode:    decode,
})

// Parts make up a Go value's byte form: two uvarints, then the data.
type Parts struct {
	TTL   int64  // milliseconds that the value was given to live; zero for ever
	Stale int64  // milliseconds that its key's deadline lies past its expiry
	Data  string // from the codec
}

// Join returns the byte form.
func (p Parts) Join() string {
	var buf [2 * binary.MaxVarintLen64]byte
	return string(binary.AppendUvarint(binary.AppendUvarint(buf[:0], uint64(p.TTL)), uint64(p.Stale))) + p.Data
}

// Split undoes Join, and reports whether the form is sound.
func Split(form string) (p Parts, ok bool) {
	for _, field := range [...]*int64{&p.TTL, &p.Stale} {
		ms, n := binary.Uvarint(view.Bytes(form))
		if n <= 0 || ms > math.MaxInt64/uint64(time.Millisecond) {
			return Parts{}, false
		}
		*field, form = int64(ms), form[n:]
	}
	p.Data = form
	return p, true
}

// Encoded is a Go value that was loaded, and that no codec has read yet.
type Encoded struct{ Data string }

// Kind implements [value.Object].
func (*Encoded) Kind() *value.Kind { return Kind }

// Encoding returns "encoded".
func (*Encoded) Encoding() string { return "encoded" }

// Size returns the heap that e holds.
func (e *Encoded) Size() int { return alloc.Of[Encoded]() + alloc.Bytes(len(e.Data)) }

// Clone returns e.
func (e *Encoded) Clone() value.Object { return e }

// Encode implements [value.Object].
func (e *Encoded) Encode(to *rdb.Encoder) error {
	to.Extension(rdb.GoValue, e.Data)
	return nil
}

// Text returns what the codec made.
func (e *Encoded) Text() (string, error) {
	parts, ok := Split(e.Data)
	if !ok {
		return "", value.ErrNoCodec
	}
	return parts.Data, nil
}

// Get returns the codec's bytes for the Go value of a key. Any other value, and
// one without a codec, is keyspace.ErrWrongType. The caller has counted the read.
func Get(s *keyspace.Scope, name string) (string, error) {
	info, err := s.Peek(name, keyspace.Inspect)
	switch {
	case err != nil:
		return "", err
	case info.Entry == nil:
		return "", keyspace.ErrNotFound
	case info.Entry.Kind() != Kind:
		return "", keyspace.ErrWrongType
	}
	text, err := info.Entry.Object().(interface{ Text() (string, error) }).Text()
	if errors.Is(err, value.ErrNoCodec) {
		return "", keyspace.ErrWrongType
	}
	return text, err
}

func decode(d *rdb.Decoder, _ rdb.Type, _ *value.Limits) value.Object {
	return &Encoded{string(d.Rest())}
}

package countmin

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/inred-go/inred/internal/base/sealed"
)

// ErrCorrupt reports bytes that are not a sketch.
var ErrCorrupt = errors.New("countmin: corrupt sketch")

// The byte form. Numbers are little-endian, with their bytes in brackets, and
// the sum is the xxHash of all that precedes it.
//
//	"ICM" version[1] width[4] depth[4] total[8] counter[8]... sum[8]
var format = sealed.Format{Magic: "ICM", Version: 1, Corrupt: ErrCorrupt}

func (o Options) binaryLen() int { return sealed.Overhead + 4 + 4 + 8 + 8*o.Width*o.Depth }

func appendHeader(b []byte, o Options, total uint64) []byte {
	le := binary.LittleEndian
	return le.AppendUint64(le.AppendUint32(le.AppendUint32(format.Begin(b), uint32(o.Width)), uint32(o.Depth)), total)
}

// AppendBinary appends s's byte form to b. Any platform and any later version of
// this package can read it. The error is always nil.
func (s *Sketch) AppendBinary(b []byte) ([]byte, error) {
	t, start := s.read(), len(b)
	b = appendHeader(slices.Grow(b, t.binaryLen()), t.Options, t.total)
	return sealed.End(sealed.AppendWords(b, t.counters), start), nil
}

// MarshalBinary returns s's byte form.
func (s *Sketch) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// UnmarshalBinary replaces s with a copy of the sketch in data. It returns
// [ErrCorrupt], and leaves s alone, if data is damaged.
func (s *Sketch) UnmarshalBinary(data []byte) error {
	r := format.Open(data)
	t := &state{Options: Options{int(r.Uint(4)), int(r.Uint(4))}, total: r.Uint(8)}
	t.counters = r.Words(r.Len() / 8)
	if err := r.Close(t.check); err != nil {
		return err
	}
	s.state = t
	return nil
}

// MarshalJSON returns the byte form as a string, in base64.
func (h handle) MarshalJSON() ([]byte, error) { return sealed.MarshalJSON(&Sketch{handle: h}) }

// UnmarshalJSON undoes [Sketch.MarshalJSON].
func (s *Sketch) UnmarshalJSON(text []byte) error { return sealed.UnmarshalJSON(text, s, ErrCorrupt) }

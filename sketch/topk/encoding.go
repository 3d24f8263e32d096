package topk

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/inred-go/inred/internal/base/sealed"
	"github.com/inred-go/inred/internal/base/view"
)

// ErrCorrupt reports bytes that are not a sketch.
var ErrCorrupt = errors.New("topk: corrupt sketch")

// The byte form. Numbers are little-endian, with their bytes in brackets, and
// the sum is the xxHash of all that precedes it.
//
//	"ITK" version[1] k[4] width[4] depth[1] decay[8] total[8] chance[8] bucket[8]... item... sum[8]
//	item: count[8] length[8] name
const (
	headerLen     = 4 + 4 + 1 + 8 + 8 + 8
	itemHeaderLen = 8 + 8
)

var (
	format = sealed.Format{Magic: "ITK", Version: 1, Corrupt: ErrCorrupt}
	le     = binary.LittleEndian
)

func (t *state) binaryLen() int {
	return headerLen + 8*len(t.buckets) + itemHeaderLen*t.used + t.nameLen + sealed.Overhead
}

func appendHeader(b []byte, o Options, t tally) []byte {
	b = le.AppendUint32(le.AppendUint32(format.Begin(b), uint32(o.K)), uint32(o.Width))
	return sealed.AppendWords(append(b, byte(o.Depth)), []uint64{math.Float64bits(o.Decay), t.total, t.chance})
}

func appendItem(b []byte, item Item) []byte {
	return append(le.AppendUint64(le.AppendUint64(b, item.Count), uint64(len(item.Name))), item.Name...)
}

// AppendBinary appends s's byte form to b. Any platform and any later version of
// this package can read it. The error is always nil.
func (s *Sketch) AppendBinary(b []byte) ([]byte, error) {
	t, start := s.read(), len(b)
	b = sealed.AppendWords(appendHeader(slices.Grow(b, t.binaryLen()), t.Options, t.tally), t.buckets)
	for _, slot := range t.slots[:t.used] {
		b = appendItem(b, slot.Item)
	}
	return sealed.End(b, start), nil
}

// MarshalBinary returns s's byte form.
func (s *Sketch) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// UnmarshalBinary replaces s with a copy of the sketch in data. It returns
// [ErrCorrupt], and leaves s alone, if data is damaged.
func (s *Sketch) UnmarshalBinary(data []byte) error {
	r := format.Open(data)
	t := readState(&r)
	if err := r.Close(func() error { return t.check() }); err != nil {
		return err
	}
	s.state = t
	return nil
}

// readState returns nil only after r has failed.
func readState(r *sealed.Reader) *state {
	o := Options{int(r.Uint(4)), int(r.Uint(4)), int(r.Uint(1)), r.Float()}
	total, chance := r.Uint(8), r.Uint(8)
	if err := o.check(); err != nil {
		r.Fail(err.Error())
		return nil
	}
	t := newState(o, r.Words(o.Width*o.Depth))
	t.tally = tally{total, chance}
	for i := 0; i < o.K && r.Len() > 0; i++ {
		count := r.Uint(8)
		name := view.String(r.Bytes(r.Uint(8)))
		if count == 0 {
			r.Fail("an item counts zero")
		}
		t.set(i, newSlot(name, xxhash.Sum64String(name), count))
	}
	return t
}

// MarshalJSON returns the byte form as a string, in base64. For JSON that people
// can read, marshal [Sketch.List].
func (h handle) MarshalJSON() ([]byte, error) { return sealed.MarshalJSON(&Sketch{handle: h}) }

// UnmarshalJSON undoes [Sketch.MarshalJSON].
func (s *Sketch) UnmarshalJSON(text []byte) error { return sealed.UnmarshalJSON(text, s, ErrCorrupt) }

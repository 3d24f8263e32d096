package bloom

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/inred-go/inred/internal/base/jsonform"
	"github.com/inred-go/inred/internal/base/sealed"
)

// ErrCorrupt reports bytes or JSON that are not a filter of the kind asked for.
var ErrCorrupt = errors.New("bloom: corrupt filter")

// The byte forms. Numbers are little-endian, with their bytes in brackets, and
// the sum is the xxHash of all that precedes it.
//
//	Filter:   "IBF" version[1] bits sum[8]
//	Scalable: "IBS" version[1] capacity[8] rate[8] expansion[2] nonScaling[1] layer... sum[8]
//	layer:    capacity[8] count[8] bits
//	bits:     width[1] rounds[1] n[4] word[8]*n
var (
	filterFormat   = sealed.Format{Magic: "IBF", Version: 1, Corrupt: ErrCorrupt}
	scalableFormat = sealed.Format{Magic: "IBS", Version: 1, Corrupt: ErrCorrupt}
)

const (
	optionsLen     = 8 + 8 + 2 + 1 // of a Scalable, before its layers
	layerHeaderLen = 8 + 8 + 1 + 1 + 4

	// framing is room for any one header above and the sum.
	framing = 32
)

var le = binary.LittleEndian

// AppendBinary appends f's byte form to b. Any platform and any later version
// of this package can read it. The zero Filter has none and gives [ErrInvalid].
func (f *Filter) AppendBinary(b []byte) ([]byte, error) {
	if f.words == nil {
		return b, fmt.Errorf("%w: the zero Filter has no byte form", ErrInvalid)
	}
	start := len(b)
	b = filterFormat.Begin(slices.Grow(b, framing+8*len(f.words)))
	return sealed.End(appendBits(f.appendLayout(b), f.words), start), nil
}

// MarshalBinary returns f's byte form.
func (f *Filter) MarshalBinary() ([]byte, error) { return f.AppendBinary(nil) }

// UnmarshalBinary replaces f with a copy of the filter in data. It returns
// [ErrCorrupt], and leaves f alone, if data is damaged.
func (f *Filter) UnmarshalBinary(data []byte) error {
	r := filterFormat.Open(data)
	read := readBits(&r)
	if err := r.Close(read.check); err != nil {
		return err
	}
	*f = read
	return nil
}

// AppendBinary appends s's byte form to b. Any platform and any later version
// of this package can read it. The error is always nil.
func (s *Scalable) AppendBinary(b []byte) ([]byte, error) {
	start := len(b)
	b = s.Options().appendTo(slices.Grow(b, framing*(1+len(s.layers))+s.bytes))
	for _, l := range s.layers {
		b = appendBits(l.appendHeader(b), l.words)
	}
	return sealed.End(b, start), nil
}

// appendTo appends what precedes the layers.
func (o Options) appendTo(b []byte) []byte {
	b = le.AppendUint64(scalableFormat.Begin(b), uint64(o.Capacity))
	b = le.AppendUint64(b, math.Float64bits(o.Rate))
	b = append(le.AppendUint16(b, uint16(o.Expansion)), 0)
	if o.NonScaling {
		b[len(b)-1] = 1
	}
	return b
}

// appendHeader appends what precedes l's words.
func (l *layer) appendHeader(b []byte) []byte {
	return l.appendLayout(le.AppendUint64(le.AppendUint64(b, uint64(l.capacity)), uint64(l.count)))
}

// MarshalBinary returns s's byte form.
func (s *Scalable) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// UnmarshalBinary replaces s with a copy of the filter in data. It returns
// [ErrCorrupt], and leaves s alone, if data is damaged.
func (s *Scalable) UnmarshalBinary(data []byte) error {
	r := scalableFormat.Open(data)
	capacity, rate, expansion, nonScaling := r.Uint(8), r.Uint(8), r.Uint(2), r.Uint(1)
	var read Scalable
	read.options = Options{int64(capacity), math.Float64frombits(rate), int(expansion), nonScaling == 1}
	if nonScaling > 1 || read.options != read.Options() {
		r.Fail("bad options")
	}
	for r.Len() > 0 && len(read.layers) < maxLayers {
		capacity, count := r.Uint(8), r.Uint(8)
		read.push(layer{readBits(&r), int64(capacity), int64(count)})
	}
	if err := r.Close(read.check); err != nil {
		return err
	}
	s.replace(read.state)
	return nil
}

func (f *Filter) appendLayout(b []byte) []byte {
	return le.AppendUint32(append(b, f.width, f.rounds), uint32(len(f.words)))
}

func appendBits(b []byte, words []uint64) []byte {
	for _, w := range words {
		b = le.AppendUint64(b, w)
	}
	return b
}

func readBits(r *sealed.Reader) Filter {
	l, n := layout{uint8(r.Uint(1)), uint8(r.Uint(1))}, r.Count(8)
	if n > maxWords {
		r.Fail("too many words")
		return Filter{}
	}
	words, data := make([]uint64, n), r.Bytes(8*uint64(n))
	for i := range words {
		words[i] = le.Uint64(data[8*i:])
	}
	return Filter{words, l}
}

// MarshalJSON returns the byte form as a string in base64, or null for the zero Filter.
func (f Filter) MarshalJSON() ([]byte, error) {
	if f.words == nil {
		return []byte("null"), nil
	}
	return sealed.MarshalJSON(&f)
}

// UnmarshalJSON replaces f with the filter that MarshalJSON wrote. After
// [ErrCorrupt], f is unchanged.
func (f *Filter) UnmarshalJSON(data []byte) error {
	return jsonform.DecodeBytes(data, ErrCorrupt, f, f.Clear)
}

// MarshalJSON returns the byte form as a string in base64.
func (s state) MarshalJSON() ([]byte, error) { return sealed.MarshalJSON(&Scalable{state: s}) }

// UnmarshalJSON replaces s with the filter that MarshalJSON wrote. After
// [ErrCorrupt], s is unchanged.
func (s *Scalable) UnmarshalJSON(data []byte) error {
	return jsonform.DecodeBytes(data, ErrCorrupt, s, s.Clear)
}

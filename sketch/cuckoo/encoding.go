package cuckoo

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"github.com/inred-go/inred/internal/base/sealed"
)

// ErrCorrupt reports bytes or JSON that are not a filter.
var ErrCorrupt = errors.New("cuckoo: corrupt filter")

// The byte form. Each number has its bytes in brackets, and each of the n layers
// has 2^order words.
//
//	"ICF" version[1] capacity[4] bucketSize[1] maxIterations[2] expansion[2] nonScaling[1] bits[1]
//	removed[8] n[1] order[1]*n word[8]... sum[8]
var format = sealed.Format{Magic: "ICF", Version: 1, Corrupt: ErrCorrupt}

func (s *state) binaryLen() int {
	return sealed.Overhead + 4 + 1 + 2 + 2 + 1 + 1 + 8 + 1 + len(s.layers) + 8*s.words()
}

// appendHeader appends what precedes the words.
func (s *state) appendHeader(b []byte) []byte {
	le, o, nonScaling := binary.LittleEndian, s.options.withDefaults(), byte(0)
	if o.NonScaling {
		nonScaling = 1
	}
	b = append(le.AppendUint32(format.Begin(b), uint32(o.Capacity)), byte(o.BucketSize))
	b = le.AppendUint16(le.AppendUint16(b, uint16(o.MaxIterations)), uint16(o.Expansion))
	b = le.AppendUint64(append(b, nonScaling, byte(o.Bits)), uint64(s.removed))
	b = append(b, byte(len(s.layers)))
	for _, l := range s.layers {
		b = append(b, byte(bits.TrailingZeros(uint(len(l.words)))))
	}
	return b
}

// AppendBinary appends f's byte form to b. Any platform and any later version of
// this package can read it. The error is always nil.
func (f *Filter) AppendBinary(b []byte) ([]byte, error) {
	start := len(b)
	b = f.appendHeader(slices.Grow(b, f.binaryLen()))
	for _, l := range f.layers {
		b = sealed.AppendWords(b, l.words)
	}
	return sealed.End(b, start), nil
}

// MarshalBinary returns f's byte form.
func (f *Filter) MarshalBinary() ([]byte, error) { return f.AppendBinary(nil) }

// UnmarshalBinary replaces f with a copy of the filter in data. It returns
// [ErrCorrupt], and leaves f alone, if data is damaged.
func (f *Filter) UnmarshalBinary(data []byte) error {
	r := format.Open(data)
	o := Options{Capacity: int64(r.Uint(4)), BucketSize: int(r.Uint(1)), MaxIterations: int(r.Uint(2)), Expansion: int(r.Uint(2))}
	nonScaling := r.Uint(1)
	o.NonScaling, o.Bits = nonScaling == 1, int(r.Uint(1))
	read := Filter{state: state{options: o, removed: int64(r.Uint(8))}}
	if nonScaling > 1 || read.removed < 0 || o.check() != nil {
		r.Fail("bad options")
	}
	var layers []*layer
	for _, order := range r.Bytes(r.Uint(1)) {
		l := newLayer(o, r.Words(1<<min(order, 30)))
		l.count = l.taken()
		layers = append(layers, l)
	}
	read.setLayers(layers)
	if err := r.Close(read.check); err != nil {
		return err
	}
	f.state = read.state
	return nil
}

// MarshalJSON returns the byte form as a string, in base64.
func (s state) MarshalJSON() ([]byte, error) { return sealed.MarshalJSON(&Filter{state: s}) }

// UnmarshalJSON undoes [Filter.MarshalJSON]. A null changes nothing.
func (f *Filter) UnmarshalJSON(text []byte) error { return sealed.UnmarshalJSON(text, f, ErrCorrupt) }

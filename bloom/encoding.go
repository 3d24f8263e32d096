package bloom

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// ErrCorrupt reports bytes that are not a filter of the kind asked for.
var ErrCorrupt = errors.New("bloom: corrupt filter")

// The byte forms. Numbers are little-endian, with their bytes in brackets, and
// the sum is the xxHash of all that precedes it.
//
//	Filter:   "IBF" version[1] bits sum[8]
//	Scalable: "IBS" version[1] capacity[8] rate[8] expansion[2] nonScaling[1] layer... sum[8]
//	layer:    capacity[8] count[8] bits
//	bits:     width[1] rounds[1] n[4] word[8]*n
const (
	filterMagic   = "IBF"
	scalableMagic = "IBS"
	version       = 1

	optionsLen     = 4 + 8 + 8 + 2 + 1 // of a Scalable, before its layers
	layerHeaderLen = 8 + 8 + 1 + 1 + 4
	sumLen         = 8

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
	b = append(slices.Grow(b, framing+8*len(f.words)), filterMagic...)
	return seal(appendBits(f.appendLayout(append(b, version)), f.words), start), nil
}

// MarshalBinary returns f's byte form.
func (f *Filter) MarshalBinary() ([]byte, error) { return f.AppendBinary(nil) }

// UnmarshalBinary replaces f with a copy of the filter in data. It returns
// [ErrCorrupt], and leaves f alone, if data is damaged.
func (f *Filter) UnmarshalBinary(data []byte) error {
	r := unseal(data, filterMagic)
	read := r.bits()
	if err := r.finish(read.check); err != nil {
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
	return seal(b, start), nil
}

// appendTo appends what precedes the layers.
func (o Options) appendTo(b []byte) []byte {
	b = le.AppendUint64(append(append(b, scalableMagic...), version), uint64(o.Capacity))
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
	r := unseal(data, scalableMagic)
	capacity, rate, expansion, nonScaling := r.uint(8), r.uint(8), r.uint(2), r.uint(1)
	var read Scalable
	read.options = Options{int64(capacity), math.Float64frombits(rate), int(expansion), nonScaling == 1}
	if nonScaling > 1 || read.options != read.Options() {
		r.fail("bad options")
	}
	for len(r.rest) > 0 && len(read.layers) < maxLayers {
		capacity, count := r.uint(8), r.uint(8)
		read.push(layer{r.bits(), int64(capacity), int64(count)})
	}
	if err := r.finish(read.check); err != nil {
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

func seal(b []byte, start int) []byte { return le.AppendUint64(b, xxhash.Sum64(b[start:])) }

// A reader keeps its first fault and yields zeros from then on.
type reader struct {
	rest  []byte
	fault string
}

// unseal returns a reader for what lies between the version and the sum.
func unseal(data []byte, magic string) reader {
	end := len(data) - sumLen
	switch {
	case end <= len(magic) || string(data[:len(magic)]) != magic:
		return reader{fault: "no " + magic + " header"}
	case data[len(magic)] != version:
		return reader{fault: fmt.Sprintf("unknown version %d", data[len(magic)])}
	case le.Uint64(data[end:]) != xxhash.Sum64(data[:end]):
		return reader{fault: "wrong checksum"}
	}
	return reader{rest: data[len(magic)+1 : end]}
}

func (r *reader) fail(fault string) {
	if r.fault == "" {
		*r = reader{fault: fault}
	}
}

func (r *reader) uint(size int) uint64 {
	if len(r.rest) < size {
		r.fail("cut short")
		return 0
	}
	var b [8]byte
	r.rest = r.rest[copy(b[:size], r.rest):]
	return le.Uint64(b[:])
}

func (r *reader) bits() Filter {
	width, rounds, n := r.uint(1), r.uint(1), r.uint(4)
	if n > uint64(min(len(r.rest)/8, maxWords)) {
		r.fail("too many words")
		return Filter{}
	}
	words := make([]uint64, n)
	for i := range words {
		words[i] = le.Uint64(r.rest[8*i:])
	}
	r.rest = r.rest[8*n:]
	return Filter{words, layout{uint8(width), uint8(rounds)}}
}

func (r *reader) finish(check func() error) error {
	if len(r.rest) > 0 {
		r.fail("bytes left over")
	} else if err := check(); err != nil {
		r.fail(err.Error())
	}
	if r.fault != "" {
		return fmt.Errorf("%w: %s", ErrCorrupt, r.fault)
	}
	return nil
}

package tdigest

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/inred-go/inred/internal/base/sealed"
)

// ErrCorrupt reports bytes or JSON that are not a digest.
var ErrCorrupt = errors.New("tdigest: corrupt digest")

// The byte form keeps the buffer, so that a digest that was saved goes on as one
// that was not. Each number has its bytes in brackets.
//
//	"ITD" version[1] compression[2] compressions[8] n[4] (mean[8] weight[8])*n m[4] value[8]*m sum[8]
var format = sealed.Format{Magic: "ITD", Version: 1, Corrupt: ErrCorrupt}

// stored is what both forms hold.
type stored struct {
	Compression  int        `json:"compression"`
	Compressions int64      `json:"compressions"`
	Centroids    []Centroid `json:"centroids,omitempty"`
	Buffer       []float64  `json:"buffer,omitempty"`
}

// load replaces d with s, if that keeps the invariants.
func (d *Digest) load(s stored) error {
	if s.Compression == 0 || s.Compressions < 0 {
		return errors.New("no compression, or a negative count of them")
	}
	read := Digest{state: state{slices.Clip(s.Buffer), s.Centroids, 0, s.Compressions, s.Compression}}
	for _, c := range s.Centroids {
		read.weight += c.Weight
	}
	if err := read.check(); err != nil {
		return err
	}
	d.replace(read.state)
	return nil
}

// AppendBinary appends d's byte form to b. Any platform and any later version of
// this package can read it. The error is always nil.
func (d *Digest) AppendBinary(b []byte) ([]byte, error) {
	le, start := binary.LittleEndian, len(b)
	b = format.Begin(slices.Grow(b, sealed.Overhead+2+8+4+16*len(d.centroids)+4+8*len(d.buffer)))
	b = le.AppendUint64(le.AppendUint16(b, uint16(d.Compression())), uint64(d.compressions))
	b = le.AppendUint32(b, uint32(len(d.centroids)))
	for _, c := range d.centroids {
		b = le.AppendUint64(le.AppendUint64(b, math.Float64bits(c.Mean)), uint64(c.Weight))
	}
	b = le.AppendUint32(b, uint32(len(d.buffer)))
	for _, v := range d.buffer {
		b = le.AppendUint64(b, math.Float64bits(v))
	}
	return sealed.End(b, start), nil
}

// MarshalBinary returns d's byte form.
func (d *Digest) MarshalBinary() ([]byte, error) { return d.AppendBinary(nil) }

// UnmarshalBinary replaces d with the digest in data. It returns [ErrCorrupt],
// and leaves d alone, if data is damaged.
func (d *Digest) UnmarshalBinary(data []byte) error {
	r := format.Open(data)
	s := stored{Compression: int(r.Uint(2)), Compressions: int64(r.Uint(8))}
	s.Centroids = make([]Centroid, r.Count(16))
	for i := range s.Centroids {
		s.Centroids[i] = Centroid{r.Float(), int64(r.Uint(8))}
	}
	s.Buffer = make([]float64, r.Count(8))
	for i := range s.Buffer {
		s.Buffer[i] = r.Float()
	}
	return r.Close(func() error { return d.load(s) })
}

// MarshalJSON returns an object with the compression, the centroids and the buffer.
func (s state) MarshalJSON() ([]byte, error) {
	d := Digest{state: s}
	return json.Marshal(stored{d.Compression(), d.compressions, d.centroids, d.buffer})
}

// UnmarshalJSON is [Digest.UnmarshalBinary] for JSON. A null changes nothing.
func (d *Digest) UnmarshalJSON(data []byte) error {
	var s *stored
	err := json.Unmarshal(data, &s)
	if err == nil && s != nil {
		err = d.load(*s)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	return nil
}

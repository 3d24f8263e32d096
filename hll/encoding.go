package hll

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/inred-go/inred/internal/base/jsonform"
	"github.com/inred-go/inred/internal/base/sealed"
)

const (
	magic      = "HYLL"
	encodingAt = 4
	countAt    = 8
	headerLen  = 16

	encodedDense  = 0
	encodedSparse = 1

	staleBit = 1 << 63
)

// DenseLen is the length of a dense sketch's byte form: 12,304 bytes.
const DenseLen = headerLen + denseLen

var (
	// ErrNotSketch reports bytes whose header or length is not a sketch's.
	// Redis answers these with WRONGTYPE.
	ErrNotSketch = errors.New("hll: not a HyperLogLog sketch")

	// ErrCorrupt reports a sketch with a sound header and damaged registers.
	// Redis answers these with INVALIDOBJ.
	ErrCorrupt = errors.New("hll: corrupt sketch")

	errRuns  = fmt.Errorf("%w: runs do not cover 16384 registers", ErrCorrupt)
	errRank  = fmt.Errorf("%w: a register is above 51", ErrCorrupt)
	errTally = errors.New("hll: the tally is not that of the runs")
	errCache = fmt.Errorf("%w: the cached count is not that of the registers", ErrCorrupt)
)

// check returns the first broken invariant, or nil.
func (s *Sketch) check() error {
	if s.sparse != nil {
		if err := s.sparse.check(); err != nil {
			return err // invariant 1
		}
	}
	if s.tally != s.sparse.tally() {
		return errTally // invariant 4
	}
	n, err := s.estimate()
	if err != nil {
		return err // invariant 2
	}
	if s.cached && s.count != n {
		return errCache // invariant 3
	}
	return nil
}

// AppendBinary appends the bytes that Redis would hold for s. It never fails.
func (s *Sketch) AppendBinary(b []byte) ([]byte, error) {
	start := len(b)
	b = append(b, magic+"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"...)
	s.putHeader(b[start:])
	return s.appendRegisters(b), nil
}

// MarshalBinary returns the bytes that Redis would hold for s. It never fails.
func (s *Sketch) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// UnmarshalBinary replaces s with a copy of the sketch in data, such as one
// read from Redis with GET. On [ErrNotSketch] or [ErrCorrupt], s is unchanged.
// A cached count that the registers do not bear out is dropped, since Redis
// before 5.0 had another estimate.
func (s *Sketch) UnmarshalBinary(data []byte) error {
	var in Sketch
	if err := in.open(data); err != nil {
		return err
	}
	in.tally = in.sparse.tally()
	if err := in.check(); errors.Is(err, errCache) {
		in.cached = false
	} else if err != nil {
		return err
	}
	in.limit = s.limit
	*s = *in.Clone()
	return nil
}

// MarshalJSON returns the byte form as a string in base64.
func (s state) MarshalJSON() ([]byte, error) { return sealed.MarshalJSON(&Sketch{state: s}) }

// UnmarshalJSON replaces s with the sketch that MarshalJSON wrote. After
// [ErrCorrupt], s is unchanged.
func (s *Sketch) UnmarshalJSON(data []byte) error {
	return jsonform.DecodeBytes(data, ErrCorrupt, s, s.Clear)
}

// open points an empty s at the registers in b, without a copy. It checks
// invariant 1, after which no operation can go out of bounds. It leaves the
// tally to the few callers that need it.
func (s *Sketch) open(b Bytes) error {
	if err := b.CheckHeader(); err != nil {
		return err
	}
	s.count, s.cached = b.cachedCount()
	if b[encodingAt] == encodedDense {
		s.dense = (*dense)(b[headerLen:])
		return nil
	}
	s.sparse = sparse(b[headerLen:])
	return s.sparse.check()
}

func (s *Sketch) putHeader(b []byte) {
	b[encodingAt] = encodedSparse
	if s.Dense() {
		b[encodingAt] = encodedDense
	}
	count := s.count
	if !s.cached {
		count |= staleBit
	}
	binary.LittleEndian.PutUint64(b[countAt:], count)
}

func (s *Sketch) appendRegisters(b []byte) []byte {
	switch {
	case s.Dense():
		return append(b, s.dense[:]...)
	case s.sparse == nil:
		return append(b, noRuns...)
	}
	return append(b, s.sparse...)
}

package intset

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

const headerLen = 8

// ErrCorrupt reports bytes that are not a set.
var ErrCorrupt = errors.New("intset: corrupt data")

// AppendBinary appends the set in Redis's layout.
func (s *Set) AppendBinary(dst []byte) ([]byte, error) {
	w := s.width()
	dst = slices.Grow(dst, headerLen+s.Len()*w)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(w))
	dst = binary.LittleEndian.AppendUint32(dst, s.len)
	var field [8]byte
	for v := range s.All() {
		binary.LittleEndian.PutUint64(field[:], uint64(v))
		dst = append(dst, field[:w]...)
	}
	return dst, nil
}

// MarshalBinary returns the set in Redis's layout.
func (s *Set) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// UnmarshalBinary replaces s with a copy of the set in data. If data breaks an
// invariant, it returns ErrCorrupt and leaves s alone.
func (s *Set) UnmarshalBinary(data []byte) error {
	if len(data) < headerLen {
		return fmt.Errorf("%w: %d bytes cannot hold a header", ErrCorrupt, len(data))
	}
	w, n, body := binary.LittleEndian.Uint32(data), binary.LittleEndian.Uint32(data[4:]), data[headerLen:]
	if (w != 2 && w != 4 && w != 8) || n > MaxLen || uint64(len(body)) != uint64(n)*uint64(w) {
		return fmt.Errorf("%w: invariant 1: %d bytes for %d members of width %d", ErrCorrupt, len(body), n, w)
	}
	fresh := Set{newArray(int(w), int(n))}
	fresh.len = n
	var field [8]byte
	for i := range int(n) {
		copy(field[:w], body[i*int(w):])
		fresh.put(i, int64(binary.LittleEndian.Uint64(field[:])))
	}
	if err := fresh.check(); err != nil {
		return fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	*s = fresh
	return nil
}

// check returns the first broken invariant, or nil.
func (s *Set) check() error {
	if s.width() > 8 || s.Len() > s.cap() {
		return fmt.Errorf("invariant 1: room for %d of %d members of width %d", s.cap(), s.len, s.width())
	}
	for i := 1; i < s.Len(); i++ {
		if a, b := s.At(i-1), s.At(i); a >= b {
			return fmt.Errorf("invariant 2: member %d is %d, after %d", i, b, a)
		}
	}
	return nil
}

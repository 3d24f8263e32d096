package intset

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/inred-go/inred/internal/base/jsonform"
)

const headerLen = 8

// ErrCorrupt reports bytes or JSON that are not a set.
var ErrCorrupt = errors.New("intset: corrupt data")

// AppendBinary appends the set in Redis's layout.
func (s *Set) AppendBinary(dst []byte) ([]byte, error) {
	w := s.width()
	dst = slices.Grow(dst, headerLen+s.Len()*w)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(w))
	dst = binary.LittleEndian.AppendUint32(dst, s.len)
	dst = append(dst, s.bytes()...)
	reorder(dst[len(dst)-s.Len()*w:], w)
	return dst, nil
}

// reorder turns fields from the processor's byte order to little-endian, or back.
func reorder(fields []byte, width int) {
	if cpu.IsBigEndian {
		for field := range slices.Chunk(fields, width) {
			slices.Reverse(field)
		}
	}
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
	fresh := Set{array: newArray(int(w), int(n))}
	fresh.len = n
	copy(fresh.bytes(), body)
	reorder(fresh.bytes(), int(w))
	if err := fresh.check(); err != nil {
		return fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	s.array = fresh.array
	return nil
}

// MarshalJSON returns the members as an array of numbers, from the least up.
func (a array) MarshalJSON() ([]byte, error) {
	s := Set{array: a}
	return jsonform.Marshal(slices.AppendSeq(make([]int64, 0, s.Len()), s.All()))
}

// UnmarshalJSON replaces s with the integers of an array, which may repeat and be
// in any order. After [ErrCorrupt], s is unchanged.
func (s *Set) UnmarshalJSON(data []byte) error {
	return jsonform.Decode(data, ErrCorrupt, func(values []int64) error {
		if len(values) > MaxLen {
			return errors.New("too many members")
		}
		s.array = adopt(values).array
		return nil
	})
}

// check returns the first broken invariant, or nil.
func (s *Set) check() error {
	if s.width() > 8 || s.Len() > s.cap() {
		return fmt.Errorf("invariant 1: room for %d of %d members of width %d", s.cap(), s.len, s.width())
	}
	switch s.width() {
	case 2:
		return checkOrder(members[int16](s))
	case 4:
		return checkOrder(members[int32](s))
	}
	return checkOrder(members[int64](s))
}

func checkOrder[T member](values []T) error {
	for i := 1; i < len(values); i++ {
		if a, b := values[i-1], values[i]; a >= b {
			return fmt.Errorf("invariant 2: member %d is %d, after %d", i, b, a)
		}
	}
	return nil
}

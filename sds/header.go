package sds

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/inred-go/inred/internal/alloc"
)

const doublingLimit = 1 << 20

func headerLen(width byte) int { return 1 + 2*int(width) }

func widthFor(capacity int) byte {
	switch {
	case capacity <= math.MaxUint8:
		return 1
	case capacity <= math.MaxUint16:
		return 2
	}
	return 4
}

// roomFor returns the capacity to ask for when n bytes no longer fit.
func (s *String) roomFor(n int) int {
	if s.Len() == 0 {
		return n
	}
	return min(n+max(min(n, doublingLimit), n/4), MaxLen)
}

// move copies s to a new allocation with room for at least n bytes.
func (s *String) move(n int) {
	if n == 0 {
		s.head = nil
		return
	}
	old, width := s.body(), widthFor(n)
	start := headerLen(width)
	block := make([]byte, alloc.Bytes(start+n))
	copy(block[start:], old)
	capacity := min(uint64(len(block)-start), 1<<(8*width)-1, MaxLen)
	var field [8]byte
	binary.LittleEndian.PutUint64(field[:], capacity)
	copy(block[1+width:start], field[:])
	block[0] = width
	s.head = &block[0]
	s.setLen(len(old))
}

// check returns the first broken invariant, or nil.
func (s *String) check() error {
	if s.head == nil {
		return nil
	}
	if w := *s.head; w != 1 && w != 2 && w != 4 {
		return fmt.Errorf("invariant 1: width %d", w)
	}
	if _, n, capacity := s.header(); n > capacity || capacity > MaxLen {
		return fmt.Errorf("invariant 2: length %d, capacity %d", n, capacity)
	}
	return nil
}

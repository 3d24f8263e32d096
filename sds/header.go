package sds

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/inred-go/inred/internal/base/alloc"
)

const (
	doublingLimit = 1 << 20
	worthSparing  = 512 // clearing fewer bytes than this costs less than avoiding it
)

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
func (s *String) move(n int) { s.assign(s.body(), 0, n) }

// refit copies s to the smallest allocation that holds it.
func (s *String) refit() { s.move(s.Len()) }

// assign makes s a copy of text and then so many zeros, with room for at least
// n bytes in all. What the rest of the room holds is unknown.
func (s *String) assign(text []byte, zeros, n int) {
	if n == 0 {
		s.head = nil
		return
	}
	width := widthFor(n)
	start := headerLen(width)
	size := alloc.Bytes(start + n)
	var block []byte
	if len(text) < max(zeros, worthSparing) {
		block = make([]byte, size) // pages that come cleared need not be touched
	} else {
		block = uncleared(size)
		clear(block[start+len(text):][:zeros])
	}
	copy(block[start:], text)
	// Length and capacity lie side by side, so they are written as one number.
	fields := uint64(len(text)+zeros) | min(uint64(size-start), 1<<(8*width)-1, MaxLen)<<(8*width)
	switch block[0] = width; width {
	case 1:
		binary.LittleEndian.PutUint16(block[1:], uint16(fields))
	case 2:
		binary.LittleEndian.PutUint32(block[1:], uint32(fields))
	default:
		binary.LittleEndian.PutUint64(block[1:], fields)
	}
	s.head = &block[0]
	s.verify()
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

package sds

import (
	"encoding/binary"
	"unsafe"
)

// This file is sound because head is nil or the start of an allocation made by
// move, which holds a whole header and at least the capacity that it states.

// header returns the offset of the bytes, their number and the capacity.
func (s *String) header() (start, n, capacity int) {
	switch p := unsafe.Pointer(s.head); *s.head {
	case 1:
		h := (*[3]byte)(p)
		return 3, int(h[1]), int(h[2])
	case 2:
		h := (*[5]byte)(p)
		return 5, int(binary.LittleEndian.Uint16(h[1:])), int(binary.LittleEndian.Uint16(h[3:]))
	default:
		h := (*[9]byte)(p)
		return 9, int(binary.LittleEndian.Uint32(h[1:])), int(binary.LittleEndian.Uint32(h[5:]))
	}
}

// body returns the bytes, with the spare room as their capacity.
func (s *String) body() []byte {
	if s.head == nil {
		return nil
	}
	start, n, capacity := s.header()
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(s.head), start)), capacity)[:n]
}

func (s *String) storeLen(n int) {
	switch p := unsafe.Pointer(s.head); *s.head {
	case 1:
		(*[3]byte)(p)[1] = byte(n)
	case 2:
		binary.LittleEndian.PutUint16((*[5]byte)(p)[1:], uint16(n))
	default:
		binary.LittleEndian.PutUint32((*[9]byte)(p)[1:], uint32(n))
	}
}

// claim adds k bytes to the length and returns them, or nil if they do not fit.
func (s *String) claim(k int) []byte {
	if s.head == nil {
		return nil
	}
	start, n, capacity := s.header()
	if k > capacity-n {
		return nil
	}
	s.storeLen(n + k)
	return unsafe.Slice(s.head, start+n+k)[start+n:]
}

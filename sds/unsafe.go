package sds

import (
	"encoding/binary"
	"strings"
	"unsafe"
)

// This file is sound because head is nil or the start of an allocation made by
// assign, which holds a whole header and at least the capacity that it states.

// header returns the offset of the bytes, their number and the capacity.
func (s *String) header() (start, n, capacity int) {
	if s.head == nil {
		return
	}
	switch p := unsafe.Pointer(s.head); *s.head {
	case 1:
		return 3, int((*[3]byte)(p)[1]), int((*[3]byte)(p)[2])
	case 2:
		return 5, int(binary.LittleEndian.Uint16((*[5]byte)(p)[1:])), int(binary.LittleEndian.Uint16((*[5]byte)(p)[3:]))
	default:
		return 9, int(binary.LittleEndian.Uint32((*[9]byte)(p)[1:])), int(binary.LittleEndian.Uint32((*[9]byte)(p)[5:]))
	}
}

// body returns the bytes, without the spare room. Built on header, it would be
// too large for Len and Bytes to inline.
func (s *String) body() []byte {
	if s.head == nil {
		return nil
	}
	switch p := unsafe.Pointer(s.head); *s.head {
	case 1:
		return unsafe.Slice((*byte)(unsafe.Add(p, 3)), (*[3]byte)(p)[1])
	case 2:
		return unsafe.Slice((*byte)(unsafe.Add(p, 5)), binary.LittleEndian.Uint16((*[5]byte)(p)[1:]))
	default:
		return unsafe.Slice((*byte)(unsafe.Add(p, 9)), binary.LittleEndian.Uint32((*[9]byte)(p)[1:]))
	}
}

// span returns k bytes at an offset from head. They must lie within the capacity.
func (s *String) span(offset, k int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(s.head), offset)), k)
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

// uncleared is make for bytes that will be written before they are read. It takes
// over the room that a Builder has promised, which Go does not clear first.
func uncleared(n int) []byte {
	var b strings.Builder
	b.Grow(n)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), n)
}

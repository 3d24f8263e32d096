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

// claim lengthens s by k bytes and returns them, or nil if they do not fit.
func (s *String) claim(k int) []byte {
	if s.head == nil {
		return nil
	}
	switch le, p := binary.LittleEndian, unsafe.Pointer(s.head); *s.head {
	case 1:
		if h := (*[3]byte)(p); k <= int(h[2]-h[1]) {
			n := int(h[1])
			h[1] = byte(n + k)
			return s.span(3, n+k)[n:]
		}
	case 2:
		h := (*[5]byte)(p)
		if n := int(le.Uint16(h[1:])); k <= int(le.Uint16(h[3:]))-n {
			le.PutUint16(h[1:], uint16(n+k))
			return s.span(5, n+k)[n:]
		}
	default:
		h := (*[9]byte)(p)
		if n := int(le.Uint32(h[1:])); k <= int(le.Uint32(h[5:]))-n {
			le.PutUint32(h[1:], uint32(n+k))
			return s.span(9, n+k)[n:]
		}
	}
	return nil
}

// stampOf returns the first 8 bytes of an allocation, which is the least that one
// has. They take in the length, so they change when it does.
func stampOf(head *byte) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Pointer(head))[:])
}

// uncleared is make for bytes that will be written before they are read. It takes
// over the room that a Builder has promised, which Go does not clear first.
func uncleared(n int) []byte {
	var b strings.Builder
	b.Grow(n)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), n)
}

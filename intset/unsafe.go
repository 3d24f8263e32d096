package intset

import (
	"math/bits"
	"unsafe"

	"github.com/inred-go/inred/internal/base/alloc"
)

// This file is sound because data points to cap()*width() aligned bytes without
// pointers, len is at most cap(), and members is called with the type that has
// the set's width.

// An array is a slice of any of the three member types, in 16 bytes.
type array struct {
	data unsafe.Pointer
	len  uint32
	room uint32 // the capacity, then two bits: 0, 1 or 2 for a width of 2, 4 or 8
}

func (a *array) width() int { return 2 << (a.room & 3) }

func (a *array) cap() int { return int(a.room >> 2) }

func (a *array) bytes() []byte { return unsafe.Slice((*byte)(a.data), int(a.len)*a.width()) }

// load returns member i, which is known to exist.
func (a *array) load(i int) int64 {
	switch a.room & 3 {
	case 0:
		return int64(*(*int16)(unsafe.Add(a.data, 2*i)))
	case 1:
		return int64(*(*int32)(unsafe.Add(a.data, 4*i)))
	}
	return *(*int64)(unsafe.Add(a.data, 8*i))
}

func roomOf(width, capacity int) uint32 {
	return uint32(min(capacity, MaxLen))<<2 | uint32(bits.TrailingZeros(uint(width))-1)
}

func checkLen(n int) {
	if n > MaxLen {
		panic("intset: too many members")
	}
}

// newArray returns an empty array with room for at least n members.
func newArray(width, n int) array {
	if checkLen(n); n == 0 {
		return array{}
	}
	words := make([]uint64, alloc.Bytes(n*width)/8)
	return array{data: unsafe.Pointer(&words[0]), room: roomOf(width, len(words)*8/width)}
}

// wrap returns a set that takes over the sorted values.
func wrap[T member](values []T) *Set {
	checkLen(len(values))
	return &Set{array: array{unsafe.Pointer(unsafe.SliceData(values)), uint32(len(values)), roomOf(alloc.Sizeof[T](), cap(values))}}
}

func members[T member](s *Set) []T { return unsafe.Slice((*T)(s.data), s.len) }

// at is values[i] for an i that is known to be in range.
func at[T member](values []T, i int) T {
	return *(*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(values)), uintptr(i)*unsafe.Sizeof(values[0])))
}

// retype returns values as the type that T is known to be.
func retype[U, T member](values []T) []U {
	return unsafe.Slice((*U)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

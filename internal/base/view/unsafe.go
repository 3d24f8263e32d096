// Package view converts between strings and bytes without copying.
//
// Both directions are sound as long as nobody writes the bytes while the
// string is in use, which each caller must ensure.
package view

import (
	"encoding/binary"
	"unsafe"
)

// String returns a string that shares b's memory.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes returns a read-only slice that shares s's memory.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Ends returns the first and the last 8 bytes of s, which must have that many.
// Up to 16 bytes, they and the length say all there is to say about s.
func Ends(s string) (first, last uint64) {
	p := unsafe.Pointer(unsafe.StringData(s))
	return binary.LittleEndian.Uint64((*[8]byte)(p)[:]), binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, len(s)-8))[:])
}

// FirstWord returns the first 8 bytes of s, with zeros for those that it lacks.
func FirstWord(s string) uint64 {
	le, b := binary.LittleEndian, Bytes(s)
	switch n := uint(len(b)); {
	case n >= 8:
		return le.Uint64(b)
	case n >= 4:
		return uint64(le.Uint32(b)) | uint64(le.Uint32(b[n-4:]))<<(8*(n-4))
	case n > 0:
		return uint64(b[0]) | uint64(b[n/2])<<(8*(n/2)) | uint64(b[n-1])<<(8*(n-1))
	}
	return 0
}

// Pairs returns s as structs of two strings, which have the same layout and
// share its memory. An odd last string is left out.
func Pairs[T ~struct{ Name, Value string }](s []string) []T {
	if len(s) < 2 {
		return []T{}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&s[0])), len(s)/2)
}

// As returns s as a slice of another type, which shares its memory. The caller
// must know that the two types have the same underlying type.
func As[To, From any](s []From) []To {
	if unsafe.Sizeof(*new(To)) != unsafe.Sizeof(*new(From)) {
		panic("view: the types differ")
	}
	return *(*[]To)(unsafe.Pointer(&s))
}

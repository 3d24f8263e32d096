package ziplist

import "unsafe"

// within reports whether s starts inside b. The addresses are only compared,
// and b is on the heap, where nothing moves.
func within(s string, b []byte) bool {
	offset := uintptr(unsafe.Pointer(unsafe.StringData(s))) - uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return offset < uintptr(len(b))
}

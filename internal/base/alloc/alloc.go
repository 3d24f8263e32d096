// Package alloc predicts how many bytes Go's allocator hands out for a
// request, so that sizes add up to the live heap.
package alloc

import (
	"math/bits"
	"unsafe"
)

const (
	// Word is the size of a pointer.
	Word = bits.UintSize / 8

	page     = 8 << 10
	maxSmall = 32 << 10
	header   = 8

	// Objects with pointers carry a header once they pass this size.
	maxBare = Word * Word * 8
)

// classes are the allocator's size classes. A test holds them to the runtime.
var classes = [...]uint16{
	0, 8, 16, 24, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256,
	288, 320, 352, 384, 416, 448, 480, 512, 576, 640, 704, 768, 896, 1024, 1152, 1280,
	1408, 1536, 1792, 2048, 2304, 2688, 3072, 3200, 3456, 4096, 4864, 5376, 6144, 6528,
	6784, 6912, 8192, 9472, 9728, 10240, 10880, 12288, 13568, 14336, 16384, 18432,
	19072, 20480, 21760, 24576, 27264, 28672, 32768,
}

// rounded[i] is the class that serves 8*i bytes.
var rounded = func() (r [maxSmall/8 + 1]uint16) {
	class := 0
	for i := range r {
		if 8*i > int(classes[class]) {
			class++
		}
		r[i] = classes[class]
	}
	return r
}()

// Bytes returns the heap taken by n bytes that hold no pointers.
func Bytes(n int) int {
	if uint(n) <= maxSmall {
		return int(rounded[uint(n+7)/8])
	}
	return (n + page - 1) &^ (page - 1)
}

// Pointers returns the heap taken by n bytes that hold at least one pointer.
func Pointers(n int) int {
	if n > maxBare && n <= maxSmall-header {
		n += header
	}
	return Bytes(n)
}

// Sizeof returns the size of a T, before any rounding.
func Sizeof[T any]() int {
	var v T
	return int(unsafe.Sizeof(v))
}

// Of returns the heap taken by one T that holds a pointer.
func Of[T any]() int { return Pointers(Sizeof[T]()) }

// Slice returns the heap taken by the array behind s, whose elements hold pointers.
func Slice[T any](s []T) int { return Pointers(cap(s) * Sizeof[T]()) }

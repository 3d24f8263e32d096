package skiplist

import (
	"encoding/binary"
	"unsafe"

	"github.com/inred-go/inred/internal/prefetch"
)

// upper returns the whole of a block that is above the bottom level. This is
// sound because such a block is always allocated as the first field of an
// upper, and every caller knows the level by counting down from the top.
func (b *block[M]) upper() *upper[M] { return (*upper[M])(unsafe.Pointer(b)) }

// indexOfSame returns the index of the string that starts at the same address
// as s and is as long, or -1. Such a string equals s, and no bytes are read.
func indexOfSame(run []string, s string) int {
	for i := range run {
		if unsafe.StringData(run[i]) == unsafe.StringData(s) && len(run[i]) == len(s) {
			return i
		}
	}
	return -1
}

// wordInside reads s[at:at+8] as a big-endian integer, without bounds
// checks. Both callers have just compared at+8 with
// len(s), and at is never negative.
func wordInside(s string, at int) uint64 {
	return binary.BigEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), at))[:])
}

// fetch starts to load the whole of b into the cache.
func (b *block[M]) fetch() {
	const line = 64
	for at := uintptr(0); at < unsafe.Sizeof(*b); at += line {
		prefetch.Line(unsafe.Add(unsafe.Pointer(b), at))
	}
}

// fetchPivots starts to load the first string of a run, every eighth and the last.
func fetchPivots(run []string) {
	for i := -1; i < len(run)+7; i += 8 {
		if s := run[min(max(i, 0), len(run)-1)]; s != "" {
			prefetch.Line(unsafe.Pointer(unsafe.StringData(s)))
		}
	}
}

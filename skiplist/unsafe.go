package skiplist

import (
	"encoding/binary"
	"runtime"
	"unsafe"

	"github.com/inred-go/inred/internal/base/prefetch"
)

// upper returns the whole of a block that is above the bottom level. This is
// sound because such a block is always allocated as the first field of an
// upper, and every caller knows the level by counting down from the top.
func (b *block[M]) upper() *upper[M] { return (*upper[M])(unsafe.Pointer(b)) }

// indexOfSame returns the index of the string that starts at the same address
// as s and is as long, or -1. Such a string equals s, and no bytes are read.
//
//go:noinline
func indexOfSame(run []string, s string) int {
	for i := range run {
		if unsafe.StringData(run[i]) == unsafe.StringData(s) && len(run[i]) == len(s) {
			return i
		}
	}
	return -1
}

// wordInside reads s[at:at+8] as a big-endian integer, without bounds
// checks. Each caller has just compared at+8 with
// len(s), and at is never negative.
func wordInside(s string, at int) uint64 {
	return binary.BigEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), at))[:])
}

// fetch starts to load the whole of b into the cache. The fewer instructions it
// takes, the more of what follows can start while it waits.
func (b *block[M]) fetch() {
	const line = 64
	word := func(at uintptr) uint32 {
		return *(*uint32)(unsafe.Add(unsafe.Pointer(b), min(at, unsafe.Sizeof(*b)-8)))
	}
	six := func(at uintptr) uint32 {
		return word(at) + word(at+line) + word(at+2*line) + word(at+3*line) + word(at+4*line) + word(at+5*line)
	}
	runtime.KeepAlive(byte(six(0) + six(6*line) + six(12*line) + six(18*line)))
}

// fetchString starts to load the first bytes of s.
func fetchString(s string) {
	if s != "" {
		prefetch.Line(unsafe.Pointer(unsafe.StringData(s)))
	}
}

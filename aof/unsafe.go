package aof

import (
	"encoding/binary"
	"sync/atomic"
	"unsafe"

	"github.com/inred-go/inred/internal/base/publish"
)

// storeWord writes v, little-endian, in one store that follows all earlier ones.
// It is sound because a ring starts on a page, and its words at multiples of 8.
func storeWord(b []byte, v uint64) {
	var word [8]byte
	le.PutUint64(word[:], v)
	publish.Uint64((*atomic.Uint64)(unsafe.Pointer((*[8]byte)(b))), binary.NativeEndian.Uint64(word[:]))
}

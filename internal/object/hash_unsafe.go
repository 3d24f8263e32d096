package object

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/prefetch"
	"github.com/inred-go/inred/internal/base/view"
)

// A record is a key and a value in one allocation that holds no pointers:
//
//	key length | value length | key | value         if both are under 255
//	ff ff | 4 bytes | 4 bytes | key | value         otherwise
//
// Only newRecord makes one, so the lengths never reach past the allocation. Its
// key never changes, nor does its value unless a deadlineIndex owns it.
type record struct {
	keyLen, valueLen uint8
}

const (
	shortHeader = 2
	longHeader  = 10
	longRecord  = math.MaxUint8
)

func newRecord(key, value string) *record {
	start := shortHeader
	if max(len(key), len(value)) >= longRecord {
		start = longHeader
	}
	// A whole size class is a multiple of 8, so the address is even.
	b := make([]byte, alloc.Bytes(start+len(key)+len(value)))
	if start == shortHeader {
		b[0], b[1] = byte(len(key)), byte(len(value))
	} else {
		b[0], b[1] = longRecord, longRecord
		binary.LittleEndian.PutUint32(b[2:], uint32(len(key)))
		binary.LittleEndian.PutUint32(b[6:], uint32(len(value)))
	}
	copy(b[start:], key)
	copy(b[start+len(key):], value)
	return (*record)(unsafe.Pointer(&b[0]))
}

// bounds returns where the key starts, where the value starts and where it ends.
func (r *record) bounds() (start, middle, end int) {
	if r.keyLen != longRecord {
		return shortHeader, shortHeader + int(r.keyLen), shortHeader + int(r.keyLen) + int(r.valueLen)
	}
	h := (*[longHeader]byte)(unsafe.Pointer(r))
	middle = longHeader + int(binary.LittleEndian.Uint32(h[2:]))
	return longHeader, middle, middle + int(binary.LittleEndian.Uint32(h[6:]))
}

func (r *record) key() string {
	start, middle, _ := r.bounds()
	return unsafe.String(&r.keyLen, middle)[start:]
}

func (r *record) valueBytes() []byte {
	_, middle, end := r.bounds()
	return unsafe.Slice(&r.keyLen, end)[middle:]
}

func (r *record) value() string { return view.String(r.valueBytes()) }

func (r *record) prefetch() { prefetch.Line(unsafe.Pointer(r)) }

func (r *record) size() int {
	_, _, end := r.bounds()
	return alloc.Bytes(end)
}

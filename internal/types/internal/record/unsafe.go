package record

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/prefetch"
	"github.com/inred-go/inred/internal/base/view"
)

// A Record is a key and a value in one allocation that holds no pointers:
//
//	key length | value length | key | value         if both are under 255
//	ff ff | 4 bytes | 4 bytes | key | value         otherwise
//
// Only New makes one, so the lengths never reach past the allocation. Its
// Key never changes, nor does its value unless its table never hands that out.
type Record struct {
	keyLen, valueLen uint8
}

const (
	shortHeader = 2
	longHeader  = 10
	longRecord  = math.MaxUint8
)

// New returns a record with copies of key and value.
func New(key, value string) *Record {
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
	return (*Record)(unsafe.Pointer(&b[0]))
}

// bounds returns where the key starts, where the value starts and where it ends.
func (r *Record) bounds() (start, middle, end int) {
	if r.keyLen != longRecord {
		return shortHeader, shortHeader + int(r.keyLen), shortHeader + int(r.keyLen) + int(r.valueLen)
	}
	h := (*[longHeader]byte)(unsafe.Pointer(r))
	middle = longHeader + int(binary.LittleEndian.Uint32(h[2:]))
	return longHeader, middle, middle + int(binary.LittleEndian.Uint32(h[6:]))
}

// Key returns the key.
func (r *Record) Key() string {
	start, middle, _ := r.bounds()
	return unsafe.String(&r.keyLen, middle)[start:]
}

// ValueBytes returns the value, for a table that changes it in place.
func (r *Record) ValueBytes() []byte {
	_, middle, end := r.bounds()
	return unsafe.Slice(&r.keyLen, end)[middle:]
}

// Value returns the value.
func (r *Record) Value() string { return view.String(r.ValueBytes()) }

func (r *Record) prefetch() { prefetch.Line(unsafe.Pointer(r)) }

func (r *Record) size() int {
	_, _, end := r.bounds()
	return alloc.Bytes(end)
}

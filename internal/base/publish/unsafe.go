//go:build amd64 && !race && !purego && !go1.28

package publish

import (
	"sync/atomic"
	"unsafe"
)

// Uint32 stores v.
func Uint32(p *atomic.Uint32, v uint32) { *(*uint32)(unsafe.Pointer(p)) = v }

// Uint64 stores v.
func Uint64(p *atomic.Uint64, v uint64) { *(*uint64)(unsafe.Pointer(p)) = v }

// Int64 stores v.
func Int64(p *atomic.Int64, v int64) { *(*int64)(unsafe.Pointer(p)) = v }

// Pointer stores v.
func Pointer(p *unsafe.Pointer, v unsafe.Pointer) { *p = v }

//go:build !amd64 || race || purego || go1.28

package publish

import (
	"sync/atomic"
	"unsafe"
)

// Uint32 stores v.
func Uint32(p *atomic.Uint32, v uint32) { p.Store(v) }

// Uint64 stores v.
func Uint64(p *atomic.Uint64, v uint64) { p.Store(v) }

// Int64 stores v.
func Int64(p *atomic.Int64, v int64) { p.Store(v) }

// Pointer stores v.
func Pointer(p *unsafe.Pointer, v unsafe.Pointer) { atomic.StorePointer(p, v) }

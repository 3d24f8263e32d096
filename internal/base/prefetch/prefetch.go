// Package prefetch asks the processor for memory before it is needed.
package prefetch

import (
	"runtime"
	"unsafe"
)

// Line starts loading the cache line at p, which may be nil. Nothing waits for
// the byte that it reads, so several such loads overlap, and a race is harmless.
//
//go:norace
func Line(p unsafe.Pointer) {
	if p != nil {
		runtime.KeepAlive(*(*byte)(p))
	}
}

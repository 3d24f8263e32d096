//go:build (amd64 || arm64) && !purego

// Package prefetch asks the processor for memory before it is needed.
package prefetch

import "unsafe"

// Line starts loading the cache line at p, which need not be valid.
//
//go:noescape
func Line(p unsafe.Pointer)

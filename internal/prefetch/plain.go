//go:build (!amd64 && !arm64) || purego

// Package prefetch asks the processor for memory before it is needed.
package prefetch

import "unsafe"

// Line does nothing on this platform.
func Line(unsafe.Pointer) {}

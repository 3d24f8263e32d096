// Package view converts between strings and bytes without copying.
//
// Both directions are sound as long as nobody writes the bytes while the
// string is in use, which each caller must ensure.
package view

import "unsafe"

// String returns a string that shares b's memory.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes returns a read-only slice that shares s's memory.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

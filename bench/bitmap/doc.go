// Package bitmap measures inred's bitmaps beside bits-and-blooms/bitset and
// kelindar/bitmap. In every name, n is the length in bytes.
//
// Set GODEBUG=cpu.avx512f=off to measure inred's AVX2 kernels on a CPU that has
// AVX-512, and build with -tags purego for plain Go.
package bitmap

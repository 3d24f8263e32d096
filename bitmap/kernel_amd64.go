//go:build !purego

package bitmap

import "golang.org/x/sys/cpu"

// Only tests change these.
var (
	useAVX2   = cpu.X86.HasAVX2
	useAVX512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VPOPCNTDQ && cpu.X86.HasBMI2
)

//go:noinline
func countChunk(b []byte) int64 {
	if useAVX512 {
		return countAVX512(b)
	}
	if n := len(b) &^ 127; useAVX2 && n > 0 {
		return countAVX2(b[:n]) + countPlain(b[n:])
	}
	return countPlain(b)
}

//go:noinline
func spanChunk(b []byte, fill byte) int {
	switch {
	case len(b) < 64:
	case useAVX512:
		return spanAVX512(b, fill)
	case useAVX2:
		return spanAVX2(b, fill)
	}
	return spanPlain(b, fill)
}

//go:noinline
func applyChunk(op Op, dst, x, y []byte) {
	if useAVX512 {
		applyAVX512(op, dst, x, y)
		return
	}
	n := 0
	if useAVX2 {
		n = len(dst) &^ 31
		applyAVX2(op, dst[:n], x, y)
	}
	if n < len(dst) {
		applyPlain(op, dst[n:], x[n:], y[n:])
	}
}

//go:noescape
func countAVX512(b []byte) int64

// countAVX2 takes a positive multiple of 128 bytes.
//
//go:noescape
func countAVX2(b []byte) int64

// spanAVX512 takes at least 64 bytes.
//
//go:noescape
func spanAVX512(b []byte, fill byte) int

// spanAVX2 takes at least 32 bytes.
//
//go:noescape
func spanAVX2(b []byte, fill byte) int

//go:noescape
func applyAVX512(op Op, dst, x, y []byte)

// applyAVX2 takes a multiple of 32 bytes.
//
//go:noescape
func applyAVX2(op Op, dst, x, y []byte)

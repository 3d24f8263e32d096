//go:build !purego

package bitmap

// Every arm64 CPU has NEON. Its kernels take a positive multiple of this many
// bytes, and leave the rest to their plain twins.
const stride = 64

//go:noinline
func countChunk(b []byte) int64 {
	if n := len(b) &^ (stride - 1); n > 0 {
		return countNEON(b[:n]) + countPlain(b[n:])
	}
	return countPlain(b)
}

//go:noinline
func spanChunk(b []byte, fill byte) int {
	n := len(b) &^ (stride - 1)
	if n > 0 {
		n = spanNEON(b[:n], fill)
	}
	return n + spanPlain(b[n:], fill)
}

//go:noinline
func applyChunk(op Op, dst, x, y []byte) {
	n := len(dst) &^ (stride - 1)
	if n > 0 {
		applyNEON(op, dst[:n], x, y)
	}
	applyPlain(op, dst[n:], x[n:], y[n:])
}

//go:noescape
func countNEON(b []byte) int64

// spanNEON rounds its answer down to a multiple of stride.
//
//go:noescape
func spanNEON(b []byte, fill byte) int

//go:noescape
func applyNEON(op Op, dst, x, y []byte)

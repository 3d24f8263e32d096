package bitmap

// The runtime cannot preempt assembly, its own copy and clear included, and the
// collector stops every goroutine while it waits for one. So long inputs go a
// chunk at a time, through a function that is not inlined: its entry is where
// the runtime can step in.
const chunk = 256 << 10

// count returns the number of set bits in b.
func count(b []byte) (n int64) {
	for ; len(b) > chunk; b = b[chunk:] {
		n += countChunk(b[:chunk])
	}
	return n + countChunk(b)
}

// span returns how many bytes at the start of b equal fill.
func span(b []byte, fill byte) (n int) {
	for {
		same := spanChunk(b[n:n+min(len(b)-n, chunk)], fill)
		if n += same; same < chunk {
			return n
		}
	}
}

// apply is applyPlain by the best kernel.
func apply(op Op, dst, x, y []byte) {
	for ; len(dst) > chunk; dst, x, y = dst[chunk:], x[chunk:], y[chunk:] {
		applyChunk(op, dst[:chunk], x[:chunk], y[:chunk])
	}
	applyChunk(op, dst, x, y)
}

// copyPadded copies src to dst, which is no shorter, and clears the rest of dst.
func copyPadded(dst, src []byte) {
	for ; len(dst) > chunk; dst, src = dst[chunk:], src[min(len(src), chunk):] {
		copyChunk(dst[:chunk], src)
	}
	copyChunk(dst, src)
}

//go:noinline
func copyChunk(dst, src []byte) { clear(dst[copy(dst, src):]) }

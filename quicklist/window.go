package quicklist

import "github.com/inred-go/inred/internal/base/alloc"

// window is the slice buf[lo:], which can grow at both ends.
type window[T any] struct {
	buf []T
	lo  int
}

func (w *window[T]) items() []T { return w.buf[w.lo:] }
func (w *window[T]) len() int   { return len(w.buf) - w.lo }

// room returns the free space at one end.
func (w *window[T]) room(front bool) int {
	if front {
		return w.lo
	}
	return cap(w.buf) - len(w.buf)
}

// reserve makes room for n items at one end. It slides the items if that leaves
// enough room to pay for the move, and otherwise calls grow for a new buffer.
func (w *window[T]) reserve(n int, front bool, grow func(need int) []T) {
	if w.room(front) >= n {
		return
	}
	need, buf := w.len()+n, w.buf[:cap(w.buf)]
	if len(buf) < need+need/4 {
		buf = grow(need)
	}
	behind := min(w.room(!front), (len(buf)-need)/4) // the other end may be in use too
	lo := behind
	if front {
		lo = len(buf) - behind - w.len()
	}
	w.moveTo(buf, lo)
}

// moveTo puts the items at buf[lo], where buf may be their present buffer.
func (w *window[T]) moveTo(buf []T, lo int) {
	w.buf, w.lo = buf[:lo+copy(buf[lo:], w.items())], lo
}

// splice replaces the items from i up to j with a gap of n, and returns the
// gap. It moves the items on the shorter side.
func (w *window[T]) splice(i, j, n int, grow func(need int) []T) []T {
	extra, front := n-(j-i), i < w.len()-j
	if extra == 0 {
		return w.items()[i:j]
	}
	if 0 < i && j < w.len() && w.room(front) < extra && w.room(!front) >= extra {
		front = !front
	}
	w.reserve(extra, front, grow)
	old := w.items()
	if front {
		w.lo -= extra
		copy(w.items(), old[:i])
	} else {
		w.buf = w.buf[:len(w.buf)+extra]
		copy(w.items()[i+n:], old[j:])
	}
	return w.items()[i : i+n]
}

// newBytes returns at least n bytes, and all that their size class holds.
func newBytes(n int) []byte { return make([]byte, alloc.Bytes(max(n, 16))) }

// snug returns a copy of b with as little room as can be.
func snug(b []byte) window[byte] {
	buf := newBytes(len(b))
	return window[byte]{buf: buf[:copy(buf, b)]}
}

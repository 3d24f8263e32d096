package quicklist

import (
	"github.com/inred-go/inred/internal/base/pack"
)

// history lets a walk find its place after the list has changed. Walks cannot sign
// up to be told, because any number may run at once.
type history struct {
	version int // rises with every change
	front   int // pushes at the front, less pops there
	gained  int // elements inserted, less those deleted
	editAt  int // the index of the last insert or delete, less front
}

// edited records that delta elements came or went at index i.
func (h *history) edited(i, delta int) {
	if delta != 0 {
		h.gained, h.editAt = h.gained+delta, i-h.front
	}
}

// A walk takes a range of elements from either end, a node at a time.
type walk struct {
	reader
	history      // the list's, when the range was last right
	from, to int // the indexes still to come
}

func (l *List) walk(start, end int) walk {
	l.checkRange(start, end)
	return walk{history: l.history, from: start, to: end}
}

// more reports whether any element is still to come.
func (w *walk) more(l *List) bool {
	if w.version != l.version {
		w.catchUp(l)
	}
	return w.from < w.to
}

// catchUp moves the range with its elements. It takes all inserts and deletes since
// to lie on the same side of each end as the last one did.
func (w *walk) catchUp(l *List) {
	moved, gained, at := l.front-w.front, l.gained-w.gained, l.editAt+l.front
	from, to := w.from+moved, w.to+moved
	if at <= from {
		from = max(from+gained, at)
	}
	if at < to {
		to = max(to+gained, at)
	}
	w.history, w.from, w.to = l.history, max(from, 0), min(to, l.length)
}

// first returns the entries of the node in which the range starts, the offset at
// which it does, and how many of its elements lie there.
func (w *walk) first(l *List) (b []byte, at, n int) {
	k, j := l.locate(w.from)
	b, n = w.entries(l.node(k)), int(l.node(k).count)
	return b, pack.Seek(b, 0, j, n), min(n-j, w.to-w.from)
}

// last is first for the end of the range.
func (w *walk) last(l *List) (b []byte, at, n int) {
	k, j := l.locate(w.to - 1)
	b = w.entries(l.node(k))
	return b, pack.Seek(b, 0, j+1, int(l.node(k).count)), min(j+1, w.to-w.from)
}

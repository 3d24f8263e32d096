package quicklist

import (
	"sync"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/format/lzf"
)

// incompressible marks a node that compression would not make smaller.
const incompressible = -1

// scratch is a buffer for the other form of a node: readers decompress into it,
// so that they need not write to the list.
type scratch struct{ buf []byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// reader gives the entries of one node after another.
type reader struct{ *scratch }

// entries returns n's entries, valid until the next call or close.
func (r *reader) entries(n *node) []byte {
	if n.plainLen <= 0 {
		return n.items()
	}
	if r.scratch == nil {
		r.scratch = scratches.Get().(*scratch)
	}
	r.buf = n.decompress(r.buf[:0])
	return r.buf
}

func (r *reader) close() {
	if r.scratch != nil && cap(r.buf) <= maxNodeBytes {
		scratches.Put(r.scratch)
	}
}

// size returns the length of n's entries.
func (n *node) size() int {
	if n.plainLen > 0 {
		return int(n.plainLen)
	}
	return n.len()
}

func (n *node) decompress(dst []byte) []byte {
	dst, err := lzf.Decompress(dst, n.items(), int(n.plainLen))
	invariants.Must(err)
	return dst
}

// open returns node k, ready to be changed.
func (l *List) open(k int) *node {
	n := l.expand(k)
	l.own(n)
	return n
}

// expand returns node k, no longer compressed.
func (l *List) expand(k int) *node {
	n := l.node(k)
	if n.plainLen > 0 {
		l.setWindow(n, window[byte]{buf: n.decompress(newBytes(n.size())[:0])})
	}
	n.plainLen = 0
	return n
}

// roomy reports whether more than a quarter of n's buffer is room.
func (n *node) roomy() bool { return n.len() < cap(n.buf)-cap(n.buf)/4 }

// clip frees a roomy node's room.
func (l *List) clip(n *node) {
	if alloc.Bytes(max(n.len(), 16)) < cap(n.buf)-cap(n.buf)/4 {
		l.setWindow(n, snug(n.items()))
	}
}

// compress restores invariant 3 after a change to the nodes from lo up to hi,
// which added two nodes at most. The bounds may lie outside the list.
func (l *List) compress(lo, hi int) {
	if l.opts.CompressDepth > 0 {
		l.recompress(lo, hi)
	}
}

func (l *List) recompress(lo, hi int) {
	total := l.dir.len()
	depth := min(l.opts.CompressDepth, total)
	for _, span := range [...][2]int{{0, depth + 3}, {lo, hi}, {total - depth - 3, total}} {
		for k := max(span[0], 0); k < min(span[1], total); k++ {
			if k < depth || k >= total-depth {
				l.expand(k)
			} else if n := l.node(k); n.plainLen == 0 && (lo <= k && k < hi || !l.borders(k)) {
				l.shrink(n)
			}
		}
	}
}

// borders reports whether node k is the next to come within the depth. Pushes
// and pops leave it as it is, or each could compress and the next decompress it.
func (l *List) borders(k int) bool {
	return k == l.opts.CompressDepth || k == l.dir.len()-1-l.opts.CompressDepth
}

func (l *List) shrink(n *node) {
	r := reader{scratches.Get().(*scratch)}
	defer r.close()
	n.plainLen = incompressible
	if r.buf = lzf.Compress(r.buf[:0], n.items()); alloc.Bytes(len(r.buf)) < alloc.Bytes(n.len()) {
		n.plainLen = int32(n.len())
		l.setWindow(n, snug(r.buf))
	}
}

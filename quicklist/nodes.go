package quicklist

import (
	"iter"
	"slices"

	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/ziplist"
)

// Nodes returns the number of nodes that hold elements.
func (l *List) Nodes() int { return len(l.nodes()) }

// EncodedLen returns the length that the elements would have as one ziplist. It
// visits each node.
func (l *List) EncodedLen() int {
	size := pack.FrameLen
	for _, n := range l.nodes() {
		size += n.size()
	}
	return size
}

// Listpacks yields each node as the bytes of a ziplist, which are valid for one
// round of the loop. The loop may change the list, as in [List.All].
func (l *List) Listpacks() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		w := l.walk(0, l.length)
		defer w.close()
		for buf := make([]byte, pack.HeaderLen); w.more(l); {
			b, at, n := w.first(l)
			end := len(b)
			if w.from += n; w.from == w.to {
				end = pack.Skip(b, at, n)
			}
			buf = append(append(buf[:pack.HeaderLen], b[at:end]...), pack.EndByte)
			if pack.Frame(buf, n); !yield(slices.Clip(buf)) {
				return
			}
		}
	}
}

// AppendListpack appends node k to dst as the bytes of a ziplist. It panics
// unless k is less than [List.Nodes].
func (l *List) AppendListpack(dst []byte, k int) []byte {
	n, start := &l.nodes()[k], len(dst)
	dst = slices.Grow(dst, n.size()+pack.FrameLen)[:start+pack.HeaderLen]
	if n.plainLen > 0 {
		dst = n.decompress(dst)
	} else {
		dst = append(dst, n.items()...)
	}
	dst = append(dst, pack.EndByte)
	pack.Frame(dst[start:], int(n.count))
	return dst
}

// PushBackList adds a copy of z's elements at the back. As in Redis they become
// one node whatever the limits, though only up to 1 MiB.
func (l *List) PushBackList(z *ziplist.List) {
	b := z.Bytes()
	switch count := z.Len(); {
	case count > 1 && len(b) > maxNodeBytes:
		l.pushEach(z)
	case count > 0:
		if l.length == 0 {
			l.Clear()
		}
		l.addNode(l.dir.len(), node{window: snug(b[pack.HeaderLen : len(b)-1]), count: int32(count)})
		l.tidy(0, 0)
	}
}

func (l *List) pushEach(z *ziplist.List) {
	for v := range z.All() {
		l.PushBack(v.View())
	}
}

package quicklist

import (
	"fmt"

	"github.com/inred-go/inred/internal/base/pack"
)

// check returns the first broken invariant of 1 to 4, or nil. The fifth depends
// on the list's past, so tests hold it.
func (l *List) check() error {
	var r reader
	defer r.close()
	nodes, depth := l.dir.items(), l.opts.CompressDepth
	length, bytes := 0, 0
	for k := range nodes {
		n := &nodes[k]
		count, shortest, err := pack.Check(r.entries(n))
		if err != nil {
			return fmt.Errorf("invariant 1: node %d: %w", k, err)
		}
		if !shortest || count != int(n.count) || count == 0 && len(nodes) > 1 {
			return fmt.Errorf("invariant 1: node %d counts %d of %d entries, shortest %t", k, n.count, count, shortest)
		}
		if n.first-nodes[0].first != length {
			return fmt.Errorf("invariant 2: node %d starts at %d, not %d", k, n.first-nodes[0].first, length)
		}
		if inner := depth > 0 && k >= depth && k < len(nodes)-depth; inner != (n.plainLen != 0) && (!inner || !l.borders(k)) {
			return fmt.Errorf("invariant 3: node %d of %d is marked %d", k, len(nodes), n.plainLen)
		}
		length, bytes = length+count, bytes+cap(n.buf)
	}
	if length != l.length {
		return fmt.Errorf("invariant 2: %d elements, but a length of %d", length, l.length)
	}
	if bytes != l.bytes {
		return fmt.Errorf("invariant 4: buffers of %d bytes, recorded as %d", bytes, l.bytes)
	}
	return nil
}

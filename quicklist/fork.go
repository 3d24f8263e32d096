package quicklist

import (
	"slices"
	"sync/atomic"
)

// lineage is what a list knows of the forks that may share its buffers.
type lineage struct {
	// epoch rises at each fork. A node of an earlier epoch must not be written to.
	epoch int
	// parted adds up the shared buffers that any of these lists has let go.
	parted *atomic.Int64
	// born is one more than parted was when Fork made this list, or else zero.
	born int64
}

// Fork returns a copy that shares each node with l until one of the two changes
// it. That takes time for each node but not for each element. The two lists may
// then be used by different goroutines.
//
// Fork may run beside reads of l, but not beside Unshared or another Fork.
func (l *List) Fork() *List {
	if l.epoch++; l.parted == nil {
		l.parted = new(atomic.Int64)
	}
	fork := &List{length: l.length, opts: l.opts, lineage: lineage{l.epoch, l.parted, l.parted.Load() + 1}}
	if l.length > 0 {
		fork.dir.buf, fork.bytes = slices.Clone(l.nodes()), l.bytes
	}
	return fork
}

// Unshared estimates how much of a fork's Size it no longer shares with the
// list that it came from. For any other list it is the Size.
func (l *List) Unshared() int {
	if l.born == 0 {
		return l.Size()
	}
	return l.Size() - l.bytes + int(min(l.parted.Load()+1-l.born, int64(l.bytes)))
}

func (l *List) owns(n *node) bool { return n.epoch == l.epoch }

// own gives n a buffer that may be written to.
func (l *List) own(n *node) {
	if !l.owns(n) {
		w := n.window
		w.moveTo(make([]byte, cap(w.buf)), w.lo)
		l.setWindow(n, w)
	}
}

// forget takes n's buffer out of the list's size.
func (l *List) forget(n *node) {
	if l.bytes -= cap(n.buf); !l.owns(n) {
		l.parted.Add(int64(cap(n.buf)))
	}
}

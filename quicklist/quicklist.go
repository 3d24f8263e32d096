package quicklist

import (
	"errors"
	"slices"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/base/pack"
)

const (
	defaultNodeBytes = 8 << 10
	maxNodeBytes     = 1 << 20

	// Redis allows this much for an entry's head and trailer when it asks whether
	// a string fits. Doing the same makes nodes fill up at the same moments.
	entryAllowance = 8
)

// Options shapes a list. Zero fields mean the defaults.
type Options struct {
	// NodeBytes bounds a node's size as a ziplist: 8 KiB by default, and 1 MiB
	// at most. A larger element gets a node to itself.
	NodeBytes int
	// NodeEntries bounds the elements in a node. By default only NodeBytes does.
	NodeEntries int
	// CompressDepth is how many nodes at each end stay uncompressed, and at
	// times one more. By default all nodes do.
	CompressDepth int
}

// List is a double-ended queue of strings. The zero value is an empty list with
// the default Options. It copies strings on their way in and out. Copy one
// with [List.Clone]: go vet reports an assignment.
type List struct {
	_ nocopy.Marker
	state
}

type state struct {
	dir    window[node]
	length int
	bytes  int    // capacity of the nodes' buffers
	spare  []byte // the buffer of a drained node, for the next new one
	outlet outlet // for popped strings
	opts   Options
	lineage
	history
}

// node is a run of entries.
type node struct {
	window[byte]
	first int // may wrap around: only differences count
	count int32
	// plainLen is the length of the entries if the window holds them compressed,
	// and otherwise 0 or incompressible.
	plainLen int32
	epoch    int // the list's, when the node got its buffer
}

// New returns an empty list, or an error if an option is out of range.
func New(opts Options) (*List, error) {
	if min(opts.NodeBytes, opts.NodeEntries, opts.CompressDepth) < 0 || opts.NodeBytes > maxNodeBytes {
		return nil, errors.New("quicklist: options must not be negative, nor NodeBytes above 1 MiB")
	}
	return &List{opts: opts}, nil
}

// Len returns the number of elements.
func (l *List) Len() int { return l.length }

// Size returns the bytes of heap that the list holds.
func (l *List) Size() int { return l.bytes + cap(l.spare) + cap(l.outlet) + alloc.Slice(l.dir.buf) }

// Clear removes all elements and frees their memory. The options stay.
func (l *List) Clear() {
	if l.parted != nil {
		l.parted.Add(int64(l.bytes))
	}
	l.edited(0, -l.length)
	l.version++
	*l = List{opts: l.opts, history: l.history}
}

// Clone returns a copy of the list.
func (l *List) Clone() *List {
	c := &List{length: l.length, opts: l.opts}
	c.dir.buf = slices.Clone(l.nodes())
	for i := range c.dir.buf {
		n := &c.dir.buf[i]
		n.window, n.epoch = snug(n.items()), 0
		c.bytes += cap(n.buf)
	}
	return c
}

// nodes returns the nodes that hold elements.
func (l *List) nodes() []node {
	if l.length == 0 {
		return nil
	}
	return l.dir.items()
}

func (l *List) node(k int) *node { return &l.dir.buf[l.dir.lo+k] }

func (l *List) nodeBytes() int {
	if l.opts.NodeBytes == 0 {
		return defaultNodeBytes
	}
	return l.opts.NodeBytes
}

// within reports whether a node may hold count entries of size bytes in all.
func (l *List) within(size, count int) bool {
	return size <= l.nodeBytes()-pack.FrameLen && uint(count-1) <= uint(l.opts.NodeEntries-1)
}

// takes reports whether node k exists and has room for s.
func (l *List) takes(k int, s string) bool {
	if k < 0 || k >= l.dir.len() {
		return false
	}
	n := l.node(k)
	return n.count == 0 || l.fits(n, n.size(), s)
}

// fits reports whether n, whose entries take size bytes, has room for s.
func (l *List) fits(n *node, size int, s string) bool {
	return l.within(size+len(s)+entryAllowance, int(n.count)+1)
}

// locate returns the node that holds element i, and the element's index in it.
func (l *List) locate(i int) (k, j int) {
	if uint(i) >= uint(l.length) {
		panic("quicklist: index out of range")
	}
	nodes := l.dir.items()
	origin := nodes[0].first
	for n := len(nodes); n > 1; n -= n / 2 {
		if nodes[k+n/2].first-origin <= i {
			k += n / 2
		}
	}
	return k, i - (nodes[k].first - origin)
}

// recount records that node k gained delta elements.
func (l *List) recount(k, delta int) {
	l.node(k).count += int32(delta)
	l.length += delta
	l.renumber(k, k+1)
}

// renumber restores invariant 2 after the counts of the nodes from lo up to hi
// have changed, keeping the numbers on the longer side.
func (l *List) renumber(lo, hi int) {
	nodes := l.dir.items()
	if hi < len(nodes)-lo {
		for k := min(hi, len(nodes)-1) - 1; k >= 0; k-- {
			nodes[k].first = nodes[k+1].first - int(nodes[k].count)
		}
		return
	}
	for k := max(lo, 1); k < len(nodes); k++ {
		nodes[k].first = nodes[k-1].first + int(nodes[k-1].count)
	}
}

// addNode puts n before node k.
func (l *List) addNode(k int, n node) {
	n.epoch = l.epoch
	l.respace(k, k, 1)[0] = n
	l.bytes += cap(n.buf)
	l.length += int(n.count)
	l.renumber(k, k+1)
}

// dropNodes removes the nodes from lo up to hi.
func (l *List) dropNodes(lo, hi int) {
	for _, n := range l.dir.items()[lo:hi] {
		l.forget(&n)
		l.length -= int(n.count)
	}
	l.respace(lo, hi, 0)
	l.clipNodes()
	l.spare = nil
	l.renumber(lo, lo)
}

// clipNodes shrinks an array of nodes that is mostly room.
func (l *List) clipNodes() {
	if n := l.dir.len(); n < cap(l.dir.buf)/4 {
		l.dir.moveTo(newNodes(n), 0)
	}
}

// respace is splice on the nodes. It clears the slots that they leave, which
// would keep buffers alive.
func (l *List) respace(lo, hi, n int) []node {
	old := l.dir
	gap := l.dir.splice(lo, hi, n, newNodes)
	if cap(old.buf) == cap(l.dir.buf) {
		clear(old.buf[old.lo:min(max(l.dir.lo, old.lo), len(old.buf))])
		clear(old.buf[min(max(len(l.dir.buf), old.lo), len(old.buf)):])
	}
	return gap
}

func newNodes(need int) []node { return make([]node, need+need/2) }

// setWindow gives n another buffer.
func (l *List) setWindow(n *node, w window[byte]) {
	l.forget(n)
	l.bytes += cap(w.buf)
	n.window, n.epoch = w, l.epoch
}

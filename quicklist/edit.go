package quicklist

import (
	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/ziplist"
)

// mergeReach is how far from a split node the changes of merging can lie.
const mergeReach = 4

// Set replaces element i with s. It panics if i is out of range.
func (l *List) Set(i int, s string) {
	checkLen(s)
	k, j := l.locate(i)
	n, v := l.open(k), pack.Parse(s)
	at := n.offset(j)
	next := pack.Next(n.items(), at)
	if extra := v.Size() - (next - at); extra <= 0 || n.count == 1 || l.within(n.len()+extra, int(n.count)) {
		pack.Put(l.splice(n, at, next, v.Size()), v)
	} else {
		l.split(k, j+1)
		k = l.split(k, j)
		l.setWindow(l.node(k), single(v).window)
		l.merge(k)
	}
	l.tidy(k-mergeReach, k+mergeReach)
}

// InsertBefore adds s before element i. It panics if i is out of range.
func (l *List) InsertBefore(i int, s string) { l.insert(i, 0, s) }

// InsertAfter adds s after element i. It panics if i is out of range.
func (l *List) InsertAfter(i int, s string) { l.insert(i, 1, s) }

// insert adds s on one side of element i: 0 for before, 1 for after.
func (l *List) insert(i, side int, s string) {
	checkLen(s)
	k, j := l.locate(i)
	j += side
	l.edited(i+side, 1)
	if l.takes(k, s) {
		l.put(k, j, s)
		l.tidy(k, k+1)
		return
	}
	// Cut the node there, and offer s to whatever lies across the cut from i.
	inside := 0 < j && j < int(l.node(k).count)
	cut := l.split(k, j)
	switch {
	case side == 1 && l.takes(cut, s):
		l.put(cut, 0, s)
	case side == 0 && l.takes(cut-1, s):
		l.put(cut-1, int(l.node(cut-1).count), s)
	default:
		l.addNode(cut, single(pack.Parse(s)))
	}
	if k, _ = l.locate(i + 1 - side); inside && len(s) <= l.nodeBytes() {
		l.merge(k)
	}
	l.tidy(k-mergeReach, k+mergeReach)
}

// offset returns where element j starts in the entries of an open node.
func (n *node) offset(j int) int { return pack.Seek(n.items(), 0, j, int(n.count)) }

// single returns a node that holds v alone.
func single(v pack.Value) node {
	buf := newBytes(v.Size())
	return node{window: window[byte]{buf: buf[:pack.Put(buf, v)]}, count: 1}
}

// put makes s element j of node k.
func (l *List) put(k, j int, s string) {
	n, v := l.open(k), pack.Parse(s)
	at := n.offset(j)
	pack.Put(l.splice(n, at, at, v.Size()), v)
	l.recount(k, 1)
}

// splice replaces n's bytes from i up to j with a gap of size bytes.
func (l *List) splice(n *node, i, j, size int) []byte {
	l.bytes -= cap(n.buf)
	gap := n.splice(i, j, size, newBytes)
	l.bytes += cap(n.buf)
	return gap
}

// split makes element j of node k the first of a node, and returns that node's
// index. If j is the node's count, that is the index of the next node.
func (l *List) split(k, j int) int {
	if j == 0 {
		return k
	}
	if moved := int(l.node(k).count) - j; moved > 0 {
		n := l.open(k)
		at := n.offset(j)
		right := node{window: snug(n.items()[at:]), count: int32(moved)}
		n.buf = n.buf[:n.lo+at]
		l.recount(k, -moved)
		l.addNode(k+1, right)
	}
	return k + 1
}

// merge joins the nodes within two of node k where they fit, outer pairs first.
func (l *List) merge(k int) {
	if l.join(k - 2) {
		k--
	}
	l.join(k + 1)
	if l.join(k - 1) {
		k--
	}
	l.join(k)
}

// join moves the elements of node k+1 to node k, if both exist and they fit.
func (l *List) join(k int) bool {
	if k < 0 || k+1 >= l.dir.len() {
		return false
	}
	left, right := l.node(k), l.node(k+1)
	if !l.within(left.size()+right.size(), int(left.count+right.count)) {
		return false
	}
	l.open(k)
	l.expand(k + 1)
	copy(l.splice(left, left.len(), left.len(), right.len()), right.items())
	left.count, right.count = left.count+right.count, 0
	l.dropNodes(k+1, k+2)
	return true
}

// Delete removes the elements from start up to but excluding end. It panics if
// that range is not within the list.
func (l *List) Delete(start, end int) {
	if l.checkRange(start, end); start == end {
		return
	}
	l.edited(start, start-end)
	lo, i := l.locate(start)
	hi, j := l.locate(end - 1)
	if lo == hi {
		l.cut(lo, i, j+1)
	} else {
		l.cut(hi, 0, j+1)
		l.dropNodes(lo+1, hi)
		l.cut(lo, i, int(l.node(lo).count))
	}
	l.tidy(lo, lo+2)
}

// cut removes node k's elements from i up to j. An emptied node goes too, unless
// it is the only one.
func (l *List) cut(k, i, j int) {
	if j-i == int(l.node(k).count) && l.dir.len() > 1 {
		l.dropNodes(k, k+1)
		return
	}
	n := l.open(k)
	l.splice(n, n.offset(i), n.offset(j), 0)
	l.recount(k, i-j)
}

// DeleteFunc removes the elements from start up to but excluding end for which
// del returns true, and returns how many. It panics if that range is not within
// the list. del gets a view that is valid during the call, and must not use the
// list.
func (l *List) DeleteFunc(start, end int, del func(ziplist.Value) bool) int {
	if l.checkRange(start, end); start == end {
		return 0
	}
	var r reader
	defer r.close()
	before := l.length
	lo, j := l.locate(start)
	k, kept := lo, lo
	for left := end - start; left > 0; k, j = k+1, 0 {
		n := l.node(k)
		visit := min(left, int(n.count)-j)
		left -= visit
		if l.filter(k, r.entries(n), j, visit, del); n.count > 0 {
			// Emptied nodes gather behind the kept ones, to go in one move.
			*n, *l.node(kept) = *l.node(kept), *n
			kept++
		}
	}
	l.dropNodes(kept, k)
	l.renumber(lo, kept)
	l.edited(start, l.length-before)
	l.tidy(lo, kept)
	return before - l.length
}

// filter offers del count elements of node k from element j on. The node's
// entries are b, which may be a copy.
func (l *List) filter(k int, b []byte, j, count int, del func(ziplist.Value) bool) {
	n := l.node(k)
	at := pack.Seek(b, 0, j, int(n.count))
	kept, removed := at, 0
	for range count {
		v, next := pack.Read(b, at)
		if del(export(v)) {
			if removed++; removed == 1 && n.plainLen <= 0 {
				l.own(n)
				b = n.items()
			}
		} else if kept += next - at; removed > 0 {
			copy(b[kept-(next-at):], b[at:next])
		}
		at = next
	}
	if removed == 0 {
		return
	}
	kept += copy(b[kept:], b[at:])
	if n.plainLen > 0 {
		l.setWindow(n, snug(b[:kept]))
	} else {
		n.buf = n.buf[:n.lo+kept]
	}
	n.plainLen = 0
	n.count -= int32(removed)
	l.length -= removed
}

func (l *List) checkRange(start, end int) {
	if start < 0 || start > end || end > l.length {
		panic("quicklist: range out of bounds")
	}
}

// tidy ends a change to the nodes from lo up to hi, bounds which may lie
// outside the list.
func (l *List) tidy(lo, hi int) {
	l.version++
	last := l.dir.len() - 1
	for k := max(lo, 0); k < min(hi, last+1); k++ {
		// The ends keep more room, or a capped list would reallocate at each trim.
		if n := l.node(k); 0 < k && k < last || cap(n.buf) > max(4*n.len()+idleBytes, min(last, 1)*2*l.nodeBytes()) {
			l.clip(n)
		}
	}
	l.compress(lo, hi)
	l.verify()
}

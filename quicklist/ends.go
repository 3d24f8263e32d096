package quicklist

import (
	"github.com/inred-go/inred/internal/invariants"
	"github.com/inred-go/inred/internal/pack"
	"github.com/inred-go/inred/ziplist"
)

// From this many nodes on, an idle buffer is a small part of a list. So new
// nodes start at full size, and a drained one is kept for reuse.
const longList = 8

// A list of one node keeps a buffer of up to this size however little is in it.
const idleBytes = 512

// PushBack adds s at the back.
func (l *List) PushBack(s string) {
	v := pack.Parse(s)
	size, k := v.Size(), l.dir.len()-1
	if !l.takes(k, s) || l.node(k).room(false) < size {
		k = l.prepare(s, size, false)
	}
	n := l.node(k)
	at := len(n.buf)
	n.buf = n.buf[:at+size]
	pack.Put(n.buf[at:], v)
	n.count++
	l.length++
	l.verify()
}

// PushFront adds s at the front.
func (l *List) PushFront(s string) {
	v := pack.Parse(s)
	size := v.Size()
	if !l.takes(0, s) || l.node(0).room(true) < size {
		l.prepare(s, size, true)
	}
	n := l.node(0)
	n.lo -= size
	pack.Put(n.items(), v)
	n.first--
	n.count++
	l.length++
	l.verify()
}

// prepare makes room for s, an entry of size bytes, in the node at one end,
// and returns that node's index.
func (l *List) prepare(s string, size int, front bool) int {
	checkLen(s)
	k := l.end(front)
	if !l.takes(k, s) {
		l.extend(size, front)
		k = l.end(front)
	}
	n := l.node(k)
	l.bytes -= cap(n.buf)
	n.reserve(size, front, func(need int) []byte {
		if n.room(!front) >= size {
			return newBytes(need + need/2) // a queue, which needs room to slide in
		}
		return newBytes(max(need, min(2*need, l.nodeBytes())))
	})
	l.bytes += cap(n.buf)
	return k
}

func checkLen(s string) {
	if len(s) > ziplist.MaxBytes-2*pack.FrameLen-entryAllowance {
		panic("quicklist: string too long")
	}
}

func (l *List) end(front bool) int {
	if front {
		return 0
	}
	return l.dir.len() - 1
}

// extend adds an empty node at one end, for an entry of size bytes.
func (l *List) extend(size int, front bool) {
	var fresh node
	if l.dir.len() > 0 {
		full := l.node(l.end(front))
		l.clip(full)
		if want := max(size, min(full.size(), l.nodeBytes())); l.dir.len() >= longList {
			if fresh.buf, l.spare = l.spare, nil; cap(fresh.buf) < want {
				fresh.buf = newBytes(want)[:0]
			}
		}
	}
	if front {
		fresh.buf, fresh.lo = fresh.buf[:cap(fresh.buf)], cap(fresh.buf)
		l.addNode(0, fresh)
	} else {
		l.addNode(l.dir.len(), fresh)
	}
	l.compress(0, 0)
}

// PopFront removes and returns the first element, or false if there is none.
func (l *List) PopFront() (string, bool) {
	if l.length == 0 {
		return "", false
	}
	n := l.node(0)
	v, next := pack.Read(n.buf, n.lo)
	s := v.String()
	n.lo = next
	n.first++
	l.popped(n, 0)
	return s, true
}

// PopBack removes and returns the last element, or false if there is none.
func (l *List) PopBack() (string, bool) {
	if l.length == 0 {
		return "", false
	}
	k := l.dir.len() - 1
	n := l.node(k)
	at := pack.Prev(n.buf, len(n.buf))
	v, _ := pack.Read(n.buf, at)
	s := v.String()
	n.buf = n.buf[:at]
	l.popped(n, k)
	return s, true
}

func (l *List) popped(n *node, k int) {
	n.count--
	l.length--
	if n.count == 0 || int(n.count) == l.length && cap(n.buf) > 8*n.len()+idleBytes {
		l.release(k)
	}
	l.verify()
}

// release frees what the node at one end no longer needs.
func (l *List) release(k int) {
	n := l.node(k)
	if l.dir.len() == 1 {
		if cap(n.buf) > idleBytes {
			l.setWindow(n, snug(n.items()))
		}
		return
	}
	if cap(n.buf) < 2*l.nodeBytes() {
		l.spare = n.buf[:0]
	}
	l.dropNodes(k, k+1)
	l.compress(0, 0)
}

// Front returns the first element, or false if there is none.
func (l *List) Front() (string, bool) {
	if l.length == 0 {
		return "", false
	}
	return l.At(0), true
}

// Back returns the last element, or false if there is none.
func (l *List) Back() (string, bool) {
	if l.length == 0 {
		return "", false
	}
	return l.At(l.length - 1), true
}

func (l *List) verify() {
	if invariants.Enabled {
		invariants.Must(l.check())
	}
}

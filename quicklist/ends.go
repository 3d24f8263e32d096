package quicklist

import (
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/ziplist"
)

// A list keeps an idle buffer of up to this size however short it is.
const idleBytes = 512

// PushBack adds s at the back.
func (l *List) PushBack(s string) {
	if size := len(s) + 2; l.length > 0 && pack.IsShort(s) {
		n := &l.dir.buf[len(l.dir.buf)-1]
		if !l.fits(n, n.len(), s) {
			n = l.extend(n, size, false)
		}
		if at := len(n.buf); at+size <= cap(n.buf) && l.owns(n) {
			n.buf = n.buf[:at+size]
			l.pushed(n)
			pack.PutShort(n.buf[at:], s)
			l.verify()
			return
		}
	}
	l.push(s, false)
}

// PushFront adds s at the front.
func (l *List) PushFront(s string) {
	if size := len(s) + 2; l.length > 0 && pack.IsShort(s) {
		n := l.node(0)
		if !l.fits(n, n.len(), s) {
			n = l.extend(n, size, true)
		}
		if size <= n.lo && l.owns(n) {
			n.lo -= size
			n.first--
			l.front++
			l.pushed(n)
			pack.PutShort(n.items(), s)
			l.verify()
			return
		}
	}
	l.push(s, true)
}

func (l *List) pushed(n *node) {
	n.count++
	l.length++
	l.version++
}

// push is the general case of PushBack and PushFront.
func (l *List) push(s string, front bool) {
	checkLen(s)
	v := pack.Parse(s)
	size := v.Size()
	var n *node
	if l.dir.len() > 0 {
		n = l.node(l.end(front))
	}
	if n == nil || n.count > 0 && !l.fits(n, n.len(), s) {
		n = l.extend(n, size, front)
	}
	if l.own(n); n.room(front) < size {
		l.makeRoom(n, size, front)
	}
	at := len(n.buf)
	if front {
		n.lo -= size
		n.first--
		l.front++
		at = n.lo
	} else {
		n.buf = n.buf[:at+size]
	}
	pack.Put(n.buf[at:], v)
	l.pushed(n)
	l.verify()
}

func (l *List) makeRoom(n *node, size int, front bool) {
	l.bytes -= cap(n.buf)
	n.reserve(size, front, func(need int) []byte {
		if n.room(!front) >= size {
			return newBytes(need + need/2) // a queue, which needs room to slide in
		}
		return newBytes(max(need, min(2*need, l.nodeBytes())))
	})
	l.bytes += cap(n.buf)
}

const maxLen = ziplist.MaxBytes - 2*pack.FrameLen - entryAllowance

func checkLen(s string) {
	if len(s) > maxLen {
		panic("quicklist: string too long")
	}
}

func (l *List) end(front bool) int {
	if front {
		return 0
	}
	return l.dir.len() - 1
}

// extend adds an empty node at one end, beyond full, for an entry of size bytes.
func (l *List) extend(full *node, size int, front bool) *node {
	buf, first := l.spare, 0
	if full != nil {
		if first = full.first; !front {
			first += int(full.count)
		}
		// Expect another node like the last, but risk only a part of the list's size.
		if want := max(size, min(full.len(), l.nodeBytes(), l.bytes/8)); cap(buf) < want {
			buf = newBytes(want)[:0]
		}
	}
	l.spare = nil
	l.bytes += cap(buf)
	if l.dir.room(front) == 0 {
		l.dir.reserve(1, front, newNodes)
		clear(l.dir.buf[:l.dir.lo])
		clear(l.dir.buf[len(l.dir.buf):cap(l.dir.buf)])
	}
	// A pop may make full the end again, so it is its neighbour that is clipped.
	k, settled := 0, 2
	if front {
		l.dir.lo--
		buf = buf[:cap(buf)]
	} else {
		k = l.dir.len()
		settled = k - 2
		l.dir.buf = l.dir.buf[:len(l.dir.buf)+1]
	}
	n := l.node(k)
	n.buf, n.lo, n.first, n.epoch = buf, len(buf), first, l.epoch
	if l.dir.len() > 2 && l.node(settled).roomy() {
		l.clip(l.node(settled))
	}
	l.compress(0, 0)
	return n
}

// PopFront removes and returns the first element, or false if there is none.
// Short strings that are popped in a row share allocations of 256 bytes.
func (l *List) PopFront() (string, bool) {
	if l.length == 0 {
		return "", false
	}
	n := l.node(0)
	s, size := l.take(n.buf, n.lo)
	n.lo += size
	n.first++
	l.front--
	if l.popped(n) {
		l.release(true)
	}
	l.verify()
	return s, true
}

// PopBack is PopFront for the last element.
func (l *List) PopBack() (string, bool) {
	if l.length == 0 {
		return "", false
	}
	n := &l.dir.buf[len(l.dir.buf)-1]
	at := pack.Prev(n.buf, len(n.buf))
	s, _ := l.take(n.buf, at)
	n.buf = n.buf[:at]
	if l.popped(n) {
		l.release(false)
	}
	l.verify()
	return s, true
}

// take returns a copy of the text of the entry at b[at], and the entry's size.
func (l *List) take(b []byte, at int) (string, int) {
	if text, ok := pack.ReadShort(b, at); ok {
		return l.outlet.copy(text), len(text) + 2
	}
	v, next := pack.Read(b, at)
	return l.outlet.text(export(v)), next - at
}

// popped counts a pop from n, and reports whether there is memory to release.
func (l *List) popped(n *node) bool {
	n.count--
	l.length--
	l.version++
	return n.count == 0 || int(n.count) == l.length && cap(n.buf) > 8*n.len()+idleBytes
}

// release frees what the node at one end no longer needs.
func (l *List) release(front bool) {
	n := l.node(l.end(front))
	if l.dir.len() == 1 {
		if l.spare = nil; cap(n.buf) > idleBytes {
			l.setWindow(n, snug(n.items()))
		}
		return
	}
	l.forget(n)
	if l.owns(n) && cap(n.buf) <= min(l.bytes/2, 2*l.nodeBytes()) {
		l.spare = n.buf[:0]
	}
	if *n = (node{}); front {
		l.dir.lo++
	} else {
		l.dir.buf = l.dir.buf[:len(l.dir.buf)-1]
	}
	l.clipNodes()
	l.compress(0, 0)
}

// Front returns the first element, or false if there is none.
func (l *List) Front() (string, bool) {
	if l.length == 0 {
		return "", false
	}
	v, _ := pack.Read(l.node(0).items(), 0)
	return v.String(), true
}

// Back returns the last element, or false if there is none.
func (l *List) Back() (string, bool) {
	if l.length == 0 {
		return "", false
	}
	b := l.node(l.end(false)).items()
	v, _ := pack.Read(b, pack.Prev(b, len(b)))
	return v.String(), true
}

// verify leaves out long lists, whose checks would take too long.
func (l *List) verify() {
	if invariants.Enabled && l.Len() <= 2000 {
		invariants.Must(l.check())
	}
}

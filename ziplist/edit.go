package ziplist

import (
	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/base/pack"
)

// MaxBytes bounds the encoded length of a list. Growing past it panics.
const MaxBytes = 1<<31 - 1<<16

// Up to this size, the allocator's size classes are all the slack a list gets.
const snugBytes = 4 << 10

// Append adds values at the back.
func (l *List) Append(values ...Value) {
	if len(values) == 0 {
		return
	}
	at, count := l.EncodedLen()-1, l.headerCount()+len(values)
	size := checkedSize(int64(at+1) + encodedLen(values))
	if size > cap(l.buf) {
		l.buf = withCap(l.buf, roomFor(size))
	}
	l.buf = l.buf[:size]
	put(l.buf[at:], values)
	l.seal(count)
}

func encodedLen(values []Value) (n int64) {
	for i := range values {
		n += int64(values[i].v.Size())
	}
	return n
}

func put(b []byte, values []Value) {
	for i := range values {
		b = b[pack.Put(b, values[i].v):]
	}
}

// AppendString adds s at the back.
func (l *List) AppendString(s string) {
	end := len(l.buf) - 1
	if size := end + len(s) + 3; end > 0 && size <= cap(l.buf) && size <= MaxBytes && pack.IsShort(s) {
		l.buf = l.buf[:size]
		pack.PutShort(l.buf[end:], s)
		l.seal(l.headerCount() + 1)
		return
	}
	l.Append(String(s))
}

// AppendInt adds n at the back.
func (l *List) AppendInt(n int64) { l.Append(Int(n)) }

// Insert adds values before c, or at the back if c is End, and returns the
// cursor of the first of them.
func (l *List) Insert(c Cursor, values ...Value) Cursor { return l.Splice(c, 0, values...) }

// Replace overwrites the element at c, which stays valid. It panics if c is End.
func (l *List) Replace(c Cursor, v Value) {
	old := l.buf[c.offset():pack.Next(l.buf, int(c))]
	if v.v.Size() == len(old) && !within(v.v.Str, l.buf) {
		pack.Put(old, v.v)
		return
	}
	l.Splice(c, 1, v)
}

// Delete removes up to n elements from c on, and returns the cursor of the
// element that followed them, or End.
func (l *List) Delete(c Cursor, n int) Cursor {
	if count := l.headerCount(); n == 1 && c != End && count < pack.ManyEntries {
		rest := l.buf[pack.Next(l.buf, int(c)):]
		if size := int(c) + len(rest); !wasteful(size, cap(l.buf)) {
			copy(l.buf[c:], rest)
			l.buf = l.buf[:size]
			l.seal(count - 1)
			return l.cursor(int(c))
		}
	}
	return l.Splice(c, n)
}

// Splice replaces up to n elements from c on with values, moving the rest of
// the list once. It returns the cursor of what then stands in c's place, or
// End. The values may be views of the list itself.
func (l *List) Splice(c Cursor, n int, values ...Value) Cursor {
	old := l.buf
	if c == End {
		at := l.EncodedLen() - 1
		l.Append(values...)
		return l.cursor(at)
	}
	from, count := int(c), l.headerCount()
	to, removed := from, 0
	for ; removed < n && to < len(old)-1; removed++ {
		to = pack.Next(old, to)
	}
	size := checkedSize(int64(len(old)-(to-from)) + encodedLen(values))
	aliased := false
	for i := range values {
		aliased = aliased || within(values[i].v.Str, old[from:])
	}
	moved := aliased || size > cap(old) || size < len(old) && wasteful(size, cap(old))
	if moved {
		l.buf = withCap(old[:from], roomFor(size))
	}
	l.buf = l.buf[:size]
	if rest := old[to:]; len(rest) > 1 && (moved || size != len(old)) {
		copy(l.buf[size-len(rest):], rest)
	}
	put(l.buf[from:], values)
	if count == pack.ManyEntries && removed > len(values) {
		count = pack.Count(l.body()[pack.HeaderLen:])
	} else {
		count += len(values) - removed
	}
	l.seal(count)
	return l.cursor(from)
}

// DeleteFunc walks the list in groups of stride elements, and removes each
// group for whose first cursor del returns true. It returns how many groups it
// removed. del may read its own group and later ones, and nothing else.
func (l *List) DeleteFunc(stride int, del func(Cursor) bool) int {
	if stride < 1 {
		panic("ziplist: stride must be positive")
	}
	body, kept, groups := l.body(), pack.HeaderLen, 0
	for at := kept; at < len(body); {
		next := pack.Skip(body, at, stride)
		if del(Cursor(at)) {
			groups++
		} else if kept += next - at; groups > 0 {
			copy(body[kept-(next-at):], body[at:next])
		}
		at = next
	}
	if groups > 0 {
		l.buf = l.buf[:kept+1]
		l.seal(pack.Count(body[pack.HeaderLen:kept]))
		if wasteful(len(l.buf), cap(l.buf)) {
			l.Clip()
		}
	}
	return groups
}

// Grow makes room for n more encoded bytes.
func (l *List) Grow(n int) {
	if size := checkedSize(int64(l.EncodedLen()) + int64(n)); n > 0 && size > cap(l.buf) {
		l.buf = withCap(l.Bytes(), size)
	}
}

// Clip gives back the capacity that the list does not need.
func (l *List) Clip() {
	if alloc.Bytes(len(l.buf)) < cap(l.buf) {
		l.buf = withCap(l.buf, len(l.buf))
	}
}

// Clear removes all elements and frees their memory.
func (l *List) Clear() { l.buf = nil }

// seal ends a change that has left count entries in place.
func (l *List) seal(count int) {
	pack.Frame(l.buf, count)
	if invariants.Enabled {
		invariants.Must(l.check())
	}
}

func checkedSize(size int64) int {
	if size > MaxBytes {
		panic("ziplist: list too large")
	}
	return int(size)
}

// roomFor returns the capacity to ask for when a list reaches size bytes.
func roomFor(size int) int {
	if size <= snugBytes {
		return size
	}
	return size + min((size-snugBytes)/8, MaxBytes-size)
}

// wasteful leaves a margin, so that a list that hovers at one size stays put.
func wasteful(size, capacity int) bool { return size < capacity/2-32 }

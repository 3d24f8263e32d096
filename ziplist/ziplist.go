package ziplist

import (
	"encoding/binary"
	"slices"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/base/pack"
)

var le = binary.LittleEndian

// List is a sequence of strings and integers. The zero value is an empty list.
// Copy one with [List.Clone]: go vet reports an assignment.
type List struct {
	_ nocopy.Marker
	state
}

type state struct {
	buf []byte // nil, or a whole listpack
}

// Cursor is the offset of an element in [List.Bytes]. A change to the list
// invalidates the cursors that come after the place of the change.
type Cursor int

// End is the cursor of no element. Walks in both directions finish there.
const End Cursor = 0

// Len returns the number of elements. From 65,535 on it has to count them.
func (l *List) Len() int {
	if n := l.headerCount(); n < pack.ManyEntries {
		return n
	}
	return pack.Count(l.body()[pack.HeaderLen:])
}

func (l *List) headerCount() int {
	if len(l.buf) < pack.FrameLen {
		return 0
	}
	return int(le.Uint16(l.buf[4:]))
}

// body returns the bytes up to the end byte, so that cursors index it.
func (l *List) body() []byte { return l.buf[:max(len(l.buf)-1, 0)] }

// Size returns the bytes of heap that the list holds.
func (l *List) Size() int { return cap(l.buf) }

// EncodedLen returns the length of [List.Bytes].
func (l *List) EncodedLen() int { return max(len(l.buf), pack.FrameLen) }

// Clone returns a copy of the list with no more capacity than it needs.
func (l *List) Clone() *List { return &List{buf: withCap(l.buf, len(l.buf))} }

// withCap copies b to the smallest allocation that holds n bytes.
func withCap(b []byte, n int) []byte {
	if n == 0 {
		return nil
	}
	// Smaller blocks share 16 bytes with strangers, and any may keep them alive.
	fresh := make([]byte, alloc.Bytes(max(n, 16)))
	copy(fresh, b)
	return fresh[:len(b)]
}

// cursor returns the cursor for an offset that may be that of the end byte.
func (l *List) cursor(at int) Cursor {
	if at >= len(l.buf)-1 {
		return End
	}
	return Cursor(at)
}

// First returns the cursor of the first element, or End.
func (l *List) First() Cursor { return l.cursor(pack.HeaderLen) }

// Last returns the cursor of the last element, or End.
func (l *List) Last() Cursor { return l.Prev(End) }

// Next returns the cursor after the element at c, or End.
func (l *List) Next(c Cursor) Cursor { return l.cursor(pack.Next(l.buf, c.offset())) }

// Prev returns the cursor before c, or End. The last element is before End.
func (l *List) Prev(c Cursor) Cursor {
	at := int(c)
	if c == End {
		at = len(l.buf) - 1
	}
	if at <= pack.HeaderLen {
		return End
	}
	return Cursor(pack.Prev(l.buf, at))
}

func (c Cursor) offset() int {
	if c == End {
		panic("ziplist: no element at End")
	}
	return int(c)
}

// Skip returns the cursor n elements after c, or End if there are fewer.
func (l *List) Skip(c Cursor, n int) Cursor {
	if c == End {
		return End
	}
	return l.cursor(pack.Skip(l.body(), int(c), n))
}

// Seek returns the cursor of element i, or End if there is none. Negative
// indexes count from the back, where the last element is -1.
func (l *List) Seek(i int) Cursor {
	n := l.Len()
	if i < 0 {
		i += n
	}
	if i < 0 || i >= n {
		return End
	}
	return Cursor(pack.Seek(l.body(), pack.HeaderLen, i, n))
}

// At returns the element at c. It panics if c is End.
func (l *List) At(c Cursor) Value {
	v, _ := pack.Read(l.buf, c.offset())
	return Value{v}
}

// Read is At and Next in one step.
func (l *List) Read(c Cursor) (Value, Cursor) {
	v, next := pack.Read(l.buf, c.offset())
	return Value{v}, l.cursor(next)
}

// Find returns the cursor of the first element that equals v, or End. It looks
// at the first element and every stride-th after it: a stride of 2 searches the
// fields of a list of fields and values.
func (l *List) Find(v Value, stride int) Cursor {
	c, _ := l.Locate(l.First(), v, stride)
	return c
}

// Locate is Find from the element at c on. It also returns how many strides lie
// between c and the match.
func (l *List) Locate(c Cursor, v Value, stride int) (found Cursor, strides int) {
	if stride < 1 {
		panic("ziplist: stride must be positive")
	}
	if c == End {
		return End, 0
	}
	at, strides := pack.Find(l.body(), int(c), v.v, stride)
	return Cursor(max(at, 0)), strides
}

// Bytes returns the listpack as a read-only view, valid until the list changes.
func (l *List) Bytes() []byte {
	if l.buf == nil {
		return []byte{pack.FrameLen, 0, 0, 0, 0, 0, pack.EndByte}
	}
	return slices.Clip(l.buf)
}

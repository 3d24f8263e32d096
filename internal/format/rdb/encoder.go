package rdb

import (
	"encoding"
	"math"

	"github.com/inred-go/inred/internal/base/view"
)

// An Encoder appends one value to a buffer that already has its key, and a byte
// for its type.
type Encoder struct {
	buf    []byte
	start  int // of the record in buf
	typeAt int
	typ    Type

	// An extension's frame repeats these.
	key      string
	deadline int64
}

// SetType sets the value's type, which is [TypeString] until then. Call it
// before the first [Writer.Flush]. Later steps may repeat the call.
func (e *Encoder) SetType(t Type) {
	if t != e.typ { // a Flush may have sent the byte
		e.typ, e.buf[e.typeAt] = t, byte(t)
	}
}

// Type returns the value's type.
func (e *Encoder) Type() Type { return e.typ }

// Len returns the bytes in the buffer, by which a long value can pace its steps.
func (e *Encoder) Len() int { return len(e.buf) }

// Int64 writes eight bytes, lowest first.
func (e *Encoder) Int64(n int64) { e.buf = le.AppendUint64(e.buf, uint64(n)) }

// Length writes a number of variable size.
func (e *Encoder) Length(n uint64) { e.buf = appendLength(e.buf, n) }

// Count is Length for a number of elements.
func (e *Encoder) Count(n int) { e.Length(uint64(n)) }

// Text writes a string.
func (e *Encoder) Text(s string) {
	if len(s) < len14 {
		e.buf = append(e.buf, byte(len(s)))
	} else {
		e.Count(len(s))
	}
	e.buf = append(e.buf, s...)
}

// Blob writes a string that holds an encoded structure.
func (e *Encoder) Blob(b []byte) { e.Text(view.String(b)) }

// Append writes the bytes of a structure, with no length before them.
func (e *Encoder) Append(structure encoding.BinaryAppender) (err error) {
	e.buf, err = structure.AppendBinary(e.buf)
	return err
}

// Aux writes an auxiliary field after a value. Redis skips it.
func (e *Encoder) Aux(name string, data []byte) {
	e.buf = appendString(append(e.buf, opAux), name)
	e.Blob(data)
}

// Extension writes the whole of a value that Redis has no type for.
func (e *Encoder) Extension(x Extension, data string) {
	head := le.AppendUint64(append(make([]byte, 0, 64), byte(x)), uint64(e.deadline))
	head = appendString(head, e.key)
	e.typ, e.buf = TypeExtension, appendString(append(e.buf[:e.start], opAux), auxExtension)
	e.Count(len(head) + len(data))
	e.buf = append(append(e.buf, head...), data...)
}

func appendLength(dst []byte, n uint64) []byte {
	switch {
	case n < len14:
		return append(dst, byte(n))
	case n < 1<<14:
		return append(dst, len14|byte(n>>8), byte(n))
	case n <= math.MaxUint32:
		return be.AppendUint32(append(dst, len32), uint32(n))
	}
	return be.AppendUint64(append(dst, len64), n)
}

func appendCount(dst []byte, n int) []byte { return appendLength(dst, uint64(n)) }

func appendString(dst []byte, s string) []byte { return append(appendCount(dst, len(s)), s...) }

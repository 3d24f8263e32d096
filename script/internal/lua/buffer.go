package lua

import (
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/script/internal/cmath"
)

const scratchSize = 4 << 10

// A Buffer builds a string within the script's memory limit.
type Buffer struct {
	// B may be appended to directly, a few bytes between calls of Add or Grow.
	B []byte
	t *Thread
}

// NewBuffer returns an empty buffer.
func (t *Thread) NewBuffer() Buffer {
	b := t.scratch
	t.scratch = nil // a function that the caller calls may need one too
	if b == nil {
		b = make([]byte, 0, scratchSize)
	}
	return Buffer{B: b, t: t}
}

// BufferOf returns a buffer that goes on from the caller's own bytes.
func (t *Thread) BufferOf(b []byte) Buffer { return Buffer{B: b, t: t} }

// Grow makes room for n more bytes.
func (b *Buffer) Grow(n int) {
	b.t.Scan(n)
	if n <= cap(b.B)-len(b.B) {
		return
	}
	if n > MaxString-len(b.B) {
		b.t.halt(ErrMemory)
	}
	b.B = grow(b.t, b.B, len(b.B)+n)
}

// Add appends a string.
func (b *Buffer) Add(s string) {
	b.Grow(len(s))
	b.B = append(b.B, s...)
}

// AddText appends a string or a number, and reports whether v is one.
func (b *Buffer) AddText(v Value) bool {
	switch {
	case v.isString():
		b.Add(v.text())
	case v.isNumber():
		b.Grow(longestNumber)
		b.B = cmath.Append(b.B, v.float(), precision)
	}
	return v.IsText()
}

// Finish returns the string, and ends the use of the buffer.
func (b *Buffer) Finish() Value {
	if cap(b.B) == scratchSize {
		b.t.scratch = b.B[:0]
	} else if spare := cap(b.B) - len(b.B); spare <= len(b.B)/4 {
		return String(view.String(b.B))
	}
	return b.t.NewString(view.String(b.B))
}

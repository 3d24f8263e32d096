package sandbox

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/inred-go/inred/internal/base/view"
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

// Grow makes room for n more bytes.
func (b *Buffer) Grow(n int) {
	b.t.Scan(n)
	if n > cap(b.B)-len(b.B) {
		size := max(int64(len(b.B))+int64(n), min(2*int64(cap(b.B)), maxString))
		b.t.Reserve(size)
		b.B = append(make([]byte, 0, size), b.B...)
	}
}

// Add appends a string.
func (b *Buffer) Add(s string) {
	b.Grow(len(s))
	b.B = append(b.B, s...)
}

// Finish returns the string, and ends the use of the buffer.
func (b *Buffer) Finish() lua.LString {
	if cap(b.B) > scratchSize {
		return lua.LString(view.String(b.B))
	}
	b.t.scratch = b.B[:0]
	return lua.LString(b.B)
}

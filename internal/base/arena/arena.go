// Package arena lets copies of short strings share allocations.
package arena

import (
	"cmp"
	"strconv"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/view"
)

// An Arena copies strings into blocks. A block lives for as long as any string
// in it does, and the first is allocated by the first copy.
type Arena struct {
	// BlockSize is the least size of a block. If it is zero, each block is twice
	// the size of the one before.
	BlockSize int

	block []byte
}

// Copy returns a copy of s.
func (a *Arena) Copy(s string) string {
	if len(s) > cap(a.block)-len(a.block) {
		a.block = make([]byte, 0, max(len(s), cmp.Or(a.BlockSize, 2*cap(a.block))))
	}
	a.block = append(a.block, s...)
	return view.String(a.block[len(a.block)-len(s):])
}

// Int returns the decimal text of n.
func (a *Arena) Int(n int64) string {
	if start := len(a.block); cap(a.block)-start >= number.MaxIntLen {
		a.block = strconv.AppendInt(a.block, n, 10)
		return view.String(a.block[start:])
	}
	var digits [number.MaxIntLen]byte
	return a.Copy(view.String(strconv.AppendInt(digits[:0], n, 10)))
}

// Reset reuses the last block. No earlier copy may be read after it.
func (a *Arena) Reset() { a.block = a.block[:0] }

// Size returns the bytes of the last block.
func (a *Arena) Size() int { return cap(a.block) }

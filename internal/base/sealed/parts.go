package sealed

import "github.com/cespare/xxhash/v2"

// partBytes is about how much one call of Append appends.
const partBytes = 64 << 10

// Parts gives out a byte form a little at a time, and seals it. The zero value
// is at the start.
type Parts struct {
	sum  *xxhash.Digest
	next int
}

// Append appends the next 64 KiB or so of a form that is made of n small pieces,
// header included, and reports whether there is more. The call after the last
// starts again.
func (p *Parts) Append(b []byte, n int, piece func(b []byte, i int) []byte) (_ []byte, more bool) {
	if p.sum == nil {
		p.sum = xxhash.New()
	}
	start := len(b)
	for ; p.next < n && len(b)-start < partBytes; p.next++ {
		b = piece(b, p.next)
	}
	_, _ = p.sum.Write(b[start:])
	if p.next < n {
		return b, true
	}
	b = le.AppendUint64(b, p.sum.Sum64())
	*p = Parts{}
	return b, false
}

package bitmap

import (
	"errors"

	"github.com/inred-go/inred/internal/base/alloc"
)

// An Op is a way to combine bitmaps, bit by bit.
type Op uint8

// The operations of BITOP. Each comment says when a bit of the result is set.
const (
	And   Op = iota // in every source
	Or              // in any source
	Xor             // in an odd number of sources
	Diff            // in the first source and no other
	Diff1           // not in the first source, but in another
	AndOr           // in the first source and another
	One             // in exactly one source
	Not             // not in the only source
)

var (
	// ErrOp reports an Op that is none of the constants.
	ErrOp = errors.New("bitmap: unknown operation")

	// ErrSources reports too few or too many sources for an operation.
	ErrSources = errors.New("bitmap: wrong number of sources for the operation")
)

// Check returns the error that [Combine] would give for that many sources.
// Not takes exactly one; Diff, Diff1 and AndOr two or more; the rest one or more.
func (op Op) Check(sources int) error {
	switch {
	case op > Not:
		return ErrOp
	case sources < 1, op == Not && sources > 1, op.setsFirstApart() && sources < 2:
		return ErrSources
	}
	return nil
}

// setsFirstApart reports whether op holds the first source against the union
// of the others.
func (op Op) setsFirstApart() bool { return op == Diff || op == Diff1 || op == AndOr }

// Combine returns op of the sources, as BITOP does: the result is as long as
// the longest source, and shorter ones count as padded with zeros.
//
// The result overwrites dst if dst has the capacity, and is allocated
// otherwise. dst may be one of the sources, but must not overlap one in any
// other way. On error, dst is returned as it was.
func Combine(dst Bitmap, op Op, sources ...Bitmap) (Bitmap, error) {
	if err := op.Check(len(sources)); err != nil {
		return dst, err
	}
	n := 0
	for _, s := range sources {
		n = max(n, len(s))
	}
	if cap(dst) < n {
		dst = make(Bitmap, alloc.Bytes(n))
	}
	dst = dst[:n]
	switch {
	case op == Not:
		invert(dst, sources[0])
	case len(sources) == 1:
		copyPadded(dst, sources[0])
	case len(sources) == 2:
		pair(op, dst, sources[0], sources[1])
	case op == One:
		exactlyOne(dst, sources)
	default:
		fold(op, dst, sources)
	}
	return dst, nil
}

// And clears the bits of b that are not in other. Like Or, Xor and Diff, it
// grows b to the length of other.
func (b *Bitmap) And(other Bitmap) { b.update(And, other) }

// Or sets the bits of b that are in other.
func (b *Bitmap) Or(other Bitmap) { b.update(Or, other) }

// Xor inverts the bits of b that are in other.
func (b *Bitmap) Xor(other Bitmap) { b.update(Xor, other) }

// Diff clears the bits of b that are in other.
func (b *Bitmap) Diff(other Bitmap) { b.update(Diff, other) }

func (b *Bitmap) update(op Op, other Bitmap) {
	b.extend(len(other))
	shared := (*b)[:len(other)]
	apply(op, shared, shared, other)
	if op == And {
		copyPadded((*b)[len(other):], nil)
	}
}

// pair fills dst with op of x and y, which are no longer than dst.
func pair(op Op, dst, x, y []byte) {
	// With two sources, every operation is one of the four that kernels know.
	switch op {
	case Diff1:
		op, x, y = Diff, y, x
	case AndOr:
		op = And
	case One:
		op = Xor
	}
	n := min(len(x), len(y))
	apply(op, dst[:n], x[:n], y[:n])
	if n == len(dst) {
		return
	}
	switch {
	case op == And:
		x = x[:n]
	case len(y) > n && op != Diff:
		x = y
	}
	copyPadded(dst[n:], x[n:])
}

// Many sources are combined one block at a time. Partial results then stay in
// the first-level cache, and a source that is also dst is read before it is
// overwritten.
const block = 2048

// window returns the part of s that lies in the block starting at byte i.
func window(s []byte, i int) []byte { return s[min(i, len(s)):min(i+block, len(s))] }

// fold combines three or more sources.
func fold(op Op, dst []byte, sources []Bitmap) {
	inner := op
	if op.setsFirstApart() {
		inner = Or
	}
	var buf [block]byte
	for i := 0; i < len(dst); i += block {
		out := window(dst, i)
		others := window(sources[1], i)
		for _, s := range sources[2:] {
			pair(inner, buf[:len(out)], others, window(s, i))
			others = buf[:len(out)]
		}
		pair(op, out, window(sources[0], i), others)
	}
}

func exactlyOne(dst []byte, sources []Bitmap) {
	var seen, repeated, both [block]byte
	for i := 0; i < len(dst); i += block {
		out := window(dst, i)
		clear(seen[:len(out)])
		clear(repeated[:len(out)])
		for _, s := range sources {
			s := window(s, i)
			n := len(s)
			apply(And, both[:n], seen[:n], s)
			apply(Or, repeated[:n], repeated[:n], both[:n])
			apply(Or, seen[:n], seen[:n], s)
		}
		apply(Diff, out, seen[:len(out)], repeated[:len(out)])
	}
}

var ones = func() (b [block]byte) {
	for i := range b {
		b[i] = 0xff
	}
	return b
}()

func invert(dst, src []byte) {
	for i := 0; i < len(dst); i += block {
		out := window(dst, i)
		apply(Xor, out, window(src, i), ones[:len(out)])
	}
}

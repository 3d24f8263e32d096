// Package lcs finds the longest common subsequence of two strings of bytes.
// Among several of equal length it picks the one that Redis's LCS does.
//
// The textbook table holds the answer's length for every two prefixes. Along a
// row it grows by at most one, so a row here is one bit for each byte of b,
// clear where the length grows, and an addition computes 64 cells at once
// (Crochemore, Iliopoulos, Pinzon and Reid, 2001).
package lcs

import (
	"errors"
	"math"
	"math/bits"
)

// maxCells is what Redis fits in 512 MiB. It bounds time as well as memory.
const maxCells = 512 << 20 / 4

// ErrTooLarge means that the product of the two lengths is over about 2^27.
var ErrTooLarge = errors.New("strings are too long for LCS")

// Match is a stretch of the subsequence that is unbroken in both strings.
type Match struct {
	A, B int // where it starts in each
	Len  int
}

// Len returns the length of the subsequence. It needs no table.
func Len(a, b string) (int, error) {
	if tooLarge(a, b) {
		return 0, ErrTooLarge
	}
	if a == "" || b == "" {
		return 0, nil
	}
	if len(a) > len(b) {
		a, b = b, a
	}
	p := newPlaces(a, b)
	row := p.newRows(1)
	for i := range len(a) {
		p.advance(row, row, a[i])
	}
	return length(row), nil
}

// Find returns the subsequence, and those of its matches that have at least
// minLen bytes, last one first.
func Find(a, b string, minLen int) (string, []Match, error) {
	if tooLarge(a, b) {
		return "", nil, ErrTooLarge
	}
	if a == "" || b == "" {
		return "", nil, nil
	}
	p := newPlaces(a, b)
	table := p.newRows(len(a) + 1)
	row := func(i int) []uint64 { return table[i*p.words:][:p.words] }
	for i := range len(a) {
		p.advance(row(i+1), row(i), a[i])
	}

	var matches []Match
	common := make([]byte, length(row(len(a))))
	for i, j, left := len(a), len(b), len(common); left > 0; {
		n := 0
		for n < left && a[i-1-n] == b[j-1-n] {
			n++
		}
		switch {
		case n > 0:
			i, j, left = i-n, j-n, left-n
			copy(common[left:], a[i:i+n])
			if n >= minLen {
				matches = append(matches, Match{A: i, B: j, Len: n})
			}
		case row(i)[(j-1)/64]>>((j-1)%64)&1 != 0: // b can spare this byte
			j--
		default:
			i--
		}
	}
	return string(common), matches, nil
}

func tooLarge(a, b string) bool { return len(a)+1 > maxCells/(len(b)+1) }

func length(row []uint64) (n int) {
	for _, w := range row {
		n += bits.OnesCount64(^w)
	}
	return n
}

// places has a row for each byte of a, with a bit wherever b has that byte.
type places struct {
	words int // in a row
	rows  []uint64
	rowOf [256]uint8
}

func newPlaces(a, b string) (p places) {
	p.words = (len(b) + 63) / 64
	var inA [256]bool
	n := 0
	for i := range len(a) {
		if c := a[i]; !inA[c] {
			inA[c], p.rowOf[c] = true, uint8(n)
			n++
		}
	}
	p.rows = make([]uint64, n*p.words)
	for j := range len(b) {
		if c := b[j]; inA[c] {
			p.rows[int(p.rowOf[c])*p.words+j/64] |= 1 << (j % 64)
		}
	}
	return p
}

// newRows returns n rows, the first of them set for an empty prefix of a.
func (p *places) newRows(n int) []uint64 {
	rows := make([]uint64, n*p.words)
	for i := range p.words {
		rows[i] = math.MaxUint64
	}
	return rows
}

// advance computes the row that follows prev when a goes on with c.
func (p *places) advance(next, prev []uint64, c byte) {
	equal := p.rows[int(p.rowOf[c])*p.words:][:len(prev)]
	next = next[:len(prev)]
	var sum, carry uint64
	for i, w := range prev {
		sum, carry = bits.Add64(w, w&equal[i], carry)
		next[i] = sum | w&^equal[i]
	}
}

package skiplist

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/inred-go/inred/internal/base/view"
)

// untie returns the first entry that is not before (key, member), given that
// entry i is the first with this key.
func (b *block[M]) untie(i int, key uint64, member M) int {
	end := i + 1
	if b.keys[end] == key {
		end = b.keys.below(key + 1)
		if members, ok := any(&b.members).(*[slots]string); ok && end-i > 4 {
			from, to := narrow(members[i:end], *any(&member).(*string))
			i, end = i+from, i+to
		}
	}
	for i < end {
		if mid := int(uint(i+end) / 2); b.members[mid] < member {
			i = mid + 1
		} else {
			end = mid
		}
	}
	return i
}

// narrow returns the part of a sorted run that s must still be compared with,
// which is seldom more than one string. It reads the eight bytes that follow
// the run's common prefix as an integer, and searches as column.below does.
func narrow(run []string, s string) (from, to int) {
	for i := 7; i < len(run); i += 8 {
		fetchString(run[i])
	}
	first, last := run[0], run[len(run)-1]
	// A word that ends inside its string loads quicker.
	at := max(min(sharedLen(first, last), len(last)-8), 0)
	if !strings.HasPrefix(s, first[:at]) {
		if s < first {
			return 0, 0
		}
		return len(run), len(run)
	}
	w := word(s, at)
	from = 8 * wordsBelow(run, 7, len(run), 8, at, w)
	from += wordsBelow(run, from, min(from+7, len(run)), 1, at, w)
	switch {
	case from == len(run) || word(run[from], at) != w:
		return from, from
	case from+1 < len(run) && word(run[from+1], at) != w:
		return from, from + 1
	}
	return from, len(run)
}

// sharedLen returns the length of the common prefix of a and b, or 0 if either
// is shorter than a word.
func sharedLen(a, b string) int {
	n := min(len(a), len(b))
	for at := 0; n >= 8; at += 8 {
		at = min(at, n-8)
		if diff := wordInside(a, at) ^ wordInside(b, at); diff != 0 || at == n-8 {
			return at + bits.LeadingZeros64(diff)/8
		}
	}
	return 0
}

// wordsBelow counts the words less than w in the strings from i up to end.
func wordsBelow(run []string, i, end, stride, at int, w uint64) int {
	var n uint64
	for run = run[:end]; uint(i) < uint(len(run)); i += stride {
		if s := run[i]; len(s) >= at+8 {
			n += less(wordInside(s, at), w)
		} else {
			n += less(word(s, at), w)
		}
	}
	return int(n)
}

// word returns the eight bytes of s from at on, padded with zeros.
func word(s string, at int) uint64 {
	n := uint(len(s))
	var w uint64
	switch {
	case n >= 8:
		over := max(at+8-len(s), 0)
		return wordInside(s, at-over) << (8 * uint(over))
	case n >= 4:
		b := view.Bytes(s)
		w = uint64(binary.BigEndian.Uint32(b))<<32 | uint64(binary.BigEndian.Uint32(b[n-4:]))<<(64-8*n)
	case n > 0:
		w = uint64(s[0])<<56 | uint64(s[n/2])<<(56-n/2*8) | uint64(s[n-1])<<(64-8*n)
	}
	return w << (8 * uint(min(at, 8)))
}

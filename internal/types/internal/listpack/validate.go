package listpack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/inred-go/inred/internal/base/hashing"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/ziplist"
)

// ErrRepeated reports decoded data that has a field or a member twice, or a
// field without a value.
var ErrRepeated = errors.New("repeated or unpaired element")

var seed = hashing.NewSeed()

// Validate reports whether every element, or with a stride of 2 every other, differs
// from the rest, and if so whether all elements have at most limit bytes of text.
//
// It has a hash table of its own, because a dict would allocate for each small
// collection that is loaded. BenchmarkValidate compares the two.
func Validate(list *ziplist.List, stride, limit int) (distinct, short bool) {
	// A slot is zero, or the top of an entry's hash and the entry's end.
	var slots []uint64
	switch n := list.Len() / stride; {
	case n <= 24: // constant sizes stay on the stack
		slots = make([]uint64, 64)
	case n <= 128:
		slots = make([]uint64, 256)
	default:
		slots = make([]uint64, 2<<bits.Len(uint(n-1)))
	}
	b, mask, widest := list.Bytes(), uint64(len(slots)-1), 0
	for at := pack.HeaderLen; at < len(b)-1; {
		end := pack.Next(b, at)
		// Equal elements have equal bytes. The header leaves room for a word before any end.
		var hash uint64
		switch size, last := end-at, binary.LittleEndian.Uint64(b[end-8:end]); {
		case size <= 8:
			hash = seed.Word(last >> (uint(64-8*size) & 63))
		case size <= 16:
			hash = seed.Ends(binary.LittleEndian.Uint64(b[at:end]), last, size)
		default:
			hash = seed.String(view.String(b[at:end]))
		}
		mine := hash>>32<<32 | uint64(end)
		for ; slots[hash&mask] != 0; hash++ {
			if other := slots[hash&mask]; (other^mine)>>32 == 0 && sameEntry(b, int(uint32(other)), end) {
				return false, false
			}
		}
		slots[hash&mask], widest = mine, max(widest, end-at)
		at = end
		if stride > 1 && at < len(b)-1 {
			at = pack.Next(b, at)
			widest = max(widest, at-end)
		}
	}
	// An entry has at least two bytes more than its text, unless it is an integer.
	return true, max(widest-2, number.MaxIntLen) <= limit || longestOf(list) <= limit
}

// sameEntry compares the entries that end at b[i] and b[j].
func sameEntry(b []byte, i, j int) bool {
	return bytes.Equal(b[pack.Prev(b, i):i], b[pack.Prev(b, j):j])
}

func longestOf(list *ziplist.List) (n int) {
	for v := range list.All() {
		n = max(n, v.Len())
	}
	return n
}

// HasRepeats reports whether two of every stride-th element are equal.
func HasRepeats(list *ziplist.List, stride int) bool {
	distinct, _ := Validate(list, stride, ziplist.MaxBytes)
	return !distinct
}

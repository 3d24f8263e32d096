// Package listpack reads and builds the listpacks of small collections in bulk.
package listpack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"github.com/inred-go/inred/internal/base/hashing"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/ziplist"
)

const (
	// MaxBytes bounds a compact collection whatever the limits say.
	MaxBytes = 1 << 30
	// entryOverhead is the most that an entry takes beyond its text.
	entryOverhead = 10
)

// Entries returns a view of a list's bytes, without their frame.
func Entries(list *ziplist.List) []byte {
	if list.First() == ziplist.End {
		return nil
	}
	b := list.Bytes()
	return b[pack.HeaderLen : len(b)-1]
}

// Validate reports whether every element, or with a stride of 2 every other, differs
// from the rest, and if so whether all elements have at most limit bytes of text.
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
		if at = end; stride > 1 && at < len(b)-1 {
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

// Unpack returns the text of n entries of b: the first, and every stride-th
// after it. The strings share one copy of b, and the integers another buffer.
func Unpack(b []byte, n, stride int) []string {
	out := make([]string, n)
	var digits []byte
	copied, at := false, 0
	for i := range out {
		if i > 0 && stride > 1 {
			at = pack.Next(b, at)
		}
		if text, ok := pack.ReadShort(b, at); ok && copied {
			out[i], at = view.String(text), at+len(text)+2
			continue
		}
		v, next := pack.Read(b, at)
		if v.IsInt {
			if cap(digits)-len(digits) < number.MaxIntLen {
				digits = make([]byte, 0, v.Len()*(n-i-1)+number.MaxIntLen) // as if the rest were like it
			}
			digits = v.AppendTo(digits[len(digits):])
			v.Str = view.String(digits)
		} else if !copied {
			b, copied = slices.Clone(b[at:]), true
			v, next = pack.Read(b, 0)
		}
		out[i], at = v.Str, next
	}
	return out
}

// Strings returns copies of all elements.
func Strings(list *ziplist.List) []string { return Unpack(Entries(list), list.Len(), 1) }

// Pick reads list as groups of stride elements, and returns the first
// Width elements of each picked group.
func Pick(list *ziplist.List, picks []int, stride, width int) []string {
	const few = 4 // up to here, seeking each beats copying all
	out := make([]string, 0, len(picks)*width)
	if len(picks) <= few {
		for _, i := range picks {
			c := list.Seek(i * stride)
			for range width {
				var v ziplist.Value
				v, c = list.Read(c)
				out = append(out, v.String())
			}
		}
		return out
	}
	all := Strings(list)
	for _, i := range picks {
		out = append(out, all[i*stride:][:width]...)
	}
	return out
}

// Of returns a list of strings, or false if one is longer than limit or
// they are too many bytes.
func Of(all []string, limit int) (list ziplist.List, ok bool) {
	values, size := slices.Grow(make([]ziplist.Value, 0, 64), len(all)), 0
	for _, s := range all {
		if size += len(s) + entryOverhead; len(s) > limit || size > MaxBytes {
			return list, false
		}
		values = append(values, ziplist.String(s))
	}
	list.Append(values...)
	list.Clip()
	return list, true
}

// An Arena lets copies of packed values share an allocation.
type Arena []byte

// Keep returns a copy of the text of v.
func (a *Arena) Keep(v ziplist.Value) string {
	// Integers are longer as text. When they use up the room, what is kept stays put.
	if room := cap(*a) - len(*a); room < number.MaxIntLen && room < v.Len() {
		*a = make(Arena, 0, max(cap(*a), v.Len()))
	}
	start := len(*a)
	*a = v.AppendTo(*a)
	return view.String((*a)[start:])
}

// ErrRepeated reports decoded data that has a field or a member twice, or a
// field without a value.
var ErrRepeated = errors.New("repeated or unpaired element")

var seed = hashing.NewSeed()

package listpack

import (
	"slices"

	"github.com/inred-go/inred/internal/base/arena"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/types/internal/flat"
	"github.com/inred-go/inred/ziplist"
)

// List is a listpack that knows whether the strings read from it must be copied.
type List struct {
	flat.List
	immutable bool
}

// View returns a read-only list over a flat form. Its reads return substrings.
func View(form string) List { return List{flat.Listpack(form), true} }

// Own returns a List that takes over list.
func Own(list *ziplist.List) List { return List{List: flat.ListOf(list)} }

// Clone returns a copy that may be written.
func (l *List) Clone() List { return Own(l.Zip().Clone()) }

// AppendFlat appends the listpack, or nothing if it is empty. It reports false
// if that is more than limit bytes.
func (l *List) AppendFlat(dst []byte, limit int) ([]byte, bool) {
	switch {
	case l.Zip().First() == ziplist.End:
		return dst, true
	case l.Zip().EncodedLen() > limit:
		return dst, false
	}
	return append(dst, l.Zip().Bytes()...), true
}

// SetFlat makes the list a copy of a flat form, and reuses its memory. The list
// must not be a view.
func (l *List) SetFlat(form string) {
	flat.CopyListpack(l.Zip(), form)
}

// Text returns the text of one of the list's values, which stays valid.
func (l *List) Text(v ziplist.Value) string {
	if l.immutable {
		return v.View()
	}
	return v.String()
}

// TextIn is Text for many values, whose copies share an arena.
func (l *List) TextIn(copies *arena.Arena, v ziplist.Value) string {
	if n, ok := v.Int(); ok {
		return copies.Int(n)
	}
	if l.immutable {
		return v.View()
	}
	return copies.Copy(v.View())
}

// Strings returns the text of all elements.
func (l *List) Strings() []string { return l.Column(0, 1) }

// Column returns the text of the element at first, and of every stride-th after it.
func (l *List) Column(first, stride int) []string {
	b := Entries(l.Zip())
	return Unpack(b[pack.Skip(b, 0, first):], l.Zip().Len()/stride, stride, l.immutable)
}

// Pick reads the list as groups of stride elements, and returns the first
// width elements of each picked group.
func (l *List) Pick(picks []int, stride, width int) []string {
	const few = 4 // up to here, seeking each beats copying all
	out := make([]string, 0, len(picks)*width)
	if len(picks) <= few {
		for _, i := range picks {
			c := l.Zip().Seek(i * stride)
			for range width {
				var v ziplist.Value
				v, c = l.Zip().Read(c)
				out = append(out, l.Text(v))
			}
		}
		return out
	}
	all := l.Strings()
	for _, i := range picks {
		out = append(out, all[i*stride:][:width]...)
	}
	return out
}

// Entries returns a view of a list's bytes, without their frame.
func Entries(list *ziplist.List) []byte {
	if list.First() == ziplist.End {
		return nil
	}
	b := list.Bytes()
	return b[pack.HeaderLen : len(b)-1]
}

// Unpack returns the text of n entries of b: the first, and every stride-th
// after it. The strings share b if it is immutable, and otherwise one copy of it.
func Unpack(b []byte, n, stride int, immutable bool) []string {
	out := make([]string, n)
	var digits arena.Arena
	at := 0
	for i := range out {
		if i > 0 && stride > 1 {
			at = pack.Next(b, at)
		}
		if text, ok := pack.ReadShort(b, at); ok && immutable {
			out[i], at = view.String(text), at+len(text)+2
			continue
		}
		v, next := pack.Read(b, at)
		if v.IsInt {
			if digits.BlockSize == 0 {
				digits.BlockSize = v.Len()*(n-i-1) + number.MaxIntLen // as if the rest were like it
			}
			v.Str = digits.Int(v.Int)
		} else if !immutable {
			b, immutable = slices.Clone(b[at:]), true
			v, next = pack.Read(b, 0)
		}
		out[i], at = v.Str, next
	}
	return out
}

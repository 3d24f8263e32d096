package ziplist

import (
	"iter"

	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/internal/base/view"
)

// All yields the elements from first to last. The loop may delete or replace the
// element that it is given, and those before it, or else append; it is not given
// what it appends. Any other change may make it skip or repeat elements.
func (l *List) All() iter.Seq[Value] { return l.Range(0, MaxBytes) }

// Range yields the elements with an index from start up to but excluding end,
// as far as they exist. The loop may change the list, as in [List.All].
func (l *List) Range(start, end int) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		b, i, at := l.body(), max(start, 0), pack.HeaderLen
		size, n := len(l.buf), l.Len()
		if i <= n && n < pack.ManyEntries && i > 0 {
			at = pack.Seek(b, at, i, n)
		} else {
			at = pack.Skip(b, at, i)
		}
		for ; at < len(b) && i < end; i++ {
			var v pack.Value
			if text, ok := pack.ReadShort(b, at); ok { // saves a call
				v.Str, at = view.String(text), at+len(text)+2
			} else {
				v, at = pack.Read(b, at)
			}
			if !yield(Value{v}) {
				return
			}
			if len(l.buf) != size {
				b, at = l.resume(at, len(b), size, n)
				size, n = len(l.buf), l.Len()
			}
		}
	}
}

// resume finds a forward walk's place in a list that has changed. The walk had
// the bytes from at up to stop ahead of it, when the list had this size and count.
// It returns the list's bytes up to the new stop, and the new place.
func (l *List) resume(at, stop, size, count int) ([]byte, int) {
	grown := len(l.buf) - size
	if appended := grown > 0 && l.Len() > count; !appended {
		at, stop = at+grown, stop+grown
	}
	return l.buf[:l.boundary(stop)], l.boundary(at)
}

// boundary returns the first offset from at on where an element starts, or else
// that of the end. So no change can make a walk read from inside an element.
func (l *List) boundary(at int) int {
	b, next := l.body(), pack.HeaderLen
	if at >= len(b) {
		return len(b)
	}
	for next < at {
		next = pack.Next(b, next)
	}
	return min(next, len(b))
}

// Backward yields the elements from last to first. The loop may delete or replace
// the element that it is given, and change the list in any way after it. Any other
// change may make it skip or repeat elements.
func (l *List) Backward() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for at, size := len(l.buf)-1, len(l.buf); at > pack.HeaderLen; {
			at = pack.Prev(l.buf, at)
			if v, _ := pack.Read(l.buf, at); !yield(Value{v}) {
				return
			}
			if len(l.buf) != size {
				at, size = l.boundary(at), len(l.buf)
			}
		}
	}
}

// Pairs yields the elements two at a time, and leaves out an odd last one. The
// loop may change the list, as in [List.All].
func (l *List) Pairs() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		b, size, n := l.body(), len(l.buf), l.Len()
		for at := pack.HeaderLen; at < len(b); {
			var first, second pack.Value
			if first, at = pack.Read(b, at); at == len(b) {
				return
			}
			if second, at = pack.Read(b, at); !yield(Value{first}, Value{second}) {
				return
			}
			if len(l.buf) != size {
				b, at = l.resume(at, len(b), size, n)
				size, n = len(l.buf), l.Len()
			}
		}
	}
}

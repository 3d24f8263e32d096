package quicklist

import (
	"iter"

	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/ziplist"
)

// At returns element i. It panics if i is out of range.
func (l *List) At(i int) string {
	k, j := l.locate(i)
	var r reader
	n := l.node(k)
	b := r.entries(n)
	v, _ := pack.Read(b, pack.Seek(b, 0, j, int(n.count)))
	s := v.String()
	r.close()
	return s
}

// All yields each index and element from front to back. Neighbouring strings share
// allocations of up to 2 KiB, so clone one that will long outlive the others.
//
// The loop may push, pop and Set, and may insert or delete at the index that it is
// given. No element is then skipped or repeated, each index is that of the moment,
// and a new element may or may not be yielded. The same holds for edits elsewhere,
// unless one round inserts or deletes both ahead of the walk and behind it.
func (l *List) All() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var out pack.Copier
		w := l.walk(0, l.length)
		for w.more(l) {
			b, at, n := w.first(l)
			out.Start()
			for i, end := w.from, w.from+n; i < end && l.version == w.version; i++ {
				s, ok := out.Short(b, at)
				if ok {
					at += len(s) + 2
				} else {
					s, at = out.Read(b, at, false)
				}
				if w.from = i + 1; !yield(i, s) {
					w.close()
					return
				}
			}
		}
		w.close()
	}
}

// Backward is All from back to front.
func (l *List) Backward() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var out pack.Copier
		w := l.walk(0, l.length)
		for w.more(l) {
			b, at, n := w.last(l)
			out.Start()
			for end := w.to - n; w.to > end && l.version == w.version; {
				at = pack.Prev(b, at)
				s, ok := out.Short(b, at)
				if !ok {
					s, _ = out.Read(b, at, true)
				}
				if w.to--; !yield(w.to, s) {
					w.close()
					return
				}
			}
		}
		w.close()
	}
}

// Views yields the elements from start up to but excluding end without copying
// them: each is valid until its round of the loop ends or changes the list, which
// it may do as in [List.All]. It panics if the range is not within the list.
func (l *List) Views(start, end int) iter.Seq[ziplist.Value] {
	return func(yield func(ziplist.Value) bool) {
		w := l.walk(start, end)
		for w.more(l) {
			b, at, n := w.first(l)
			for ; n > 0 && l.version == w.version; n-- {
				var v pack.Value
				if text, ok := pack.ReadShort(b, at); ok { // saves a call
					v.Str, at = view.String(text), at+len(text)+2
				} else {
					v, at = pack.Read(b, at)
				}
				if w.from++; !yield(export(v)) {
					w.close()
					return
				}
			}
		}
		w.close()
	}
}

// ViewsBackward is Views from the end of the range to its start.
func (l *List) ViewsBackward(start, end int) iter.Seq[ziplist.Value] {
	return func(yield func(ziplist.Value) bool) {
		w := l.walk(start, end)
		for w.more(l) {
			b, at, n := w.last(l)
			for ; n > 0 && l.version == w.version; n-- {
				at = pack.Prev(b, at)
				v, _ := pack.Read(b, at)
				if w.to--; !yield(export(v)) {
					w.close()
					return
				}
			}
		}
		w.close()
	}
}

// Indexes yields, in order, each index below end at which the element equals s.
// The loop may change the list, as in [List.All].
func (l *List) Indexes(s string, end int) iter.Seq[int] {
	return func(yield func(int) bool) { l.find(pack.Parse(s), max(min(end, l.length), 0), yield) }
}

func (l *List) find(v pack.Value, end int, yield func(int) bool) {
	w := l.walk(0, end)
	defer w.close()
	for w.more(l) {
		b, at, n := w.first(l)
		for end := w.from + n; l.version == w.version; {
			found, passed := pack.Find(b, at, v, 1)
			if found < 0 || w.from+passed >= end {
				w.from = end
				break
			}
			if at, w.from = pack.Next(b, found), w.from+passed+1; !yield(w.from - 1) {
				return
			}
		}
	}
}

func export(v pack.Value) ziplist.Value {
	if v.IsInt {
		return ziplist.Int(v.Int)
	}
	return ziplist.String(v.Str)
}

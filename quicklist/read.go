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

// All yields each index and element from front to back. The loop must not
// change the list. Short strings share allocations of 256 bytes.
func (l *List) All() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var out outlet
		i := -1
		for v := range l.Views(0, l.length) {
			if i++; !yield(i, out.text(v)) {
				return
			}
		}
	}
}

// Backward is All from back to front.
func (l *List) Backward() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var out outlet
		i := l.length
		for v := range l.ViewsBackward(0, l.length) {
			if i--; !yield(i, out.text(v)) {
				return
			}
		}
	}
}

// Views yields the elements from start up to but excluding end without copying
// them: each is valid for one round of the loop, which must not change the
// list. It panics if the range is not within the list.
func (l *List) Views(start, end int) iter.Seq[ziplist.Value] {
	return func(yield func(ziplist.Value) bool) {
		if l.checkRange(start, end); start < end {
			var w walker
			w.seek(l, start, 0)
			for n := end - start; n > 0 && yield(w.next(l)); n-- {
			}
			w.close()
		}
	}
}

// ViewsBackward is Views from the end of the range to its start.
func (l *List) ViewsBackward(start, end int) iter.Seq[ziplist.Value] {
	return func(yield func(ziplist.Value) bool) {
		if l.checkRange(start, end); start < end {
			var w walker
			w.seek(l, end-1, 1)
			for n := end - start; n > 0 && yield(w.prev(l)); n-- {
			}
			w.close()
		}
	}
}

// Indexes yields, in order, each index below end at which the element equals s.
// The loop must not change the list.
func (l *List) Indexes(s string, end int) iter.Seq[int] {
	return func(yield func(int) bool) { l.find(pack.Parse(s), min(end, l.length), yield) }
}

func (l *List) find(v pack.Value, end int, yield func(int) bool) {
	if end <= 0 {
		return
	}
	var r reader
	defer r.close()
	k, _ := l.locate(0)
	for start := 0; start < end; k++ {
		n := l.node(k)
		b := r.entries(n)
		for at, i := 0, start; ; at, i = pack.Next(b, at), i+1 {
			var passed int
			if at, passed = pack.Find(b, at, v, 1); at < 0 {
				break
			}
			if i += passed; i >= end || !yield(i) {
				return
			}
		}
		start += int(n.count)
	}
}

// A walker stands between two entries of node k.
type walker struct {
	reader
	k, at int
	b     []byte // the node's entries
}

// seek puts w before element i, or after it if past is 1.
func (w *walker) seek(l *List, i, past int) {
	k, j := l.locate(i)
	w.enter(l, k)
	w.at = pack.Seek(w.b, 0, j+past, int(l.node(k).count))
}

func (w *walker) enter(l *List, k int) { w.k, w.b = k, w.entries(l.node(k)) }

// next steps over the following element, which must exist.
func (w *walker) next(l *List) ziplist.Value {
	if w.at == len(w.b) {
		w.enter(l, w.k+1)
		w.at = 0
	}
	if text, ok := pack.ReadShort(w.b, w.at); ok { // saves a call
		w.at += len(text) + 2
		return ziplist.String(view.String(text))
	}
	var v pack.Value
	v, w.at = pack.Read(w.b, w.at)
	return export(v)
}

// prev steps back over the preceding element, which must exist.
func (w *walker) prev(l *List) ziplist.Value {
	if w.at == 0 {
		w.enter(l, w.k-1)
		w.at = len(w.b)
	}
	w.at = pack.Prev(w.b, w.at)
	v, _ := pack.Read(w.b, w.at)
	return export(v)
}

func export(v pack.Value) ziplist.Value {
	if v.IsInt {
		return ziplist.Int(v.Int)
	}
	return ziplist.String(v.Str)
}

package quicklist

import (
	"iter"

	"github.com/inred-go/inred/internal/pack"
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
		l.ascend(0, l.length, func(v pack.Value) bool { i++; return yield(i, out.text(v)) })
	}
}

// Backward is All from back to front.
func (l *List) Backward() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var out outlet
		i := l.length
		l.descend(0, l.length, func(v pack.Value) bool { i--; return yield(i, out.text(v)) })
	}
}

// Views yields the elements from start up to but excluding end without copying
// them: each is valid for one round of the loop, which must not change the
// list. It panics if the range is not within the list.
func (l *List) Views(start, end int) iter.Seq[ziplist.Value] {
	return func(yield func(ziplist.Value) bool) {
		l.ascend(start, end, func(v pack.Value) bool { return yield(export(v)) })
	}
}

// ViewsBackward is Views from the end of the range to its start.
func (l *List) ViewsBackward(start, end int) iter.Seq[ziplist.Value] {
	return func(yield func(ziplist.Value) bool) {
		l.descend(start, end, func(v pack.Value) bool { return yield(export(v)) })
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

func (l *List) ascend(start, end int, yield func(pack.Value) bool) {
	if l.checkRange(start, end); start == end {
		return
	}
	var r reader
	defer r.close()
	for k, j := l.locate(start); start < end; k, j = k+1, 0 {
		n := l.node(k)
		b := r.entries(n)
		for at := pack.Seek(b, 0, j, int(n.count)); at < len(b) && start < end; start++ {
			var v pack.Value
			if v, at = pack.Read(b, at); !yield(v) {
				return
			}
		}
	}
}

func (l *List) descend(start, end int, yield func(pack.Value) bool) {
	if l.checkRange(start, end); start == end {
		return
	}
	var r reader
	defer r.close()
	k, j := l.locate(end - 1)
	for after := int(l.node(k).count) - 1 - j; start < end; k, after = k-1, 0 {
		n := l.node(k)
		b := r.entries(n)
		for at := pack.Seek(b, 0, int(n.count)-after, int(n.count)); at > 0 && start < end; end-- {
			at = pack.Prev(b, at)
			if v, _ := pack.Read(b, at); !yield(v) {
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

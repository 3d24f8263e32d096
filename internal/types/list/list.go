// Package list is the list.
package list

import (
	"strings"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/undo"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/quicklist"
	"github.com/inred-go/inred/ziplist"
)

// Kind describes lists to the engine.
var Kind = value.Register(value.Kind{
	Name:   "list",
	Class:  'l',
	Events: strings.Fields("lpush rpush lpop rpop linsert lset lrem ltrim sortstore"),
	Types:  []rdb.Type{rdb.TypeList, rdb.TypeListZiplist, rdb.TypeListZiplists, rdb.TypeListNodes},
	Decode: decode,
	New:    func() value.Object { return new(List) },
})

// List is Redis's list: one ziplist while that is within Limits.ListSize, and a
// quicklist until that is down to one node of half the limit. The zero value is
// an empty list. Negative indexes count from the back, where -1 is the last.
type List struct {
	small ziplist.List
	large *quicklist.List // if set, small is empty

	versions undo.Chain[version] // those that record each change
}

// Side is an end of a list, or a side of an element.
type Side uint8

// Left is the front of a list, and before an element.
const (
	Left Side = iota
	Right
)

// Kind implements [value.Object].
func (l *List) Kind() *value.Kind { return Kind }

// Empty implements [value.Collection].
func (l *List) Empty() bool { return l.Len() == 0 }

// Encoding returns "listpack" or "quicklist".
func (l *List) Encoding() string {
	if l.large != nil {
		return "quicklist"
	}
	return "listpack"
}

// Size returns the heap that the list holds.
func (l *List) Size() int {
	if l.large != nil {
		return alloc.Of[List]() + alloc.Of[quicklist.List]() + l.large.Size()
	}
	return alloc.Of[List]() + l.small.Size()
}

// Clone returns a copy of the list.
func (l *List) Clone() value.Object {
	if l.large != nil {
		return &List{large: l.large.Clone()}
	}
	return &List{small: *l.small.Clone()}
}

// Len returns the number of elements.
func (l *List) Len() int {
	if l.large != nil {
		return l.large.Len()
	}
	return l.small.Len()
}

// Push adds the values one after another at one end, and returns the new length.
func (l *List) Push(lim *value.Limits, side Side, values ...string) int {
	l.growFor(lim, values...)
	switch {
	case l.large == nil && side == Right && len(values) == 1:
		l.small.AppendString(values[0])
	case l.large == nil:
		l.pushSmall(side, values)
	case side == Left:
		for _, s := range values {
			l.large.PushFront(s)
		}
	default:
		for _, s := range values {
			l.large.PushBack(s)
		}
	}
	if !l.versions.Empty() && len(values) > 0 {
		l.record(edit{at: int(side) * (l.Len() - len(values)), added: len(values)})
	}
	return l.Len()
}

func (l *List) pushSmall(side Side, values []string) {
	batch := make([]ziplist.Value, 0, 4)
	if len(values) > cap(batch) {
		batch = make([]ziplist.Value, 0, len(values))
	}
	at := ziplist.End
	if side == Left {
		at = l.small.First()
	}
	for i, s := range values {
		if side == Left {
			s = values[len(values)-1-i]
		}
		batch = append(batch, ziplist.String(s))
	}
	l.small.Insert(at, batch...)
}

// Pop removes and returns the element at one end, or false if there is none.
func (l *List) Pop(lim *value.Limits, side Side) (string, bool) {
	s, ok := l.pop(side)
	l.shrink(lim)
	return s, ok
}

func (l *List) pop(side Side) (s string, ok bool) {
	switch {
	case l.large == nil:
		s, ok = l.popSmall(side)
	case side == Left:
		s, ok = l.large.PopFront()
	default:
		s, ok = l.large.PopBack()
	}
	if !l.versions.Empty() && ok {
		l.record(edit{at: int(side) * l.Len(), removed: s})
	}
	return s, ok
}

func (l *List) popSmall(side Side) (string, bool) {
	at := l.small.First()
	if at == ziplist.End {
		return "", false
	}
	if side == Right {
		at = l.small.Last()
	}
	s := l.small.At(at).String()
	l.small.Delete(at, 1)
	return s, true
}

// PopN removes up to n elements at one end, and returns them outermost first.
func (l *List) PopN(lim *value.Limits, side Side, n int) []string {
	length := l.Len()
	n = min(n, length)
	if n <= 0 {
		return nil
	}
	start := 0
	if side == Right {
		start = length - n
	}
	popped := l.collect(start, start+n, side)
	l.delete(start, start+n)
	l.shrink(lim)
	return popped
}

// Move pops an element from l and pushes it on dst, which may be l. It returns
// the element, or false if there is none.
func (l *List) Move(lim *value.Limits, dst *List, from, to Side) (string, bool) {
	s, ok := l.pop(from)
	if ok {
		dst.Push(lim, to, s)
		l.shrink(lim)
	}
	return s, ok
}

// resolve turns an index that may be negative into one that is not.
func (l *List) resolve(i int) (int, bool) {
	n := l.Len()
	if i < 0 {
		i += n
	}
	return i, 0 <= i && i < n
}

// span turns Redis's inclusive range into a half-open one within the list.
func (l *List) span(start, stop int) (from, to int) {
	from, _ = l.resolve(start)
	stop, _ = l.resolve(stop)
	from, to = max(from, 0), min(stop, l.Len()-1)+1
	if from >= to {
		return 0, 0
	}
	return from, to
}

// Index returns element i, or false if there is none.
func (l *List) Index(i int) (string, bool) {
	i, ok := l.resolve(i)
	switch {
	case !ok:
		return "", false
	case l.large != nil:
		return l.large.At(i), true
	}
	return l.small.At(l.small.Seek(i)).String(), true
}

// Set replaces element i, or changes nothing and returns false if there is none.
func (l *List) Set(lim *value.Limits, i int, value string) bool {
	i, ok := l.resolve(i)
	if !ok {
		return false
	}
	l.growFor(lim, value)
	var old string
	if !l.versions.Empty() {
		old, _ = l.Index(i)
	}
	if l.large != nil {
		l.large.Set(i, value)
	} else {
		l.small.Replace(l.small.Seek(i), ziplist.String(value))
	}
	l.record(edit{at: i, removed: old}, edit{at: i, added: 1})
	l.shrink(lim)
	return true
}

// Insert adds value beside the first element that equals pivot. It returns the
// new length, or -1 if there is no such element. As in Redis, the list may
// convert even then, which changes its Size.
func (l *List) Insert(lim *value.Limits, side Side, pivot, value string) int {
	l.growFor(lim, value)
	i, ok := l.Pos(pivot, 1, 0)
	if !ok {
		return -1
	}
	l.insert(i, side, value)
	return l.Len()
}

// insert adds value on one side of element i, or at the back if i is the length.
func (l *List) insert(i int, side Side, value string) {
	switch {
	case l.large == nil:
		l.small.Insert(l.small.Seek(i+int(side)), ziplist.String(value))
	case i == l.large.Len():
		l.large.PushBack(value)
	case side == Left:
		l.large.InsertBefore(i, value)
	default:
		l.large.InsertAfter(i, value)
	}
	l.record(edit{at: i + int(side), added: 1})
}

// Remove deletes elements that equal value: the first count of them, the last
// -count, or all if count is zero. It returns how many it deleted.
func (l *List) Remove(lim *value.Limits, count int, value string) (removed int) {
	start, end := 0, l.Len()
	if count != 0 {
		switch i, ok := l.Pos(value, count, 0); {
		case (count == 1 || count == -1) && !ok:
			return 0
		case count == 1 || count == -1:
			l.delete(i, i+1)
			l.shrink(lim)
			return 1
		case ok && count > 0:
			end = i + 1
		case ok:
			start = i
		}
	}
	var edits []edit
	if !l.versions.Empty() {
		edits = l.planRemove(count, value)
	}
	want := ziplist.String(value)
	if l.large != nil {
		removed = l.large.DeleteFunc(start, end, func(v ziplist.Value) bool { return v == want })
	} else {
		i := -1
		removed = l.small.DeleteFunc(1, func(c ziplist.Cursor) bool {
			i++
			return start <= i && i < end && l.small.At(c) == want
		})
	}
	if removed > 0 {
		l.record(edits...)
		l.shrink(lim)
	}
	return removed
}

// Trim keeps the elements from start to stop inclusive, and returns how many
// others it deleted.
func (l *List) Trim(lim *value.Limits, start, stop int) int {
	length := l.Len()
	from, to := l.span(start, stop)
	l.delete(to, length)
	l.delete(0, from)
	l.shrink(lim)
	return length - (to - from)
}

func (l *List) delete(start, end int) {
	if start == end {
		return
	}
	var edits []edit
	if !l.versions.Empty() {
		edits = l.planDelete(start, end)
	}
	if l.large != nil {
		l.large.Delete(start, end)
	} else {
		l.small.Delete(l.small.Seek(start), end-start)
	}
	l.record(edits...)
}

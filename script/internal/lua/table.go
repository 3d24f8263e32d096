package lua

import (
	"hash/maphash"
	"iter"
	"math"
	"math/bits"
	"slices"
)

// A Table keeps the keys from 1 up in a list, and the others in entries.
//
//  1. The list may have holes. No live entry has a key from 1 to one past its end.
//  2. Entries are in the order of their arrival. A deleted one keeps its key, so
//     that a walk can go on from it, unless the list has taken that key over.
//  3. Room for more than maxUnindexed entries comes with an index: a hash table of
//     their positions plus one, probed linearly and at most half full.
type Table struct {
	// Meta is the metatable, or nil.
	Meta *Table

	list     []Value
	entries  []entry
	index    []int32
	mark     uint32 // of the last census that reached it
	readOnly bool
	numbered bool // some entry's key is a number
}

type entry struct{ key, value Value }

const (
	maxUnindexed = 8
	entrySize    = 2 * valueSize
	readOnlyText = "Attempt to modify a readonly table"
)

var hashSeed = maphash.MakeSeed()

// SharedTable returns a read-only table, which belongs to no script.
func SharedTable() *Table { return &Table{readOnly: true} }

// Define adds a field to a shared table that no script has seen yet.
func (tb *Table) Define(name string, v Value) {
	if len(tb.entries) == cap(tb.entries) {
		tb.rebuild(2*len(tb.entries) + 1)
	}
	tb.add(String(name), v)
}

// NewTable returns a table with room for so many elements and other keys.
func (t *Thread) NewTable(elements, fields int) *Table {
	t.Reserve(sizeOf[Table]() + int64(elements)*valueSize + entriesSize(fields))
	tb := &Table{list: make([]Value, 0, elements)}
	if fields > 0 {
		tb.rebuild(fields)
	}
	return tb
}

// NewList returns a table of n nils, for PutAt to fill from 1 to n.
func (t *Thread) NewList(n int) *Table {
	tb := t.NewTable(n, 0)
	tb.list = tb.list[:n]
	return tb
}

func indexLength(room int) int {
	if room <= maxUnindexed {
		return 0
	}
	return 2 << bits.Len(uint(room-1))
}

func entriesSize(room int) int64 { return int64(room)*entrySize + int64(indexLength(room))*4 }

func (tb *Table) size() int64 {
	return sizeOf[Table]() + int64(cap(tb.list))*valueSize + entriesSize(cap(tb.entries))
}

// position returns the key's place in a list, from zero, or else a negative number.
func position(key Value) int {
	f := key.float()
	if n := int32(f); float64(n) == f && key.isNumber() && n > 0 {
		return int(n) - 1
	}
	return -1
}

// element returns the key's place in the list if it has one, or else nil.
func (tb *Table) element(key Value) *Value {
	if i := position(key); uint(i) < uint(len(tb.list)) {
		return &tb.list[i]
	}
	return nil
}

func hash(key Value) uint64 {
	switch {
	case key.isString():
		return maphash.String(hashSeed, key.text())
	case key.isNumber():
		return maphash.Comparable(hashSeed, key.float()) // the same for 0 and -0
	}
	return maphash.Comparable(hashSeed, key.pointer)
}

// find returns the position of a key's entry, which may be deleted, or -1.
func (tb *Table) find(key Value) int {
	if tb.index == nil {
		for i := range tb.entries {
			if key.Equal(tb.entries[i].key) {
				return i
			}
		}
		return -1
	}
	mask := uint64(len(tb.index) - 1)
	for slot := hash(key); ; slot++ {
		if i := int(tb.index[slot&mask]) - 1; i < 0 || key.Equal(tb.entries[i].key) {
			return i
		}
	}
}

// add appends an entry for which there is room.
func (tb *Table) add(key, v Value) {
	tb.entries = append(tb.entries, entry{key, v})
	tb.numbered = tb.numbered || key.isNumber()
	if tb.index != nil {
		slot, mask := hash(key), uint64(len(tb.index)-1)
		for tb.index[slot&mask] != 0 {
			slot++
		}
		tb.index[slot&mask] = int32(len(tb.entries))
	}
}

// rebuild drops the deleted entries, and sets the room for entries.
func (tb *Table) rebuild(room int) {
	old := tb.entries
	tb.entries, tb.index, tb.numbered = make([]entry, 0, room), nil, false
	if n := indexLength(room); n > 0 {
		tb.index = make([]int32, n)
	}
	for _, e := range old {
		if !e.value.IsNil() {
			tb.add(e.key, e.value)
		}
	}
}

// Get is tb[key] without metamethods.
func (tb *Table) Get(key Value) Value {
	if p := tb.element(key); p != nil {
		return *p
	}
	if i := tb.find(key); i >= 0 {
		return tb.entries[i].value
	}
	return Nil
}

// At is Get for a number.
func (tb *Table) At(i int) Value { return tb.Get(Number(i)) }

// Field is Get for a string. A nil table has no fields.
func (tb *Table) Field(name string) Value {
	if tb == nil {
		return Nil
	}
	return tb.Get(String(name))
}

// Len is Lua's #. Among holes, it finds by bisection an element before a nil.
func (tb *Table) Len() int {
	low, high := 0, len(tb.list)
	if high == 0 || !tb.list[high-1].IsNil() {
		return high
	}
	for high-low > 1 {
		if middle := (low + high) / 2; tb.list[middle-1].IsNil() {
			high = middle
		} else {
			low = middle
		}
	}
	return low
}

// CheckWritable raises an error if scripts share the table.
func (t *Thread) CheckWritable(tb *Table) {
	if tb.readOnly {
		t.fault(readOnlyText)
	}
}

// PutAt is Put for a number.
func (t *Thread) PutAt(tb *Table, i int, v Value) {
	t.Step(1)
	t.Put(tb, Number(i), v)
}

// Put is tb[key] = v without metamethods, for a table that is writable.
func (t *Thread) Put(tb *Table, key, v Value) {
	switch i := position(key); {
	case i < 0 || i > len(tb.list):
		t.putEntry(tb, key, v)
	case i < len(tb.list):
		if tb.list[i] = v; v.IsNil() && i == len(tb.list)-1 {
			tb.trim()
		}
	case v.IsNil():
	case i < cap(tb.list) && !tb.numbered:
		tb.list = append(tb.list, v)
	case i == cap(tb.list) && tb.isMostlyHoles():
		t.dissolveList(tb)
		t.putEntry(tb, key, v)
	default:
		t.extend(tb, i+1)
		tb.list[i] = v
	}
}

// trim drops the holes at the end of the list, so that a stack's length is at hand.
func (tb *Table) trim() {
	n := len(tb.list)
	for n > 0 && tb.list[n-1].IsNil() {
		n--
	}
	tb.list = tb.list[:n]
}

// extend lengthens the list to n, and on over the entries that continue it.
func (t *Thread) extend(tb *Table, n int) {
	for length := len(tb.list); ; length++ {
		found := -1
		if tb.numbered {
			found = tb.find(Number(length + 1))
		}
		if length >= n && (found < 0 || tb.entries[found].value.IsNil()) {
			return
		}
		if length == cap(tb.list) {
			tb.list = grow(t, tb.list, max(n, 4))
		}
		tb.list = tb.list[:length+1]
		if found >= 0 {
			tb.list[length], tb.entries[found] = tb.entries[found].value, entry{key: Number(math.NaN())}
		}
	}
}

// isMostlyHoles finds a queue, whose list would grow for ever as its keys rise.
func (tb *Table) isMostlyHoles() bool {
	const tooShortToMatter = 64
	if len(tb.list) < tooShortToMatter {
		return false
	}
	live := 0
	for _, v := range tb.list {
		if !v.IsNil() {
			live++
		}
		if live > len(tb.list)/8 {
			return false
		}
	}
	return true
}

// dissolveList moves what follows the list's first hole to the entries.
func (t *Thread) dissolveList(tb *Table) {
	hole := slices.Index(tb.list, Nil)
	for i := hole; i < len(tb.list); i++ {
		t.putEntry(tb, Number(i+1), tb.list[i])
	}
	tb.list = append([]Value(nil), tb.list[:hole]...)
}

func (t *Thread) checkKey(key Value) {
	switch {
	case key.isString():
		t.Scan(len(key.text()))
	case key.IsNil():
		t.fault("table index is nil")
	case !key.Equal(key): //nolint:gocritic // only NaN differs from itself
		t.fault("table index is NaN")
	}
}

func (t *Thread) putEntry(tb *Table, key, v Value) {
	t.checkKey(key)
	if i := tb.find(key); i >= 0 {
		tb.entries[i].value = v
		return
	}
	if v.IsNil() {
		return
	}
	if len(tb.entries) == cap(tb.entries) {
		live := 0
		for _, e := range tb.entries {
			if !e.value.IsNil() {
				live++
			}
		}
		room := max(2*live, 4)
		t.replace(entriesSize(cap(tb.entries)), entriesSize(room))
		tb.rebuild(room)
	}
	tb.add(key, v)
}

// Remove deletes element i of the first n, and moves the later ones down.
func (t *Thread) Remove(tb *Table, i, n int) {
	t.Scan((n - i) * int(valueSize))
	copy(tb.list[i-1:n], tb.list[i:n])
	t.PutAt(tb, n, Nil)
}

// A cursor is where a walk goes on: a position in the list, or in the entries
// if it is negative, where -1 is the first. The zero cursor is the start.
type cursor int

// next returns an entry and the cursor after it. The key is nil at the end.
func (t *Thread) next(tb *Table, at cursor) (entry, cursor) {
	for ; at >= 0 && int(at) < len(tb.list); at++ {
		if v := tb.list[at]; !v.IsNil() {
			return entry{Number(int(at) + 1), v}, at + 1
		}
		t.steps--
	}
	for at = min(at, -1); int(^at) < len(tb.entries); at-- {
		if e := tb.entries[^at]; !e.value.IsNil() {
			return e, at - 1
		}
		t.steps--
	}
	return entry{}, at
}

// after returns the cursor that follows a key.
func (t *Thread) after(tb *Table, key Value) cursor {
	place := position(key)
	switch {
	case key.IsNil():
		return 0
	case place >= 0 && place < len(tb.list):
		return cursor(place + 1)
	case key.isString():
		t.Scan(len(key.text()))
	}
	if i := tb.find(key); i >= 0 {
		return ^cursor(i + 1)
	}
	if place < 0 || place >= cap(tb.list) { // else the walk has deleted the end of the list
		t.fault("invalid key to 'next'")
	}
	return -1
}

// All walks a table: the list, then the other keys in the order of their arrival.
func (t *Thread) All(tb *Table) iter.Seq2[Value, Value] {
	return func(yield func(key, v Value) bool) {
		for e, at := t.next(tb, 0); !e.key.IsNil() && yield(e.key, e.value); e, at = t.next(tb, at) {
			t.Step(1)
		}
	}
}

// Count returns the number of a table's entries.
func (t *Thread) Count(tb *Table) (n int) {
	for range t.All(tb) {
		n++
	}
	return n
}

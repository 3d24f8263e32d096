package cache

import (
	"reflect"

	"github.com/inred-go/inred/internal/base/alloc"
)

// A walk adds up the heap that one value points to, in time that is linear in
// what it reads. Memory that it reaches twice counts once. A string or a slice
// that was cut from a larger one counts only from where it starts.
//
// It allocates nothing for a small value.
type walk struct {
	bytes   int64
	blind   bool // it met a function or an unsafe pointer
	surface bool // it counts what pointers and lengths tell, and follows none

	ledger *ledger // nil if other values are not considered
	name   string  // the value's key
	large  [8]part // the largest parts that this value pays for
	noted  int     // how many of those there are

	depth int
	queue []target // what lay past maxDepth, so that a long chain needs no deep stack

	seen    smallMap[place, struct{}]
	arrays  smallMap[place, extent]
	strings [8]uintptr // some short strings that were counted
}

const maxDepth = 32

// A place identifies memory. It keeps nothing alive.
type place struct {
	address uintptr
	plan    *plan
	length  int // of a string or a slice, or one of the constants below
}

const (
	arrayEnd    = -1 // the address is where a slice's capacity ends, which is alike for all cut from one array
	surfaceOnly = -2 // nothing behind the memory is included
)

// A target is where a pointer, a map, a slice or a string points.
type target struct {
	cell
	kind   reflect.Kind
	plan   *plan // of the map, or else of an element
	length int
}

// An extent is what has been counted of one array.
type extent struct {
	bytes    int64
	from, to uintptr // a run of elements that were read
}

func (w *walk) run(c cell, p *plan) {
	w.add(c, p)
	for len(w.queue) > 0 {
		last := len(w.queue) - 1
		t := w.queue[last]
		w.queue = w.queue[:last]
		w.enter(t)
	}
}

// add counts what a cell points to. The cell's own memory is counted already.
func (w *walk) add(c cell, p *plan) {
	switch p.kind {
	case reflect.String:
		w.addString(c.text())
	case reflect.Struct:
		was := w.surface
		w.surface = was || p.live
		for _, f := range p.fields {
			w.add(c.plus(f.offset), f.plan)
		}
		w.surface = was
	case reflect.Array:
		w.addElements(c, p.elem, p.typ.Len())
	case reflect.Pointer:
		w.follow(target{c.target(), reflect.Pointer, p.elem, 0})
	case reflect.Map, reflect.Chan:
		w.follow(target{c.target(), p.kind, p, 0})
	case reflect.Slice:
		w.addSlice(c, p.elem)
	case reflect.Interface:
		if !w.surface {
			w.addInterface(c, p)
		}
	case reflect.Func, reflect.UnsafePointer:
		w.blind = w.blind || (!w.surface && c.target() != cell{})
	}
}

func (w *walk) addString(data cell, length int) {
	if length >= largePart {
		w.follow(target{data, reflect.String, nil, length})
		return
	}
	// Many rows often repeat a few strings.
	last := &w.strings[spread(data.address(), len(w.strings))]
	if *last != data.address() {
		*last = data.address()
		w.bytes += int64(alloc.Bytes(length))
	}
}

func (w *walk) addElements(first cell, elem *plan, n int) {
	if elem.kind != reflect.Invalid {
		for i := range n {
			w.add(first.plus(uintptr(i*elem.size)), elem)
		}
	}
}

func (w *walk) addInterface(c cell, p *plan) {
	v := c.value(p.typ).Elem()
	if !v.IsValid() {
		return
	}
	if held := planOf(v.Type()); held.inline {
		w.add(c.word(), held)
	} else {
		w.follow(target{c.word().target(), reflect.Pointer, held, 0})
	}
}

// addSlice counts a slice's capacity, but reads nothing past its length, where
// others may be writing.
func (w *walk) addSlice(c cell, elem *plan) {
	data, length, capacity := c.slice()
	size := uintptr(elem.size)
	if capacity == 0 || size == 0 {
		return
	}
	array := place{data.address() + uintptr(capacity)*size, elem, arrayEnd}
	e, _ := w.arrays.get(array)
	if bytes := elem.allocation(capacity); bytes > e.bytes {
		w.addArray(array, e.bytes, bytes)
		e.bytes = bytes
	}
	if w.surface || elem.kind == reflect.Invalid {
		w.arrays.set(array, e)
		return
	}
	from, to, read := data.address(), data.address()+uintptr(length)*size, e
	if to < read.from || from > read.to {
		read.from, read.to = to, to
	}
	e.from, e.to = min(from, read.from), max(to, read.to)
	w.arrays.set(array, e)
	if from < read.from {
		w.follow(target{data, reflect.Slice, elem, int((read.from - from) / size)})
	}
	if read.to < to {
		w.follow(target{data.plus(read.to - from), reflect.Slice, elem, int((to - read.to) / size)})
	}
}

// addArray raises what is counted of an array.
func (w *walk) addArray(array place, counted, bytes int64) {
	if bytes >= largePart {
		if s := w.ledger.find(array, w.name); s != nil {
			if w.bytes += s.grow(bytes); counted == 0 {
				w.bytes += w.ledger.join(s)
			}
			return
		}
		w.note(part{array, bytes})
	}
	w.bytes += bytes - counted
}

// follow counts a target, unless this value or another has done so.
func (w *walk) follow(t target) {
	if t.cell == (cell{}) {
		return
	}
	at := place{t.address(), t.plan, t.length}
	if w.surface && t.kind != reflect.String {
		at.length = surfaceOnly
	}
	if _, seen := w.seen.get(at); seen {
		return
	}
	w.seen.set(at, struct{}{})
	if s := w.ledger.find(at, w.name); s != nil {
		w.bytes += w.ledger.join(s)
		return
	}
	if w.depth >= maxDepth && !w.surface {
		w.queue = append(w.queue, t)
		return
	}
	before := w.bytes
	w.depth++
	w.enter(t)
	w.depth--
	if bytes := w.bytes - before; bytes >= largePart {
		w.note(part{at, bytes})
	}
}

func (w *walk) enter(t target) {
	const channelHeader = 112
	switch t.kind {
	case reflect.String:
		w.bytes += int64(alloc.Bytes(t.length))
	case reflect.Slice:
		w.addElements(t.cell, t.plan, t.length)
	case reflect.Chan:
		w.bytes += channelHeader + t.plan.elem.allocation(t.chanCap())
	case reflect.Pointer:
		if w.bytes += t.plan.allocation(1); !w.surface {
			w.add(t.cell, t.plan)
		}
	case reflect.Map:
		if w.bytes += t.plan.mapAllocation(t.mapLen()); !w.surface {
			w.addEntries(t.cell, t.plan)
		}
	}
}

func (w *walk) addEntries(m cell, p *plan) {
	if p.key.kind == reflect.Invalid && p.elem.kind == reflect.Invalid {
		return
	}
	key, keyCell := scratch(p.key.typ)
	elem, elemCell := scratch(p.elem.typ)
	for it := m.mapRange(p.typ); it.Next(); {
		key.SetIterKey(it)
		w.add(keyCell, p.key)
		elem.SetIterValue(it)
		w.add(elemCell, p.elem)
	}
}

// note keeps a part if it is among the largest few.
func (w *walk) note(p part) {
	if w.ledger == nil {
		return
	}
	least := 0
	for i, other := range w.large[:w.noted] {
		if other.place == p.place {
			w.large[i] = p
			return
		}
		if other.bytes < w.large[least].bytes {
			least = i
		}
	}
	if w.noted < len(w.large) {
		w.large[w.noted] = p
		w.noted++
	} else if p.bytes > w.large[least].bytes {
		w.large[least] = p
	}
}

// A smallMap allocates nothing for its first few keys.
type smallMap[K comparable, V any] struct {
	n      int
	keys   [8]K
	values [8]V
	rest   map[K]V
}

func (m *smallMap[K, V]) get(key K) (v V, ok bool) {
	for i := range m.n {
		if m.keys[i] == key {
			return m.values[i], true
		}
	}
	if m.rest != nil {
		v, ok = m.rest[key]
	}
	return v, ok
}

func (m *smallMap[K, V]) set(key K, v V) {
	i := 0
	for i < m.n && m.keys[i] != key {
		i++
	}
	switch {
	case i < len(m.keys):
		m.keys[i], m.values[i], m.n = key, v, max(m.n, i+1)
	case m.rest == nil:
		m.rest = map[K]V{key: v}
	default:
		m.rest[key] = v
	}
}

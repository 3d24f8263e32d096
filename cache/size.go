package cache

import (
	"math/bits"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/inred-go/inred/internal/base/alloc"
)

// estimate returns the heap that v points to, and whether it could see all of it.
// Memory that v reaches twice counts once, unless it is a string. A string or a
// slice that was cut from a larger one counts only from where it starts.
func estimate(v reflect.Value) (bytes int64, whole bool) {
	var w walk
	w.add(v)
	for len(w.queue) > 0 {
		last := len(w.queue) - 1
		v, w.queue = w.queue[last], w.queue[:last]
		w.follow(v)
	}
	return w.bytes, !w.blind
}

// A walk allocates nothing for a small value. Past maxDepth it queues what it
// has yet to follow, so that a long chain needs no deep stack.
type walk struct {
	bytes int64
	blind bool
	depth int
	queue []reflect.Value

	places int // seen so far: the first in near, and the rest in far
	near   [8]place
	far    map[place]struct{}
}

const maxDepth = 4

type place struct {
	address uintptr
	of      reflect.Type
	extent  int
}

// add counts what v points to. The memory of v itself is counted already.
func (w *walk) add(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		w.bytes += int64(alloc.Bytes(v.Len()))
	case reflect.Struct:
		for _, i := range layoutOf(v.Type()).fields {
			w.add(v.Field(i))
		}
	case reflect.Array:
		w.addElements(v)
	case reflect.Slice, reflect.Pointer, reflect.Map, reflect.Chan, reflect.Interface:
		switch {
		case v.IsNil():
		case w.depth == maxDepth:
			w.queue = append(w.queue, v)
		default:
			w.depth++
			w.follow(v)
			w.depth--
		}
	case reflect.Func, reflect.UnsafePointer:
		w.blind = w.blind || !v.IsNil()
	}
}

func (w *walk) addElements(v reflect.Value) {
	if hasPointers(v.Type().Elem()) {
		for i := range v.Len() {
			w.add(v.Index(i))
		}
	}
}

// first reports whether the walk comes to what v points to for the first time.
func (w *walk) first(v reflect.Value, extent int) bool {
	p := place{v.Pointer(), v.Type(), extent}
	if slices.Contains(w.near[:min(w.places, len(w.near))], p) {
		return false
	}
	if w.places < len(w.near) {
		w.near[w.places] = p
	} else if _, seen := w.far[p]; seen {
		return false
	} else if w.far == nil {
		w.far = map[place]struct{}{p: {}}
	} else {
		w.far[p] = struct{}{}
	}
	w.places++
	return true
}

func (w *walk) follow(v reflect.Value) {
	const channelHeader = 112
	switch t := v.Type(); v.Kind() {
	case reflect.Interface:
		v = v.Elem()
		if k := v.Kind(); k != reflect.Pointer && k != reflect.Map && k != reflect.Chan {
			w.bytes += allocation(v.Type(), 1)
		}
		w.add(v)
	case reflect.Pointer:
		if !belongsToProcess(v) && w.first(v, 0) {
			w.bytes += allocation(t.Elem(), 1)
			w.add(v.Elem())
		}
	case reflect.Slice:
		if w.first(v, v.Cap()) {
			w.bytes += allocation(t.Elem(), v.Cap())
			w.addElements(v.Slice(0, v.Cap())) // the collector keeps what lies past the length
		}
	case reflect.Chan:
		if w.first(v, 0) {
			w.bytes += channelHeader + allocation(t.Elem(), v.Cap())
			w.blind = w.blind || (v.Cap() > 0 && hasPointers(t.Elem()))
		}
	case reflect.Map:
		if w.first(v, 0) {
			w.addMap(v)
		}
	}
}

// addMap follows Go's layout: groups of eight slots and a control word, at most
// seven eighths full, in tables that double up to 1,024 slots and then split.
func (w *walk) addMap(v reflect.Value) {
	const mapHeader, tableHeader, groupSlots, tableSlots, maxInline = 48, 40, 8, 1024, 128
	t, n := v.Type(), v.Len()
	slot := 0
	for _, part := range [...]reflect.Type{t.Key(), t.Elem()} {
		size := int(part.Size())
		if size > maxInline {
			size = alloc.Word
			w.bytes += int64(n) * allocation(part, 1)
		}
		slot += max(size, 1)
	}
	align := max(t.Key().Align(), t.Elem().Align())
	group := 8 + groupSlots*((slot+align-1)/align*align)
	w.bytes += mapHeader
	if n > groupSlots {
		slots := 1 << bits.Len(uint(n+n/7-1))
		table := alloc.Pointers(min(slots, tableSlots) / groupSlots * group)
		w.bytes += int64(max(slots/tableSlots, 1)) * int64(tableHeader+table)
	} else if n > 0 {
		w.bytes += int64(alloc.Pointers(group))
	}
	keys, values := hasPointers(t.Key()), hasPointers(t.Elem())
	for it := v.MapRange(); (keys || values) && it.Next(); {
		if keys {
			w.add(it.Key())
		}
		if values {
			w.add(it.Value())
		}
	}
}

func allocation(t reflect.Type, n int) int64 {
	if hasPointers(t) {
		return int64(alloc.Pointers(n * int(t.Size())))
	}
	return int64(alloc.Bytes(n * int(t.Size())))
}

var (
	locationType = reflect.TypeFor[*time.Location]()
	typeType     = reflect.TypeOf(locationType)
)

// belongsToProcess reports whether a pointer leads to what no value owns, and
// others may be writing: a time zone, or the description of a Go type or of a
// protocol buffer.
func belongsToProcess(v reflect.Value) bool {
	t := v.Type()
	return t == locationType || t == typeType ||
		(t.Elem().Name() == "MessageInfo" && t.Elem().PkgPath() == "google.golang.org/protobuf/internal/impl")
}

// A layout lists the fields of a struct that hold pointers.
type layout struct{ fields []int }

var layouts sync.Map // from reflect.Type to *layout

func layoutOf(t reflect.Type) *layout {
	if l, ok := layouts.Load(t); ok {
		return l.(*layout)
	}
	l := new(layout)
	for i := range t.NumField() {
		if hasPointers(t.Field(i).Type) {
			l.fields = append(l.fields, i)
		}
	}
	layouts.Store(t, l)
	return l
}

func hasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		return len(layoutOf(t).fields) > 0
	case reflect.Array:
		return t.Len() > 0 && hasPointers(t.Elem())
	}
	return t.Kind() > reflect.Complex128
}

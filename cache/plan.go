package cache

import (
	"context"
	"math/bits"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/inred-go/inred/internal/base/alloc"
)

// A plan is what sizing needs to know of a type. It is worked out once.
type plan struct {
	typ  reflect.Type
	kind reflect.Kind // Invalid if a value leads to nothing that is counted
	size int

	pointers bool // the allocator treats it as holding pointers
	inline   bool // an interface holds the value itself, not a pointer to it
	live     bool // other goroutines may be changing it, so its pointers are not followed

	key, elem *plan
	fields    []field // those that lead to something
}

type field struct {
	offset uintptr
	plan   *plan
}

var plans sync.Map // from reflect.Type to *plan

func planOf(t reflect.Type) *plan {
	if p, ok := plans.Load(t); ok {
		return p.(*plan)
	}
	p, _ := plans.LoadOrStore(t, planner{}.plan(t))
	return p.(*plan)
}

// A planner holds the plans that it has begun, since types can be recursive.
type planner map[reflect.Type]*plan

func (begun planner) plan(t reflect.Type) *plan {
	if p := begun[t]; p != nil {
		return p
	}
	p := &plan{typ: t, size: int(t.Size()), pointers: hasPointers(t), inline: inlineInInterface(t)}
	begun[t] = p
	if !p.pointers || belongsToProcess(t) {
		return p
	}
	switch p.kind = t.Kind(); p.kind {
	case reflect.Struct:
		p.live = isLive(t) || t.PkgPath() == "sync/atomic" && t.Name() == "Value"
		for f := range t.Fields() {
			if part := begun.plan(f.Type); part.kind != reflect.Invalid {
				p.fields = append(p.fields, field{f.Offset, part})
			}
		}
	case reflect.Map:
		p.key, p.elem = begun.plan(t.Key()), begun.plan(t.Elem())
	case reflect.Array, reflect.Slice, reflect.Pointer, reflect.Chan:
		p.elem = begun.plan(t.Elem())
	}
	return p
}

func hasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			if hasPointers(f.Type) {
				return true
			}
		}
		return false
	case reflect.Array:
		return t.Len() > 0 && hasPointers(t.Elem())
	}
	return t.Kind() > reflect.Complex128
}

// isLive reports whether a type is, or holds, a lock, a context or a channel.
// Those are signs that goroutines share and change it.
func isLive(t reflect.Type) bool {
	if t.Size() == 0 { // a marker for go vet, as in a protocol buffer or an atomic counter
		return false
	}
	switch t.Kind() {
	case reflect.Chan:
		return true
	case reflect.Array:
		return isLive(t.Elem())
	case reflect.Pointer, reflect.Slice:
		return isLock(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if isLive(f.Type) {
				return true
			}
		}
	}
	methods := t
	if t.Kind() != reflect.Interface {
		methods = reflect.PointerTo(t)
	}
	return isLock(t) || methods.Implements(reflect.TypeFor[sync.Locker]()) || methods.Implements(reflect.TypeFor[context.Context]())
}

func isLock(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.PkgPath() == "sync" || strings.HasSuffix(t.Name(), "Mutex")
}

// belongsToProcess reports whether a type leads to what no value owns: a time
// zone, an interned value, or the description of a Go type or a protocol buffer.
func belongsToProcess(t reflect.Type) bool {
	if t.Kind() != reflect.Pointer {
		return t.PkgPath() == "unique"
	}
	return t == reflect.TypeFor[*time.Location]() || t == reflect.TypeOf(t) ||
		(t.Elem().Name() == "MessageInfo" && t.Elem().PkgPath() == "google.golang.org/protobuf/internal/impl")
}

// allocation returns the heap that n values take side by side.
func (p *plan) allocation(n int) int64 {
	if p.pointers {
		return int64(alloc.Pointers(n * p.size))
	}
	return int64(alloc.Bytes(n * p.size))
}

// mapAllocation returns the heap that a map of n entries takes. It follows Go's
// layout: groups of eight slots and a control word, at most seven eighths full,
// in tables that double up to 1,024 slots and then split.
func (p *plan) mapAllocation(n int) int64 {
	const mapHeader, tableHeader, groupSlots, tableSlots, maxInline = 48, 40, 8, 1024, 128
	bytes, slot := int64(mapHeader), 0
	for _, part := range [...]*plan{p.key, p.elem} {
		size := part.size
		if size > maxInline {
			size = alloc.Word
			bytes += int64(n) * part.allocation(1)
		}
		slot += max(size, 1)
	}
	align := max(p.key.typ.Align(), p.elem.typ.Align())
	group := 8 + groupSlots*((slot+align-1)/align*align)
	if n > groupSlots {
		slots := 1 << bits.Len(uint(n+n/7-1))
		table := alloc.Pointers(min(slots, tableSlots) / groupSlots * group)
		bytes += int64(max(slots/tableSlots, 1)) * int64(tableHeader+table)
	} else if n > 0 {
		bytes += int64(alloc.Pointers(group))
	}
	return bytes
}

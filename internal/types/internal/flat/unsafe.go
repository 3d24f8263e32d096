// Package flat reads a listpack or an intset in place, from bytes that never
// change and that this process wrote.
//
// The structures offer no way to adopt unchecked bytes, so this file mirrors
// their fields. That is sound while the layouts agree, which the tests hold, and
// while nothing writes through a view.
package flat

import (
	"encoding/binary"
	"runtime"
	"unsafe"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/intset"
	"github.com/inred-go/inred/ziplist"
)

// A List holds a ziplist.List, but may be copied without a report from vet. Readers
// take a collection by value, so that a view of a flat one can stay on the stack.
type List struct{ buf []byte }

// ListOf returns a List that takes over list.
func ListOf(list *ziplist.List) List { return *(*List)(unsafe.Pointer(list)) }

// Zip returns the list that l holds.
func (l *List) Zip() *ziplist.List { return (*ziplist.List)(unsafe.Pointer(l)) }

// A Set is to an intset.Set what a List is to a ziplist.List.
type Set struct {
	data unsafe.Pointer
	len  uint32
	room uint32 // the capacity, then two bits: 0, 1 or 2 for a width of 2, 4 or 8
}

// SetOf returns a Set that takes over ints.
func SetOf(ints *intset.Set) Set { return *(*Set)(unsafe.Pointer(ints)) }

// Ints returns the set that s holds.
func (s *Set) Ints() *intset.Set { return (*intset.Set)(unsafe.Pointer(s)) }

// IntsInPlace reports whether this processor reads an intset's bytes as they
// are: little-endian, and at any address.
const IntsInPlace = runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64" || runtime.GOARCH == "386" || runtime.GOARCH == "wasm"

// IntsHeader is the size of an intset's width and count.
const IntsHeader = 8

// IsInts tells the two forms apart. An intset starts with its width, and a
// listpack with its size, which is greater if it has an element.
func IsInts(form string) bool {
	return len(form) > IntsHeader && binary.LittleEndian.Uint32(view.Bytes(form)) <= 8
}

// Listpack returns a read-only list over form.
func Listpack(form string) (list List) {
	if form != "" {
		list.buf = view.Bytes(form)
	}
	return list
}

// CopyListpack makes list a copy of form, or empty for "", in its own memory if that is enough.
func CopyListpack(list *ziplist.List, form string) {
	switch f := (*List)(unsafe.Pointer(list)); {
	case form != "":
		f.buf = append(f.buf[:0], form...)
	case f.buf != nil:
		f.buf = f.buf[:pack.FrameLen]
		pack.Frame(f.buf, 0)
	}
}

// Ints returns a read-only set over a form for which IsInts holds.
func Ints(form string) Set {
	b := view.Bytes(form)
	n := binary.LittleEndian.Uint32(b[4:])
	return Set{unsafe.Pointer(&b[IntsHeader]), n, n<<2 | uint32(b[0]>>2)}
}

// CopyInts makes ints a copy of form, or empty for "", in its own memory if that is enough.
func CopyInts(ints *intset.Set, form string) {
	f := (*Set)(unsafe.Pointer(ints))
	memory := unsafe.Slice((*byte)(f.data), int(f.room>>2)*ints.Width())
	width, members := 2, ""
	if form != "" {
		width, members = int(form[0]), form[IntsHeader:]
	}
	if len(members) > len(memory) {
		memory = make([]byte, alloc.Bytes(len(members)+8)) // a size class is aligned for any width
	}
	copy(memory, members)
	shift := width>>2 + 1
	*f = Set{unsafe.Pointer(unsafe.SliceData(memory)), uint32(len(members) >> shift), uint32(len(memory)>>shift<<2 | width>>2)}
}

package cache

import (
	"reflect"
	"unsafe"
)

// A cell is the address of a Go value. Each method is sound on a cell of the kind
// that it names, and the plan of the cell's type says which that is.
//
// The methods marked norace also read structs that another goroutine may be
// writing. Go's memory model lets a read of one word see only what was written
// to it. Two words may not match, so what they describe is counted and not read.
type cell struct{ p unsafe.Pointer }

func cellOf[T any](v *T) cell { return cell{unsafe.Pointer(v)} }

// scratch returns a new variable and its cell.
func scratch(t reflect.Type) (reflect.Value, cell) {
	v := reflect.New(t)
	return v.Elem(), cell{v.UnsafePointer()}
}

func (c cell) address() uintptr         { return uintptr(c.p) }
func (c cell) plus(offset uintptr) cell { return cell{unsafe.Add(c.p, offset)} }

func (c cell) value(t reflect.Type) reflect.Value { return reflect.NewAt(t, c.p).Elem() }

// target returns where a pointer, map, channel or function points.
//
//go:norace
func (c cell) target() cell { return *(*cell)(c.p) }

//go:norace
func (c cell) text() (data cell, length int) {
	s := *(*string)(c.p)
	return cellOf(unsafe.StringData(s)), len(s)
}

//go:norace
func (c cell) slice() (data cell, length, capacity int) {
	s := *(*[]byte)(c.p)
	return cellOf(unsafe.SliceData(s)), len(s), cap(s)
}

// The next three take the target of a map or a channel. Its header is the same
// for every element type.

//go:norace
func (c cell) mapLen() int { return len(*(*map[int]int)(unsafe.Pointer(&c))) }

func (c cell) chanCap() int { return cap(*(*chan int)(unsafe.Pointer(&c))) }

func (c cell) mapRange(t reflect.Type) *reflect.MapIter { return cellOf(&c).value(t).MapRange() }

// word returns the cell of an interface's second word, which holds its value or
// points to it.
func (c cell) word() cell { return c.plus(unsafe.Sizeof(c)) }

// inlineInInterface asks the runtime: only then is a zero value a nil word.
func inlineInInterface(t reflect.Type) bool {
	if t.Size() != unsafe.Sizeof(cell{}) {
		return false
	}
	zero := reflect.Zero(t).Interface()
	return cellOf(&zero).word().target() == cell{}
}

// The rest are for the parts of a key, which nobody else is using.

func (c cell) string() string     { return *(*string)(c.p) }
func (c cell) setString(s string) { *(*string)(c.p) = s }
func (c cell) bytes(n int) []byte { return unsafe.Slice((*byte)(c.p), n) }

// integer reads an integer or a boolean of some size, and extends its sign if told to.
func (c cell) integer(size int, signed bool) (n uint64) {
	switch size {
	case 8:
		return *(*uint64)(c.p)
	case 4:
		n = uint64(*(*uint32)(c.p))
	case 2:
		n = uint64(*(*uint16)(c.p))
	default:
		n = uint64(*(*uint8)(c.p))
	}
	if shift := uint(64-8*size) & 63; signed {
		return uint64(int64(n<<shift) >> shift)
	}
	return n
}

func (c cell) setInteger(size int, n uint64) {
	switch size {
	case 8:
		*(*uint64)(c.p) = n
	case 4:
		*(*uint32)(c.p) = uint32(n)
	case 2:
		*(*uint16)(c.p) = uint16(n)
	default:
		*(*uint8)(c.p) = uint8(n)
	}
}

package lua

import (
	"math"
	"unsafe"
)

// A Value is any Lua value, and the zero Value is nil. An interface in its place
// would allocate for every number and every string.
//
//	kind      pointer       bits
//	number    &numberMark   the float64
//	string    its bytes     length<<8 | KindString
//	boolean   nil           KindBoolean, and 1<<8 if true
//	others    the object    the Kind
//
// This is sound because only this file pairs a pointer with bits, and it reads
// each pointer back as the type that it was. Compare values with Equal: ==
// compares the addresses of strings.
type Value struct {
	pointer unsafe.Pointer
	bits    uint64
}

var numberMark byte

const (
	valueSize = int64(unsafe.Sizeof(Value{}))
	kindBits  = 8
)

func sizeOf[T any]() int64 {
	var zero T
	return int64(unsafe.Sizeof(zero))
}

// Number returns a number as a value.
func Number[N float64 | int | int64 | uint64](n N) Value {
	return Value{unsafe.Pointer(&numberMark), math.Float64bits(float64(n))}
}

// String returns a value that shares s. It is for text that is constant or has
// been reserved; Thread.NewString is for the rest.
func String(s string) Value {
	if s == "" {
		return Value{bits: uint64(KindString)}
	}
	return Value{unsafe.Pointer(unsafe.StringData(s)), uint64(len(s))<<kindBits | uint64(KindString)}
}

// Value returns the table as a value.
func (tb *Table) Value() Value { return Value{unsafe.Pointer(tb), uint64(KindTable)} }

// Value returns the function as a value.
func (fn *Function) Value() Value { return Value{unsafe.Pointer(fn), uint64(KindFunction)} }

// Value returns the coroutine as a value.
func (t *Thread) Value() Value { return Value{unsafe.Pointer(t), uint64(KindThread)} }

func (v Value) isNumber() bool { return v.pointer == unsafe.Pointer(&numberMark) }

// setNumber writes no pointer over a number, and so avoids the collector's barrier.
func (v *Value) setNumber(f float64) {
	if !v.isNumber() {
		v.pointer = unsafe.Pointer(&numberMark)
	}
	v.bits = math.Float64bits(f)
}

func (v Value) isString() bool { return Kind(v.bits) == KindString && !v.isNumber() }

// text is Str for a value that is known to be a string.
func (v Value) text() string { return unsafe.String((*byte)(v.pointer), v.bits>>kindBits) }

func object[T any](v Value, kind Kind) *T {
	if v.bits != uint64(kind) || v.isNumber() {
		return nil
	}
	return (*T)(v.pointer)
}

// Table returns the value if it is a table, or else nil.
func (v Value) Table() *Table { return object[Table](v, KindTable) }

// Function returns the value if it is a function, or else nil.
func (v Value) Function() *Function { return object[Function](v, KindFunction) }

// Thread returns the value if it is a coroutine, or else nil.
func (v Value) Thread() *Thread { return object[Thread](v, KindThread) }

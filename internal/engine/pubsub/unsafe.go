package pubsub

import (
	"reflect"
	"unsafe"
	"weak"
)

// A weakChan refers to a channel without keeping it alive. It is sound because
// a channel value is one pointer to a heap object, the one that
// reflect.Value.UnsafePointer returns, and it comes back with the same type.
type weakChan[T any] struct{ p weak.Pointer[byte] }

func weaken[T any](c chan T) weakChan[T] {
	return weakChan[T]{weak.Make((*byte)(reflect.ValueOf(c).UnsafePointer()))}
}

// value returns the channel, or nil if it has been collected.
func (w weakChan[T]) value() chan T {
	p := w.p.Value()
	return *(*chan T)(unsafe.Pointer(&p))
}

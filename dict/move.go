package dict

import (
	"unsafe"

	"github.com/inred-go/inred/internal/prefetch"
)

// MoveFrom gives t the elements of src, in constant time, and empties src.
func (t *Table[T]) MoveFrom(src *Table[T]) {
	t.hash, t.len, t.size, t.longest = src.hash, src.len, src.size, src.longest
	t.dir.Store(src.dir.Load())
	src.Clear()
}

// Prefetch starts loading the bucket of a hash, so that several lookups can
// wait for memory together. It may run beside a writer.
func (t *Table[T]) Prefetch(hash uint64) {
	d := t.dir.Load()
	prefetch.Line(unsafe.Pointer(d.at(d.index(hash))))
}

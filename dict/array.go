package dict

import (
	"reflect"
	"slices"

	"github.com/inred-go/inred/internal/base/alloc"
)

// An array is a stack of groups. They lie in chunks of equal length, except
// that a lone chunk starts at one group and doubles. Unused groups are zero.
type array[K comparable, V any] struct {
	chunks [][]group[K, V]
	len    uint32
	size   int
}

func (a *array[K, V]) at(i uint32) *group[K, V] {
	return &a.chunks[i/chunkLen[K, V]()][i%chunkLen[K, V]()]
}

func (a *array[K, V]) cap() uint32 {
	if len(a.chunks) == 0 {
		return 0
	}
	return uint32(len(a.chunks) * len(a.chunks[0]))
}

// push adds an empty group. It may move the others, as may pop.
func (a *array[K, V]) push() *group[K, V] {
	if a.len == a.cap() {
		a.reserve(a.len + 1)
	}
	a.len++
	return a.at(a.len - 1)
}

// reserve makes room for n groups in all, which is at least one.
func (a *array[K, V]) reserve(n uint32) {
	width := min(powerOfTwo(n), chunkLen[K, V]())
	if len(a.chunks) == 0 {
		a.chunks = [][]group[K, V]{make([]group[K, V], width)}
	} else if a.cap() < width {
		a.chunks[0] = resized(a.chunks[0], int(width))
	}
	for a.cap() < n {
		if used := len(a.chunks); used == cap(a.chunks) {
			a.chunks = resized(a.chunks, 2*used)[:used]
		}
		a.chunks = append(a.chunks, touched(make([]group[K, V], width)))
	}
	a.measure()
}

// pop removes the last group. It keeps some spare room, so that pushing and
// popping in turn allocates nothing.
func (a *array[K, V]) pop() {
	a.len--
	*a.at(a.len) = group[K, V]{}
	switch n, width := len(a.chunks), len(a.chunks[0]); {
	case n == 1 && width > 1 && int(a.len) <= width/4:
		a.chunks[0] = resized(a.chunks[0], width/2)
	case n > 1 && int(a.cap()-a.len) > width+width/2:
		n--
		a.chunks[n], a.chunks = nil, a.chunks[:n]
		if n <= cap(a.chunks)/4 || n == 1 {
			a.chunks = resized(a.chunks, n)
		}
	default:
		return
	}
	a.measure()
}

func (a *array[K, V]) clone() array[K, V] {
	c := *a
	c.chunks = resized(a.chunks, cap(a.chunks))[:len(a.chunks)]
	for i, chunk := range c.chunks {
		c.chunks[i] = slices.Clone(chunk)
	}
	return c
}

func (a *array[K, V]) measure() {
	bytes := len(a.chunks[0]) * alloc.Sizeof[group[K, V]]()
	chunk := alloc.Bytes(bytes)
	if more := alloc.Pointers(bytes); more != chunk && hasPointers(reflect.TypeFor[entry[K, V]]()) {
		chunk = more
	}
	a.size = alloc.Slice(a.chunks) + len(a.chunks)*chunk
}

// touched writes to every group. Fresh memory would otherwise make one insert
// in a hundred wait for a page, rather than the one that allocates it.
func touched[K comparable, V any](chunk []group[K, V]) []group[K, V] {
	for i := range chunk {
		chunk[i].tags = 0
	}
	return chunk
}

// resized returns a copy of s with length and capacity n.
func resized[T any](s []T, n int) []T {
	r := make([]T, n)
	copy(r, s)
	return r
}

func hasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && hasPointers(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if hasPointers(t.Field(i).Type) {
				return true
			}
		}
		return false
	default:
		return t.Kind() > reflect.Complex128
	}
}

package stream

import (
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/alloc"
)

type named interface{ key() string }

// A roster keeps groups or consumers in order of name.
type roster[T named] []T

func (r roster[T]) search(name string) (int, bool) {
	return slices.BinarySearchFunc(r, name, func(v T, name string) int {
		return strings.Compare(v.key(), name)
	})
}

// get returns the zero T if the name is absent.
func (r roster[T]) get(name string) (v T) {
	if i, ok := r.search(name); ok {
		v = r[i]
	}
	return v
}

// add takes a value whose name is absent.
func (r *roster[T]) add(v T) {
	i, _ := r.search(v.key())
	*r = slices.Insert(*r, i, v)
}

// remove takes a name that is present.
func (r *roster[T]) remove(name string) {
	i, _ := r.search(name)
	if *r = slices.Delete(*r, i, i+1); len(*r) <= cap(*r)/4 {
		*r = append(roster[T](nil), *r...)
	}
}

func (r roster[T]) size() int { return alloc.Slice(r) }

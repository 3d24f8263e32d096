// Package undo has the parts with which a structure keeps its earlier states:
// the set of those that are wanted, and the old pages of an array.
package undo

import "iter"

// A Chain holds the states that a write must preserve. It is one pointer, which
// is nil while there are none.
type Chain[T any] struct{ first *link[T] }

type link[T any] struct {
	state T
	next  *link[T]
}

// Empty reports whether there is no state to preserve.
func (c *Chain[T]) Empty() bool { return c.first == nil }

// Add returns a new state, which is zero.
func (c *Chain[T]) Add() *T {
	c.first = &link[T]{next: c.first}
	return &c.first.state
}

// Remove takes a state out, if it is there.
func (c *Chain[T]) Remove(state *T) {
	for at := &c.first; *at != nil; at = &(*at).next {
		if &(*at).state == state {
			*at = (*at).next
			return
		}
	}
}

// All yields the states. The loop may remove the one that it is given.
func (c *Chain[T]) All() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for l := c.first; l != nil && yield(&l.state); l = l.next {
		}
	}
}

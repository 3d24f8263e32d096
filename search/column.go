package search

import (
	"slices"

	"github.com/inred-go/inred/internal/base/alloc"
)

const pageLen = 256

// A column is an array by id, in pages so that it grows without copying. A page
// of zero values takes no memory.
type column[T comparable] struct {
	pages []columnPage[T]
	made  int
}

type columnPage[T comparable] struct {
	values *[pageLen]T
	used   int
}

func (c *column[T]) at(id uint32) (v T) {
	if i := int(id / pageLen); i < len(c.pages) && c.pages[i].values != nil {
		return c.pages[i].values[id%pageLen]
	}
	return v
}

func (c *column[T]) put(id uint32, v T) {
	var zero T
	old, i := c.at(id), int(id/pageLen)
	if old == v {
		return
	}
	if i >= len(c.pages) {
		c.pages = slices.Grow(c.pages, i+1-len(c.pages))[:i+1]
	}
	p := &c.pages[i]
	if p.values == nil {
		p.values = new([pageLen]T)
		c.made++
	}
	p.values[id%pageLen] = v
	switch zero {
	case old:
		p.used++
	case v:
		p.used--
	}
	if p.used == 0 {
		p.values = nil
		c.made--
	}
}

// size takes a function of package alloc, which says whether a T has pointers.
func (c *column[T]) size(round func(int) int) int {
	return alloc.Slice(c.pages) + c.made*round(pageLen*alloc.Sizeof[T]())
}

package undo

import (
	"iter"

	"github.com/inred-go/inred/internal/base/alloc"
)

// slotBytes is about what a page costs in the map.
const slotBytes = 7 * alloc.Word

// Pages is an array as it once was. It holds copies of the pages that have
// changed since, and reads the others from the live array.
type Pages[T byte | uint64] struct {
	length, pageLen int
	saved           map[int][]T // by the index of their first item
	size            int
}

// NewPages starts from an array of length items, in pages of pageLen.
func NewPages[T byte | uint64](length, pageLen int) Pages[T] {
	return Pages[T]{length: length, pageLen: pageLen}
}

// Len returns the length that the array had.
func (p *Pages[T]) Len() int { return p.length }

// Size returns about the heap that the copies hold.
func (p *Pages[T]) Size() int { return p.size }

// Save must precede a change to live[from:to], and the loss of those items.
func (p *Pages[T]) Save(live []T, from, to int) {
	if to = min(to, p.length); from >= to {
		return
	}
	from -= from % p.pageLen
	missing := 0
	for at := from; at < to; at += p.pageLen {
		if p.saved[at] == nil {
			missing++
		}
	}
	if missing == 0 {
		return
	}
	if p.saved == nil {
		p.saved = make(map[int][]T, missing)
	}
	copies := make([]T, 0, missing*p.pageLen)
	p.size += alloc.Bytes(cap(copies)*alloc.Sizeof[T]()) + missing*slotBytes
	for at := from; at < to; at += p.pageLen {
		if p.saved[at] == nil {
			copies = append(copies[len(copies):], live[at:min(at+p.pageLen, p.length)]...)
			p.saved[at] = copies
		}
	}
}

// Page returns the old items from at, where a page must start, to that page's
// end. They are valid until live changes.
func (p *Pages[T]) Page(live []T, at int) []T {
	if page := p.saved[at]; page != nil {
		return page
	}
	return live[at:min(at+p.pageLen, p.length)]
}

// Drain yields each saved page with its index, for the loop to copy back to the
// live array. Then it forgets them.
func (p *Pages[T]) Drain() iter.Seq2[int, []T] {
	return func(yield func(int, []T) bool) {
		for at, page := range p.saved {
			if !yield(at, page) {
				return
			}
		}
		p.saved, p.size = nil, 0
	}
}

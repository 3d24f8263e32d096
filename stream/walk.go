package stream

import (
	"iter"
	"slices"

	"github.com/inred-go/inred/internal/base/pack"
)

// All yields the entries from first to last. The loop may change the stream: each
// round is given the entry that then follows the one before.
func (s *Stream) All() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		var out copier
		for c, r, version := s.front(), (row{}), s.version; c.next(&r); {
			if !yield(Entry{r.id, out.fields(&r, &c.header, false)}) {
				return
			}
			if s.version != version {
				c, version, out.block = s.seekPast(r.id), s.version, nil
			}
		}
	}
}

// Backward is [Stream.All] from last to first.
func (s *Stream) Backward() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		var out copier
		for c, r, version := s.back(), (row{}), s.version; c.prev(&r); {
			if !yield(Entry{r.id, out.fields(&r, &c.header, true)}) {
				return
			}
			if s.version != version {
				c, version, out.block = s.seek(r.id), s.version, nil
			}
		}
	}
}

// A copier copies out one entry after another. Neighbours share their allocations.
type copier struct {
	text  pack.Copier
	block *block   // that text is reading
	names []string // of that block
	room  []string // for the fields of the next entries
	made  int      // the length that room last had
}

// maxRoom is 2 KiB of strings, with the allocator's header.
const maxRoom = 127

// fields returns the Fields of r, which lies in a block with this header.
func (c *copier) fields(r *row, h *header, backward bool) []string {
	if r.block != c.block {
		c.enter(r.block, h)
	}
	data, n := r.block.data(), r.fields()
	if n > len(c.room) {
		c.made = max(min(4*c.made, maxRoom), n)
		c.room = make([]string, c.made)
	}
	fields, shared := c.room[:n:n], n != int(r.elements)
	c.room = c.room[n:]
	c.text.Cover(data, int(r.payload), int(r.end), backward)
	for i, at := 0, int(r.payload); i < len(fields); i++ {
		if shared {
			fields[i] = c.names[i/2]
			i++
		}
		s, ok := c.text.Short(data, at)
		if ok {
			at += len(s) + 2
		} else {
			s, at = c.text.Read(data, at, backward)
		}
		fields[i] = s
	}
	return fields
}

func (c *copier) enter(b *block, h *header) {
	c.block, c.names = b, slices.Grow(c.names[:0], h.width)[:h.width]
	c.text.Start()
	unpack(c.names, 1, make([]byte, 0, h.body-h.names), b.data()[h.names:])
}

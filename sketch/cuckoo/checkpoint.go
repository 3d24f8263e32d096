package cuckoo

import (
	"slices"

	"github.com/inred-go/inred/internal/base/sealed"
	"github.com/inred-go/inred/internal/base/undo"
)

// pageLen words are saved together: a cache line.
const pageLen = 8

// A Checkpoint is a [Filter] as it once was. It keeps the old slots that writes
// change, so its memory follows the writes since.
//
// Making a checkpoint, and any of its methods but Restore, may run beside reads
// of the filter. None may run beside a write, or beside another of these.
type Checkpoint struct {
	live   *Filter
	old    state // its layers are those that the filter had, and go on changing
	counts []int
	pages  []*undo.Pages[uint64]
	parts  sealed.Parts
}

// Checkpoint starts keeping the filter's present state, without copying it.
// Several checkpoints may be in use. Each slows writes until it is released.
func (f *Filter) Checkpoint() *Checkpoint {
	c := &Checkpoint{live: f, old: f.state}
	for _, l := range f.layers {
		pages := l.old.Add()
		*pages = undo.NewPages[uint64](len(l.words), pageLen)
		c.counts, c.pages = append(c.counts, l.count), append(c.pages, pages)
	}
	return c
}

// save precedes a change to a word, or to its page.
func (l *layer) save(word int) {
	for pages := range l.old.All() {
		pages.Save(l.words, word, word+1)
	}
}

// Restore puts the filter back as it was. All checkpoints stay valid.
func (c *Checkpoint) Restore() {
	c.live.state = c.old
	for i, l := range c.old.layers {
		l.count = c.counts[i]
		for at, page := range c.pages[i].Drain() {
			l.save(at)
			copy(l.words[at:], page)
		}
	}
}

// Release ends the use of c.
func (c *Checkpoint) Release() {
	for i, l := range c.old.layers {
		l.old.Remove(c.pages[i])
	}
}

// Size returns about the bytes of heap that c holds and the filter does not.
func (c *Checkpoint) Size() (n int) {
	for i, l := range c.old.layers {
		n += c.pages[i].Size()
		if i >= len(c.live.layers) || c.live.layers[i] != l {
			n += l.size()
		}
	}
	return n
}

// BinaryLen returns the length of the byte form that [Checkpoint.AppendPart] gives.
func (c *Checkpoint) BinaryLen() int { return c.old.binaryLen() }

// AppendPart appends the next 64 KiB or so of what [Filter.AppendBinary] would
// have appended, and reports whether there is more. The filter may change between
// calls. The call after the last starts again.
func (c *Checkpoint) AppendPart(b []byte) (_ []byte, more bool) {
	starts := []int{1} // the number of each layer's first piece, after the header's
	for i, l := range c.old.layers {
		starts = append(starts, starts[i]+(len(l.words)+pageLen-1)/pageLen)
	}
	return c.parts.Append(b, starts[len(starts)-1], func(b []byte, piece int) []byte {
		if piece == 0 {
			return c.old.appendHeader(b)
		}
		next, _ := slices.BinarySearch(starts, piece+1)
		i := next - 1
		return sealed.AppendWords(b, c.pages[i].Page(c.old.layers[i].words, (piece-starts[i])*pageLen))
	})
}

// Rewind makes the next AppendPart start over.
func (c *Checkpoint) Rewind() { c.parts = sealed.Parts{} }

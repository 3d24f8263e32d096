package countmin

import (
	"github.com/inred-go/inred/internal/base/sealed"
	"github.com/inred-go/inred/internal/base/undo"
)

// pageLen counters are saved together: a cache line.
const pageLen = 8

// A Checkpoint is a [Sketch] as it once was. It keeps the old counters that adds
// change, so its memory follows the adds since.
//
// Any method but Restore may run beside reads of the sketch, and so may making a
// checkpoint, unless the sketch is the zero value. None may run beside a write,
// or beside another of these.
type Checkpoint struct {
	sketch   *Sketch
	state    *state // the sketch's, until that is cleared, merged into or unmarshaled
	total    uint64
	counters undo.Pages[uint64]
	parts    sealed.Parts
}

// Checkpoint starts keeping the sketch's present state, without copying it.
// Several checkpoints may be in use. Each slows adds until it is released.
func (s *Sketch) Checkpoint() *Checkpoint {
	t := s.write()
	c := t.checkpoints.Add()
	*c = Checkpoint{sketch: s, state: t, total: t.total, counters: undo.NewPages[uint64](len(t.counters), pageLen)}
	return c
}

// saveCounters precedes a change to a hash's counters.
func (t *state) saveCounters(h uint64) {
	for row := 0; row < len(t.counters); row += t.Width {
		var at int
		at, h = column(h, t.Width)
		t.save(row + at)
	}
}

// save precedes a change to a counter, or to its page.
func (t *state) save(at int) {
	for c := range t.checkpoints.All() {
		c.counters.Save(t.counters, at, at+1)
	}
}

// Restore puts the sketch back as it was. All checkpoints stay valid.
func (c *Checkpoint) Restore() {
	t := c.state
	c.sketch.state, t.total = t, c.total
	for at, page := range c.counters.Drain() {
		t.save(at)
		copy(t.counters[at:], page)
	}
}

// Release ends the use of c.
func (c *Checkpoint) Release() { c.state.checkpoints.Remove(c) }

// Size returns about the bytes of heap that c holds and the sketch does not.
func (c *Checkpoint) Size() int {
	if c.state != c.sketch.state {
		return c.counters.Size() + c.state.size()
	}
	return c.counters.Size()
}

// BinaryLen returns the length of the byte form that [Checkpoint.AppendPart] gives.
func (c *Checkpoint) BinaryLen() int { return c.state.binaryLen() }

// AppendPart appends the next 64 KiB or so of what [Sketch.AppendBinary] would
// have appended, and reports whether there is more. The sketch may change between
// calls. The call after the last starts again.
func (c *Checkpoint) AppendPart(b []byte) (_ []byte, more bool) {
	t := c.state
	return c.parts.Append(b, 1+(len(t.counters)+pageLen-1)/pageLen, func(b []byte, i int) []byte {
		if i == 0 {
			return appendHeader(b, t.Options, c.total)
		}
		return sealed.AppendWords(b, c.counters.Page(t.counters, (i-1)*pageLen))
	})
}

// Rewind makes the next AppendPart start over.
func (c *Checkpoint) Rewind() { c.parts = sealed.Parts{} }

package topk

import (
	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/sealed"
	"github.com/inred-go/inred/internal/base/undo"
)

// pageLen buckets are saved together: a cache line.
const pageLen = 8

// A Checkpoint is a [Sketch] as it once was. It keeps the old state of the slots
// and buckets that change, so its memory follows the adds since.
//
// Any method but Restore may run beside reads of the sketch, and so may making a
// checkpoint, unless the sketch is the zero value. None may run beside a write,
// or beside another of these.
type Checkpoint struct {
	sketch *Sketch
	state  *state // the sketch's, until that is cleared or unmarshaled

	tally           tally
	used, binaryLen int
	buckets         undo.Pages[uint64]
	slots           map[int]slot
	slotHeap        int
	parts           sealed.Parts
}

// Checkpoint starts keeping the sketch's present state, without copying it.
// Several checkpoints may be in use. Each slows adds until it is released.
func (s *Sketch) Checkpoint() *Checkpoint {
	t := s.write()
	c := t.checkpoints.Add()
	*c = Checkpoint{
		sketch: s, state: t, tally: t.tally, used: t.used, binaryLen: t.binaryLen(),
		buckets: undo.NewPages[uint64](len(t.buckets), pageLen),
	}
	return c
}

// saveSlot precedes a change to slot i.
func (t *state) saveSlot(i int) {
	for c := range t.checkpoints.All() {
		if _, saved := c.slots[i]; saved {
			continue
		}
		if c.slots == nil {
			c.slots = map[int]slot{}
		}
		c.slots[i] = t.slots[i]
		c.slotHeap += 2*alloc.Sizeof[slot]() + alloc.Bytes(len(t.slots[i].Name))
	}
}

// saveBucket precedes a change to a bucket, or to its page.
func (t *state) saveBucket(at int) {
	for c := range t.checkpoints.All() {
		c.buckets.Save(t.buckets, at, at+1)
	}
}

// Restore puts the sketch back as it was. All checkpoints stay valid.
func (c *Checkpoint) Restore() {
	t := c.state
	c.sketch.state, t.tally = t, c.tally
	for at, page := range c.buckets.Drain() {
		t.saveBucket(at)
		copy(t.buckets[at:], page)
	}
	for i, old := range c.slots {
		t.saveSlot(i)
		t.set(i, old)
	}
	c.slots, c.slotHeap = nil, 0
}

// Release ends the use of c.
func (c *Checkpoint) Release() { c.state.checkpoints.Remove(c) }

// Size returns about the bytes of heap that c holds and the sketch does not.
func (c *Checkpoint) Size() int {
	size := c.buckets.Size() + c.slotHeap
	if c.state != c.sketch.state {
		size += c.state.heap()
	}
	return size
}

// BinaryLen returns the length of the byte form that [Checkpoint.AppendPart] gives.
func (c *Checkpoint) BinaryLen() int { return c.binaryLen }

// AppendPart appends the next 64 KiB or so of what [Sketch.AppendBinary] would
// have appended, and reports whether there is more. The sketch may change between
// calls. The call after the last starts again.
func (c *Checkpoint) AppendPart(b []byte) (_ []byte, more bool) {
	t := c.state
	pages := (len(t.buckets) + pageLen - 1) / pageLen
	return c.parts.Append(b, 1+pages+c.used, func(b []byte, i int) []byte {
		switch {
		case i == 0:
			return appendHeader(b, t.Options, c.tally)
		case i <= pages:
			return sealed.AppendWords(b, c.buckets.Page(t.buckets, (i-1)*pageLen))
		}
		s, saved := c.slots[i-1-pages]
		if !saved {
			s = t.slots[i-1-pages]
		}
		return appendItem(b, s.Item)
	})
}

// Rewind makes the next AppendPart start over.
func (c *Checkpoint) Rewind() { c.parts = sealed.Parts{} }

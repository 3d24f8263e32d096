package bloom

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/base/sealed"
	"github.com/inred-go/inred/internal/base/undo"
)

// partBytes is about how much one call of AppendPart appends.
const partBytes = 64 << 10

// A Checkpoint is a [Scalable] as it once was. It keeps the old bits of each
// cache line that an add changes, so its memory follows the adds since.
//
// Making a checkpoint, and any of its methods but Restore, may run beside reads
// of the filter. None may run beside a write, or beside another of these.
type Checkpoint struct {
	_     nocopy.Marker
	live  *Scalable
	old   state                // its layers have the same words as the live ones had
	lines []undo.Pages[uint64] // for each layer
	size  int

	// AppendPart has come this far.
	sum         *xxhash.Digest
	layer, word int
}

// Checkpoint starts keeping the filter's present state, without copying its bits.
// Several checkpoints may be in use. Each slows adds until it is released.
func (s *Scalable) Checkpoint() *Checkpoint {
	c := s.checkpoints.Add()
	c.live, c.old = s, s.state
	c.old.layers = slices.Clone(s.layers)
	c.lines = make([]undo.Pages[uint64], len(s.layers))
	for i, l := range s.layers {
		c.lines[i] = undo.NewPages[uint64](len(l.words), lineWords)
	}
	return c
}

// Release ends the use of c.
func (c *Checkpoint) Release() { c.live.checkpoints.Remove(c) }

// Size returns about the bytes of heap that c holds and the filter does not.
func (c *Checkpoint) Size() int { return c.size }

// Restore puts the filter back as it was. All checkpoints stay valid.
func (c *Checkpoint) Restore() {
	s := c.live
	old := c.old
	old.layers = slices.Clone(old.layers)
	s.replace(old)
	for i := range c.lines {
		for at, line := range c.lines[i].Drain() {
			s.saveLine(i, at)
			copy(s.layers[i].words[at:], line)
		}
	}
	c.size = 0
}

// replace gives s other layers. The checkpoints that have the present ones keep them.
func (s *Scalable) replace(next state) {
	s.state = next
	for c := range s.checkpoints.All() {
		c.size = 0
		for i := range c.lines {
			if c.size += c.lines[i].Size(); !c.shares(i) {
				c.size += c.old.layers[i].Size()
			}
		}
	}
}

// shares reports whether layer i is still in the filter.
func (c *Checkpoint) shares(i int) bool {
	old, live := c.old.layers, c.live.layers
	return i < len(old) && i < len(live) && &old[i].words[0] == &live[i].words[0]
}

// saveBlocks precedes the addition of h to layer i.
func (s *Scalable) saveBlocks(i int, h uint64) {
	l := &s.layers[i]
	if l.contains(h) {
		return
	}
	for range l.rounds {
		s.saveLine(i, l.blockStart(h))
		h = stir(stir(h))
	}
}

// saveLine precedes a change to the cache line that holds one word of layer i.
func (s *Scalable) saveLine(i, word int) {
	for c := range s.checkpoints.All() {
		if c.shares(i) {
			lines := &c.lines[i]
			c.size -= lines.Size()
			lines.Save(s.layers[i].words, word, word+1)
			c.size += lines.Size()
		}
	}
}

// BinaryLen returns the length of the byte form that [Checkpoint.AppendPart] gives.
func (c *Checkpoint) BinaryLen() int {
	n := sealed.Overhead + optionsLen
	for _, l := range c.old.layers {
		n += layerHeaderLen + 8*len(l.words)
	}
	return n
}

// AppendPart appends the next 64 KiB or so of what [Scalable.AppendBinary] would
// have appended, and reports whether there is more. The filter may change between
// calls, so one can save it without keeping its writers waiting. The call after
// the last starts again.
func (c *Checkpoint) AppendPart(b []byte) (_ []byte, more bool) {
	start := len(b)
	if c.sum == nil {
		c.sum, b = xxhash.New(), c.old.options.withDefaults().appendTo(b)
	}
	for c.layer < len(c.lines) && len(b)-start < partBytes {
		l := &c.old.layers[c.layer]
		if c.word == 0 {
			b = l.appendHeader(b)
		}
		b = appendBits(b, c.lines[c.layer].Page(l.words, c.word))
		if c.word += lineWords; c.word == len(l.words) {
			c.layer, c.word = c.layer+1, 0
		}
	}
	_, _ = c.sum.Write(b[start:])
	if c.layer < len(c.lines) {
		return b, true
	}
	b = le.AppendUint64(b, c.sum.Sum64())
	c.sum, c.layer = nil, 0
	return b, false
}

// Rewind makes the next AppendPart start over.
func (c *Checkpoint) Rewind() { c.sum, c.layer, c.word = nil, 0, 0 }

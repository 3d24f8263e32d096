package stream

import (
	"iter"
	"slices"
	"time"

	"github.com/inred-go/inred/internal/base/alloc"
)

// A Checkpoint is a stream as it once was. It shares with the stream all that
// has not changed since, so its memory follows the changes. The stream may change
// between calls of its methods, and so can be saved a part at a time.
//
// Making a checkpoint, and any of its methods but Restore, may run beside reads
// of the stream. None may run beside a write, or beside another of these.
type Checkpoint struct {
	live *Stream
	// old has no blocks. Its groups never change, since writers copy them first.
	old    Stream
	blocks int // how many there were

	// images has, by master ID, the old bytes of each block that has changed or
	// gone since, and no bytes for a new one. IDs past old.last are left out.
	images     index[ID, block]
	imageBytes int
	restoring  bool

	superseded int // about how many bytes of groups the stream has let go since
}

// Checkpoint starts keeping the stream's present state, in O(1). Several may be
// in use. Until it is released, the first change to each block copies that block.
func (s *Stream) Checkpoint() *Checkpoint {
	c := s.checkpoints.Add()
	c.live, c.old.state, c.blocks = s, s.state, len(s.blocks.all())
	s.epoch++
	return c
}

// Release ends the use of c.
func (c *Checkpoint) Release() { c.live.checkpoints.Remove(c) }

// Size estimates the bytes of heap that c holds and the stream does not.
func (c *Checkpoint) Size() int {
	return c.images.size() + c.imageBytes + min(c.superseded, c.old.groupBytes)
}

// Restore puts the stream back as it was, but for its Limits. All checkpoints
// stay valid.
func (c *Checkpoint) Restore() {
	s := c.live
	c.restoring = true
	s.dropAfter(c.old.last)
	var missing []block // neighbours, which go in with one move
	for master, image := range c.images.all() {
		i, found := s.find(master)
		if len(missing) > 0 && (found || i != s.locate(missing[0].master)) {
			s.insert(missing)
			i, missing = i+len(missing), missing[:0]
		}
		switch {
		case image.size() > 0 && found:
			b := &s.blocks.all()[i]
			s.offer(*b)
			s.blockBytes += image.size() - b.size()
			*b = image.copy()
		case image.size() > 0:
			missing = append(missing, image.copy())
		case found:
			s.drop(i)
		}
	}
	s.insert(missing)
	s.state = c.old.state
	s.epoch++
	c.images, c.imageBytes, c.superseded, c.restoring = index[ID, block]{}, 0, 0, false
	s.verify()
}

// insert adds blocks that are neighbours, in order.
func (s *Stream) insert(blocks []block) {
	if len(blocks) == 0 {
		return
	}
	for _, b := range blocks {
		s.offer(block{master: b.master})
		s.blockBytes += b.size()
	}
	s.blocks.insert(s.locate(blocks[0].master)+1, blocks)
}

// offer precedes any change to the block with b's master ID. b is its present
// state, without bytes if there is none. offer reports whether a checkpoint has
// kept b, whose bytes must then stay as they are.
func (s *Stream) offer(b block) (kept bool) {
	s.version++
	for c := range s.checkpoints.All() {
		if c.restoring || c.old.last.less(b.master) || c.images.get(b.master) != nil {
			continue
		}
		c.images.put(b.master, new(b), byID)
		c.imageBytes += alloc.Of[block]() + b.size()
		kept = true
	}
	return kept
}

// edit precedes a change to b's bytes.
func (s *Stream) edit(b *block) {
	s.version++
	if !s.checkpoints.Empty() && s.offer(*b) {
		*b = b.copy()
	}
}

// supersede notes that the stream has let go of n bytes of groups from before
// the latest checkpoint.
func (s *Stream) supersede(n int) {
	for c := range s.checkpoints.All() {
		c.superseded = min(c.superseded+n, c.old.groupBytes)
	}
}

// Counters returns the counters that the stream had.
func (c *Checkpoint) Counters() Counters {
	n := c.old.counters()
	n.Blocks = c.blocks
	return n
}

// Blocks yields those blocks that [Stream.Snapshot] would have had, from a master
// ID on. They are views, and the loop must not change the stream.
func (c *Checkpoint) Blocks(from ID) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		i, found := c.live.find(from)
		if !found {
			i++
		}
		live := c.live.blocks.all()[i:]
		offer := func(b *block) bool { return b.size() == 0 || b.header().live == 0 || yield(b.export()) }
		for master, image := range c.images.from(from) {
			for ; len(live) > 0 && !master.less(live[0].master); live = live[1:] {
				if live[0].master != master && !offer(&live[0]) {
					return
				}
			}
			if !offer(image) {
				return
			}
		}
		for ; len(live) > 0 && !c.old.last.less(live[0].master) && offer(&live[0]); live = live[1:] {
		}
	}
}

// NumGroups returns how many groups there were.
func (c *Checkpoint) NumGroups() int { return c.old.groups.len() }

// Groups yields the groups in order of name, from a name on.
func (c *Checkpoint) Groups(from string) iter.Seq[GroupInfo] {
	return func(yield func(GroupInfo) bool) {
		for _, g := range c.old.groups.from(from) {
			if !yield(c.old.describe(g)) {
				return
			}
		}
	}
}

// Consumers yields a group's consumers in order of name, from a name on. A
// group that did not exist has none.
func (c *Checkpoint) Consumers(now time.Time, group, from string) iter.Seq[ConsumerInfo] {
	return func(yield func(ConsumerInfo) bool) {
		if g := c.old.groups.get(group); g != nil {
			for _, member := range g.consumers.from(from) {
				if !yield(member.describe(now.UnixMilli())) {
					return
				}
			}
		}
	}
}

// Pending returns what [Stream.Pending] would have.
func (c *Checkpoint) Pending(now time.Time, group string, o PendingOptions) ([]PendingEntry, error) {
	return c.old.pendingIn(now, group, o)
}

func (b *block) export() Block { return Block{b.master, slices.Clip(b.data())} }

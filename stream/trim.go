package stream

import "math"

// Trim says which of the oldest entries to remove. Set one of MaxLen, MinID
// and All; the zero value removes nothing.
type Trim struct {
	// MaxLen keeps the newest entries, this many.
	MaxLen int
	// MinID keeps the entries from this ID on.
	MinID ID
	// All keeps none, as Redis's MAXLEN 0 does.
	All bool
	// Approx removes only whole blocks, which is faster and may keep more.
	Approx bool
	// Limit is the most entries that an approximate trim removes. Zero means
	// 100 blocks' worth, and a negative number means no limit.
	Limit int
	// Mode says what becomes of the groups' references. Any but KeepRef looks at
	// each entry, and so trims exactly, up to Limit.
	Mode RefMode
}

func (t Trim) byLength() bool { return t.MaxLen > 0 || t.All }

func (t Trim) validate() error {
	byLen, byID := t.MaxLen > 0, !t.MinID.IsZero()
	switch {
	case t.MaxLen < 0:
		return ErrNegative
	case byLen && byID, t.All && (byLen || byID):
		return ErrTrimBound
	case t.Mode > Acked:
		return ErrTrimMode
	case t.Limit != 0 && !t.Approx:
		return ErrTrimLimit
	}
	return nil
}

// Trim removes the oldest entries, as XTRIM does, and returns their number.
// To repeat it on a copy, trim that exactly, with the same Mode, to the length that
// resulted.
func (s *Stream) Trim(t Trim) (int, error) {
	if err := t.validate(); err != nil {
		return 0, err
	}
	defer s.verify()
	return s.trim(t), nil
}

func (s *Stream) trim(t Trim) int {
	if t.Mode != KeepRef {
		return s.trimEach(t)
	}
	byLen := t.byLength()
	budget, before := s.trimBudget(t), s.length
	for len(s.blocks.all()) > 0 && (!byLen || s.length > t.MaxLen) {
		c := s.front()
		if before-s.length+c.live > budget {
			break
		}
		if byLen && s.length-c.live >= t.MaxLen || !byLen && c.lastID().less(t.MinID) {
			s.drop(0)
			continue
		}
		if t.Approx {
			break
		}
		// After SetID, a deleted ID that ends this block can exceed those in the next.
		s.trimWithin(&c, t)
		if s.findFirst(); byLen || s.length == 0 || !s.first.less(t.MinID) {
			return before - s.length
		}
		s.drop(0)
	}
	if s.length < before {
		s.findFirst()
	}
	return before - s.length
}

func (s *Stream) trimBudget(t Trim) int {
	const blocks, standard, most = 100, 10_000, 1_000_000
	switch {
	case !t.Approx:
		return math.MaxInt
	case s.Limits.Entries < 0:
		return limit(t.Limit, standard, math.MaxInt)
	}
	return limit(t.Limit, blocks*min(s.Limits.entries(), most/blocks), math.MaxInt)
}

// lastID returns the ID at the end of the cursor's block, deleted or not.
func (c cursor) lastID() ID {
	var r row
	c.at = c.block().end()
	c.retreat()
	c.read(&r)
	return r.id
}

// trimWithin marks entries of the first block. As in Redis, the block stays
// even if that leaves it none, which decides where later blocks begin.
func (s *Stream) trimWithin(c *cursor, t Trim) {
	b, marked := c.block(), 0
	s.edit(b)
	for r := (row{}); c.at < b.end() && s.length-marked > t.MaxLen; c.at = int(r.end) {
		if !c.read(&r) {
			continue
		}
		if !t.byLength() && !r.id.less(t.MinID) {
			break
		}
		b.data()[r.at] |= flagDeleted
		marked++
	}
	s.trimmed = c.at - c.body
	s.bury(c, marked)
}

// Delete removes entries, as XDEL does, and returns how many existed. Those
// that are pending stay so until they are acknowledged or claimed.
func (s *Stream) Delete(ids ...ID) int {
	before := s.length
	for _, id := range ids {
		var r row
		c := s.seek(id)
		if !c.next(&r) || r.id != id {
			continue
		}
		if c.live == 1 {
			s.drop(c.index)
		} else {
			s.edit(r.block)
			r.block.data()[r.at] |= flagDeleted
			s.bury(&c, 1)
		}
		if s.maxDeleted.less(id) {
			s.maxDeleted = id
		}
		if id == s.first {
			s.findFirst()
		}
	}
	s.verify()
	return before - s.length
}

// bury counts n newly marked entries of the cursor's block as deleted.
func (s *Stream) bury(c *cursor, n int) {
	b := c.block()
	s.blockBytes -= b.size()
	b.recount(&c.header, c.live-n, c.deleted+n, 0)
	s.blockBytes += b.size()
	s.length -= n
}

// drop removes block i with its entries.
func (s *Stream) drop(i int) {
	b := &s.blocks.all()[i]
	s.offer(*b)
	s.length -= b.header().live
	s.blockBytes -= b.size()
	s.blocks.remove(i)
	if i == 0 {
		s.trimmed = 0
	}
}

// dropAfter removes the blocks whose master IDs follow id.
func (s *Stream) dropAfter(id ID) {
	for i := len(s.blocks.all()) - 1; i >= 0 && id.less(s.blocks.all()[i].master); i-- {
		s.drop(i)
	}
}

func (s *Stream) findFirst() {
	var r row
	s.first = ID{}
	if c := s.front(); c.next(&r) {
		if s.first = r.id; c.index == 0 {
			s.trimmed = int(r.at) - c.body
		}
	}
}

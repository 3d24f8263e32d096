package stream

import (
	"slices"
	"sort"

	"github.com/inred-go/inred/internal/base/pack"
)

// smallBatch is the number of rows that a read keeps on the stack.
const smallBatch = 8

// A row locates an entry until the stream next changes. Without a block it is
// an ID alone.
type row struct {
	id       ID
	block    *block
	at, end  int32 // offsets of its flags and of the next entry
	payload  int32 // offset of its first string
	elements int32 // number of strings stored
}

func (r *row) has(flag byte) bool { return r.block.data()[r.at]&flag != 0 }

// A cursor stands between two entries, deleted or not.
type cursor struct {
	blocks []block
	index  int
	header
	at int
}

// open moves the cursor to the start of block i.
func (c *cursor) open(i int) {
	c.index, c.header = i, c.blocks[i].header()
	c.at = c.body
}

func (c *cursor) block() *block { return &c.blocks[c.index] }

// read describes the entry after the cursor, and reports whether it is live.
func (c *cursor) read(r *row) bool {
	b := c.block()
	data := b.data()
	flags := data[c.at]
	ms, at := readInt(data, c.at+2)
	seq, at := readInt(data, at)
	n := c.width
	if flags&flagSharedNames == 0 {
		var pairs int64
		pairs, at = readInt(data, at)
		n = 2 * int(pairs)
	}
	r.id, r.block = ID{b.master.Ms + uint64(ms), b.master.Seq + uint64(seq)}, b
	r.at, r.payload, r.elements = int32(c.at), int32(at), int32(n)
	_, at = readInt(data, skip(data, at, n))
	r.end = int32(at)
	return flags&flagDeleted == 0
}

// retreat steps back over one entry of the current block.
func (c *cursor) retreat() {
	data := c.block().data()
	at := pack.Prev(data, c.at)
	for n, _ := readInt(data, at); n > 0; n-- {
		at = pack.Prev(data, at)
	}
	c.at = at
}

// next steps over the next live entry, or returns false at the end.
func (c *cursor) next(r *row) bool {
	for len(c.blocks) > 0 {
		for c.at < c.block().end() {
			live := c.read(r)
			if c.at = int(r.end); live {
				return true
			}
		}
		if c.index == len(c.blocks)-1 {
			break
		}
		c.open(c.index + 1)
	}
	return false
}

// prev steps back over a live entry, or returns false at the start.
func (c *cursor) prev(r *row) bool {
	for len(c.blocks) > 0 {
		for c.at > c.body {
			if c.retreat(); c.read(r) {
				return true
			}
		}
		if c.index == 0 {
			break
		}
		c.open(c.index - 1)
		c.at = c.block().end()
	}
	return false
}

// hurry is a head start for skipTo. It steps over entries of this block that
// precede id and have the block's names, without describing them.
func (c *cursor) hurry(id ID) {
	b := c.block()
	data, at := b.data()[:b.end()], c.at
	for at < len(data) && data[at]&flagSharedNames != 0 {
		ms, next := readInt(data, at+2)
		seq, next := readInt(data, next)
		if !(ID{b.master.Ms + uint64(ms), b.master.Seq + uint64(seq)}).less(id) {
			break
		}
		_, at = readInt(data, skip(data, next, c.width))
	}
	c.at = at
}

// skipTo steps over the live entries before id, and describes the next, if any.
func (c *cursor) skipTo(id ID, r *row) bool {
	for c.next(r) {
		if !r.id.less(id) {
			c.at = int(r.at)
			return true
		}
	}
	return false
}

// forward appends up to count rows that are not after end. Each is read in its
// place, because copying one that was just written stalls the processor.
func (c *cursor) forward(rows []row, end ID, count int) []row {
	for n := len(rows); count <= 0 || n < count; n++ {
		rows = roomy(rows, count)[:n+1]
		if r := &rows[n]; !c.next(r) || end.less(r.id) {
			return rows[:n]
		}
	}
	return rows
}

// backward appends up to count rows that are not before start.
func (c *cursor) backward(rows []row, start ID, count int) []row {
	for n := len(rows); count <= 0 || n < count; n++ {
		rows = roomy(rows, count)[:n+1]
		if r := &rows[n]; !c.prev(r) || r.id.less(start) {
			return rows[:n]
		}
	}
	return rows
}

// roomy makes room for one more, in few steps but without trusting count.
func roomy[T any](rows []T, count int) []T {
	if len(rows) < cap(rows) {
		return rows
	}
	more := max(len(rows), 128)
	if count > 0 {
		more = min(more, count-len(rows))
	}
	return slices.Grow(rows, more)
}

// front returns a cursor that no live entry precedes.
func (s *Stream) front() cursor {
	c := cursor{blocks: s.blocks.all()}
	if len(c.blocks) > 0 {
		c.open(0)
		c.at += s.trimmed
	}
	return c
}

// back returns a cursor after the last entry.
func (s *Stream) back() cursor {
	c := cursor{blocks: s.blocks.all()}
	if len(c.blocks) > 0 {
		c.open(len(c.blocks) - 1)
		c.at = c.block().end()
	}
	return c
}

// locate returns the index of the block that would hold id, or -1.
func (s *Stream) locate(id ID) int {
	blocks := s.blocks.all()
	if last := len(blocks) - 1; last < 0 || !id.less(blocks[last].master) {
		return last
	}
	return sort.Search(len(blocks), func(i int) bool { return id.less(blocks[i].master) }) - 1
}

// find is locate that also reports whether id is the block's master ID.
func (s *Stream) find(id ID) (int, bool) {
	i := s.locate(id)
	return i, i >= 0 && s.blocks.all()[i].master == id
}

// seek returns a cursor between the live entries before id and the others.
func (s *Stream) seek(id ID) cursor {
	if s.length == 0 || !s.first.less(id) {
		return s.front()
	}
	i := s.locate(id)
	if i < len(s.blocks.all())-1 {
		c := cursor{blocks: s.blocks.all()}
		c.open(i)
		c.hurry(id)
		c.skipTo(id, new(row))
		return c
	}
	// Those who read the last block mostly want its newest entries.
	c := s.back()
	for r := (row{}); c.prev(&r); {
		if r.id.less(id) {
			c.at = int(r.end)
			break
		}
	}
	return c
}

// seekPast returns a cursor between the live entries after id and the others.
func (s *Stream) seekPast(id ID) cursor {
	if !id.less(s.last) {
		return s.back()
	}
	after, _ := id.Next()
	return s.seek(after)
}

// A bookmark is a place between entries that outlasts changes to the stream,
// so that a group need not search a block for where it stopped.
type bookmark struct {
	master ID
	offset int // from the block's first entry; zero means no bookmark
}

func (r *row) bookmark() bookmark {
	return bookmark{r.block.master, int(r.end) - r.block.header().body}
}

// reopen returns false if the bookmark's block is gone.
func (s *Stream) reopen(m bookmark) (cursor, bool) {
	c := cursor{blocks: s.blocks.all()}
	i, found := s.find(m.master)
	if m.offset == 0 || !found {
		return c, false
	}
	c.open(i)
	c.at += m.offset
	return c, true
}

// A finder looks up entries, fastest in ascending order, while none are added
// or removed.
type finder struct {
	stream *Stream
	cursor cursor
	latest ID
}

// find returns a row with the ID alone if there is no such entry.
func (f *finder) find(id ID) (r row, ok bool) {
	c := &f.cursor
	if c.blocks == nil || !f.latest.less(id) || c.index+1 < len(c.blocks) && !id.less(c.blocks[c.index+1].master) {
		*c = f.stream.seek(id)
	}
	f.latest = id
	if !c.skipTo(id, &r) || r.id != id {
		return row{id: id}, false
	}
	c.at = int(r.end)
	return r, true
}

func (f *finder) exists(id ID) bool {
	_, ok := f.find(id)
	return ok
}

package stream

import (
	"math"
	"time"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/base/undo"
)

// MaxEntryBytes bounds the names and values of one entry, counting ten bytes
// of overhead for each.
const MaxEntryBytes = 1<<30 - 1<<20

// Stream is a log of entries in order of ID. The zero value is an empty
// stream. Copy one with [Stream.Clone]: go vet reports an assignment.
type Stream struct {
	_ nocopy.Marker

	// Limits applies to the entries added from now on.
	Limits Limits

	contents

	checkpoints undo.Chain[Checkpoint]
	epoch       int // see sharing.go
	version     int // rises with each change to a block, which tells a walk to find its place again
}

type contents struct {
	blocks     shelf
	blockBytes int // heap in them
	state
}

// state is all of a stream's contents but its blocks.
type state struct {
	trimmed int // bytes at the start of the first block known to be deleted
	length  int

	first, last, maxDeleted ID
	added                   int64

	groups      index[string, group]
	groupBytes  int // heap in them
	groupsEpoch int // of the index
}

// Limits says when a block is full. Zero means Redis's default, 100 entries or
// 4,096 bytes, and a negative number means no limit.
type Limits struct {
	Entries, Bytes int
}

func (l Limits) entries() int { return limit(l.Entries, 100, math.MaxInt) }
func (l Limits) bytes() int   { return limit(l.Bytes, 4096, 1<<29) }

func limit(n, standard, most int) int {
	switch {
	case n == 0:
		return standard
	case n < 0:
		return most
	}
	return min(n, most)
}

// Len returns the number of entries.
func (s *Stream) Len() int { return s.length }

// LastID returns the last ID given out, even if that entry is gone.
func (s *Stream) LastID() ID { return s.last }

// Size returns the bytes of heap that the stream holds, in O(1). The share of
// the trees of pending entries is an estimate.
func (s *Stream) Size() int {
	return s.blockBytes + alloc.Slice(s.blocks.slots) + s.groupBytes + s.groups.size()
}

// AddOptions are the options of XADD.
type AddOptions struct {
	// ID is that of the new entry. If zero, it is made from the time.
	ID ID
	// AutoSeq takes only ID.Ms, and picks the sequence number.
	AutoSeq bool
	// Trim is applied after adding.
	Trim Trim
}

// Add appends an entry, given as names and values in turn. Its ID is made from
// now, or follows the last ID if the clock has gone back.
func (s *Stream) Add(now time.Time, fields ...string) (ID, error) {
	id, _, err := s.AddWith(now, AddOptions{}, fields...)
	return id, err
}

// AddWith is [Stream.Add] with options. It also returns the number of entries
// trimmed. After an error nothing has changed.
func (s *Stream) AddWith(now time.Time, o AddOptions, fields ...string) (id ID, trimmed int, err error) {
	if len(fields) == 0 || len(fields)%2 != 0 {
		return ID{}, 0, ErrFields
	}
	var text int64
	for _, f := range fields {
		text += int64(len(f))
	}
	if text+int64(len(fields))*maxIntSize > MaxEntryBytes {
		return ID{}, 0, ErrTooLarge
	}
	trims := o.Trim != Trim{}
	if trims {
		if err := o.Trim.validate(); err != nil {
			return ID{}, 0, err
		}
	}
	if id, err = s.nextID(now, &o); err != nil {
		return ID{}, 0, err
	}
	s.append(id, fields, int(text))
	if trims {
		trimmed = s.trim(o.Trim)
	}
	s.verify()
	return id, trimmed, nil
}

func (s *Stream) nextID(now time.Time, o *AddOptions) (ID, error) {
	id := o.ID
	following, ok := s.last.Next()
	switch {
	case !ok:
		return ID{}, ErrIDsExhausted
	case o.AutoSeq && id.Ms == following.Ms:
		id = following
	case o.AutoSeq:
		id.Seq = 0
	case id.IsZero():
		if id.Ms = uint64(max(now.UnixMilli(), 0)); id.less(following) {
			id = following
		}
	}
	if id.less(following) {
		return ID{}, ErrIDTooSmall
	}
	return id, nil
}

func (s *Stream) append(id ID, fields []string, text int) {
	var tail *block
	var h header
	limit := s.Limits.bytes()
	if blocks := s.blocks.all(); len(blocks) > 0 {
		tail = &blocks[len(blocks)-1]
		h = tail.header()
	}
	if tail == nil || len(tail.data())+text >= limit || h.live+h.deleted >= s.Limits.entries() {
		tail = s.extend(tail, id, fields)
		h = tail.header()
	}
	s.edit(tail)
	s.blockBytes -= tail.size()
	tail.add(&h, id, fields, text, limit)
	s.blockBytes += tail.size()
	if s.length == 0 {
		s.first = id
	}
	s.last = id
	s.length++
	if s.added < math.MaxInt64 {
		s.added++
	}
}

// extend closes the tail, if any, and starts a block that expects to grow as large.
func (s *Stream) extend(tail *block, id ID, fields []string) *block {
	room := 0
	if tail != nil {
		s.blockBytes -= tail.size()
		tail.clip()
		s.blockBytes += tail.size()
		room = min(len(tail.data()), Limits{}.bytes())
	}
	s.offer(block{master: id})
	s.blocks.push(newBlock(id, fields, room))
	tail = &s.blocks.slots[len(s.blocks.slots)-1]
	s.blockBytes += tail.size()
	return tail
}

// Range returns the entries from start to end, both included, as XRANGE does.
// It stops at count entries, unless count is zero or less.
func (s *Stream) Range(start, end ID, count int) []Entry {
	var buf [smallBatch]row
	c := s.seek(start)
	return decode(c.forward(buf[:0], end, count))
}

// RevRange is [Stream.Range] from end back to start, as XREVRANGE is.
func (s *Stream) RevRange(end, start ID, count int) []Entry {
	var buf [smallBatch]row
	c := s.seekPast(end)
	return decode(c.backward(buf[:0], start, count))
}

// Read returns the entries that follow after, as XREAD does. It stops at count
// entries, unless count is zero or less.
func (s *Stream) Read(after ID, count int) []Entry {
	if !after.less(s.last) {
		return nil
	}
	start, _ := after.Next()
	return s.Range(start, MaxID(), count)
}

// SetIDOptions are the options of XSETID.
type SetIDOptions struct {
	// EntriesAdded, unless nil, replaces the count of entries ever added.
	EntriesAdded *int64
	// MaxDeletedID, unless zero, replaces the greatest deleted ID.
	MaxDeletedID ID
}

// SetID sets the last ID, which new entries must follow, as XSETID does.
func (s *Stream) SetID(id ID, o SetIDOptions) error {
	added := s.added
	if o.EntriesAdded != nil {
		added = *o.EntriesAdded
	}
	switch {
	case added < 0:
		return ErrNegative
	case id.less(o.MaxDeletedID):
		return ErrIDBelowGivenDeleted
	case id.less(s.maxDeleted):
		return ErrIDBelowDeleted
	case id.less(s.last) && s.holdsAfter(id):
		return ErrIDBelowTop
	case added < int64(s.length):
		return ErrEntriesAdded
	}
	if id.less(s.last) {
		// IDs will be used again: forget what would be out of order with them.
		s.dropAfter(id)
		for _, g := range s.Groups() {
			s.editGroup(g.Name).resume = bookmark{}
		}
	}
	s.last, s.added = id, added
	if !o.MaxDeletedID.IsZero() {
		s.maxDeleted = o.MaxDeletedID
	}
	s.verify()
	return nil
}

// holdsAfter reports whether any entry follows id.
func (s *Stream) holdsAfter(id ID) bool {
	var top row
	c := s.back()
	return c.prev(&top) && id.less(top.id)
}

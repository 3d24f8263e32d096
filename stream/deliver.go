package stream

import (
	"time"

	"github.com/inred-go/inred/internal/base/alloc"
)

// ReadGroupOptions shape a read by a consumer. The zero value asks for all
// entries that the group has not yet delivered.
type ReadGroupOptions struct {
	// Count is the most entries to return; zero or less means no limit.
	Count int
	// NoAck delivers new entries without making them pending.
	NoAck bool
	// History returns the consumer's own pending entries that follow After,
	// instead of new ones. An entry since deleted comes with nil Fields.
	History bool
	After   ID
	// Claim, unless nil, makes a read of new entries first take over those that have
	// been pending at least this long, oldest first. That scans all pending entries.
	Claim *time.Duration
}

// Delivery is the outcome of a read or a claim by a consumer. To repeat it on
// a copy of the stream, see [Stream.PendingEntry] and [Stream.Group].
type Delivery struct {
	Entries []Entry
	// The entries that a read took over come first, and Claimed[i] describes Entries[i].
	Claimed []Claimed
	// Deleted lists what a claim found gone from the stream. These entries
	// are no longer pending.
	Deleted []ID
	// Next is where the next AutoClaim starts, or zero after a full pass.
	Next ID
	// ConsumerCreated reports that the consumer was new.
	ConsumerCreated bool
	// GroupMoved reports that the group's last delivered ID changed.
	GroupMoved bool
}

// ReadGroup delivers entries to a consumer, as XREADGROUP does. They stay
// pending until [Stream.Ack].
func (s *Stream) ReadGroup(now time.Time, group, consumer string, o ReadGroupOptions) (Delivery, error) {
	g := s.editGroup(group)
	if g == nil {
		return Delivery{}, ErrNoGroup
	}
	defer s.settle(g, g.size())
	ms := now.UnixMilli()
	c, created := g.enrol(consumer, ms)
	if o.History {
		return Delivery{Entries: s.redeliver(g, c, ms, o), ConsumerCreated: created}, nil
	}
	var claimed, entries []Entry
	var pasts []Claimed
	if o.Claim != nil {
		claimed, pasts = s.claimIdle(g, c, ms, o)
	}
	if o.Count <= 0 || len(claimed) < o.Count {
		entries = s.undelivered(g, o.Count-len(claimed))
	}
	for _, e := range entries {
		s.advance(g, e.ID)
		if !o.NoAck {
			g.assign(e.ID, &delivery{owner: c, time: ms, count: 1})
			c.active = ms
		}
	}
	moved := len(entries) > 0
	if len(claimed) > 0 {
		entries = append(claimed, entries...)
	}
	return Delivery{Entries: entries, Claimed: pasts, ConsumerCreated: created, GroupMoved: moved}, nil
}

// DeliveryGrowth returns the most that [Stream.Size] can grow when a consumer
// reads or claims up to count entries. A count of zero or less stands for all
// that the group has not delivered, and costs a look at each block of those.
func (s *Stream) DeliveryGrowth(group, consumer string, count int) int {
	g := s.groups.get(group)
	if g == nil {
		return 0
	}
	if count <= 0 {
		count = 0
		for _, b := range s.blocks.all()[max(s.locate(g.last), 0):] {
			count += b.header().live
		}
	}
	count = min(count, s.length)
	return g.pending.growth(count) + count*alloc.Of[delivery]() + g.memberGrowth(consumer, count)
}

// memberGrowth is the part of DeliveryGrowth that lies in the consumer.
func (g *group) memberGrowth(name string, count int) int {
	if c := g.consumers.get(name); c != nil {
		return c.pending.growth(count)
	}
	c := consumer{name: name}
	return g.consumers.growth(1) + c.size() + c.pending.growth(count)
}

// undelivered reads on from the group's bookmark, and moves the bookmark.
func (s *Stream) undelivered(g *group, count int) []Entry {
	if !g.last.less(s.last) {
		return nil
	}
	c, ok := s.reopen(g.resume)
	if !ok {
		start, _ := g.last.Next()
		c = s.seek(start)
	}
	var buf [smallBatch]row
	rows := c.forward(buf[:0], MaxID(), count)
	if len(rows) > 0 {
		g.resume = rows[len(rows)-1].bookmark()
	}
	return decode(rows)
}

func (s *Stream) redeliver(g *group, c *consumer, now int64, o ReadGroupOptions) []Entry {
	start, ok := o.After.Next()
	if !ok {
		return nil
	}
	var rows []row
	f := finder{stream: s}
	var shared []item[ID, delivery] // replaced afterwards: the index cannot change while it is walked
	for id, d := range c.pending.from(start) {
		r, ok := f.find(id)
		if ok {
			if d.owner != c {
				d = &delivery{c, d.time, d.count}
				shared = append(shared, item[ID, delivery]{id, d})
			}
			d.time = now
			d.again()
		}
		if rows = append(roomy(rows, o.Count), r); len(rows) == o.Count {
			break
		}
	}
	for _, p := range shared {
		g.assign(p.key, p.value)
	}
	return decode(rows)
}

// Ack ends the pending state of entries, as XACK does, and returns how many
// were pending. A group that does not exist has none.
func (s *Stream) Ack(group string, ids ...ID) int {
	g := s.editGroup(group)
	if g == nil {
		return 0
	}
	defer s.settle(g, g.size())
	n := 0
	for _, id := range ids {
		if g.release(id) {
			n++
		}
	}
	return n
}

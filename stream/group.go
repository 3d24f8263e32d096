package stream

import (
	"math"
	"strings"
	"time"

	"github.com/inred-go/inred/internal/base/alloc"
)

// Unknown stands for a count of entries read, or a lag, that deletions or an
// arbitrary position have made impossible to tell.
const Unknown = -1

// never is the active time of a consumer that has received nothing.
const never = -1

// A delivery is an entry that a consumer has received and not acknowledged.
type delivery struct {
	owner *consumer
	time  int64 // of the latest delivery, in Unix milliseconds
	count int64
}

// again counts one more delivery. A claim can set any count, so this saturates.
func (d *delivery) again() { d.count = min(d.count, math.MaxInt64-1) + 1 }

type group struct {
	name        string
	last        ID // last delivered
	entriesRead int64
	resume      bookmark // of last, if a read delivered it
	pending     index[ID, delivery]
	consumers   index[string, consumer]
	members     int // sum of the consumers' sizes
	epoch       int
	superseded  int // bytes of earlier epochs that the present change has let go
}

type consumer struct {
	name         string
	seen, active int64 // Unix milliseconds
	pending      index[ID, delivery]
	epoch        int
}

func newGroup(name string) *group { return &group{name: strings.Clone(name)} }

func (g *group) size() int {
	return alloc.Of[group]() + alloc.Bytes(len(g.name)) + g.consumers.size() + g.members +
		g.pending.size() + g.pending.len()*alloc.Of[delivery]()
}

func (c *consumer) size() int {
	return alloc.Of[consumer]() + alloc.Bytes(len(c.name)) + c.pending.size()
}

// Position says where a group goes on reading. The zero value is the start of
// the stream.
type Position struct {
	// After is the last ID that counts as delivered.
	After ID
	// End stands for the stream's last ID instead, as "$" does.
	End bool
	// EntriesRead is the number of entries ever added up to that ID, from
	// which lag is computed. Nil means Unknown.
	EntriesRead *int64
}

func (s *Stream) move(g *group, p Position) error {
	read := int64(Unknown)
	if p.EntriesRead != nil {
		read = min(*p.EntriesRead, s.added)
	}
	if read < Unknown {
		return ErrNegative
	}
	if p.End {
		p.After = s.last
	}
	g.last, g.entriesRead, g.resume = p.After, read, bookmark{}
	return nil
}

// CreateGroup adds a consumer group, as XGROUP CREATE does.
func (s *Stream) CreateGroup(name string, p Position) error {
	g := newGroup(name)
	if err := s.move(g, p); err != nil {
		return err
	}
	if s.HasGroup(name) {
		return ErrGroupExists
	}
	s.editGroups()
	g.epoch = s.epoch
	s.groups.put(g.name, g, byName)
	s.settle(g, 0)
	return nil
}

// HasGroup reports whether the group exists.
func (s *Stream) HasGroup(name string) bool { return s.groups.get(name) != nil }

// SetGroupID moves a group, as XGROUP SETID does. Pending entries stay pending.
func (s *Stream) SetGroupID(name string, p Position) error {
	g := s.editGroup(name)
	if g == nil {
		return ErrNoGroup
	}
	return s.move(g, p)
}

// DeleteGroup removes a group with its consumers and pending entries, and
// reports whether it existed.
func (s *Stream) DeleteGroup(name string) bool {
	s.editGroups()
	g := s.groups.remove(name)
	if g == nil {
		return false
	}
	s.groupBytes -= g.size()
	s.supersede(g.size())
	s.verify()
	return true
}

// CreateConsumer adds a consumer to a group, and reports whether it is new.
// Reading and claiming do this by themselves.
func (s *Stream) CreateConsumer(now time.Time, group, consumer string) (bool, error) {
	g := s.editGroup(group)
	if g == nil {
		return false, ErrNoGroup
	}
	if g.consumers.get(consumer) != nil {
		return false, nil
	}
	defer s.settle(g, g.size())
	g.enrol(consumer, now.UnixMilli())
	return true, nil
}

// DeleteConsumer removes a consumer. Its pending entries stop being pending;
// their number is returned, with whether the consumer existed.
func (s *Stream) DeleteConsumer(group, consumer string) (pending int, existed bool, err error) {
	g := s.editGroup(group)
	if g == nil {
		return 0, false, ErrNoGroup
	}
	defer s.settle(g, g.size())
	c := g.consumers.remove(consumer)
	if c == nil {
		return 0, false, nil
	}
	for id := range c.pending.all() {
		g.letGo(g.pending.remove(id))
	}
	g.members -= c.size()
	return c.pending.len(), true, nil
}

// settle ends a change to a group whose size was before.
func (s *Stream) settle(g *group, before int) {
	s.groupBytes += g.size() - before
	s.supersede(g.superseded)
	g.superseded = 0
	s.verify()
}

// enrol finds or creates a consumer, and notes that it was seen.
func (g *group) enrol(name string, now int64) (c *consumer, created bool) {
	if c = g.consumers.get(name); c == nil {
		c, created = &consumer{name: strings.Clone(name), active: never, epoch: g.epoch}, true
		g.consumers.put(c.name, c, byName)
		g.members += c.size()
	}
	c = g.edit(c)
	c.seen = now
	return c, created
}

// assign makes id pending as d says, whoever held it before.
func (g *group) assign(id ID, d *delivery) {
	if old := g.pending.put(id, d, byID); old != nil {
		g.disown(id, old)
	}
	g.own(id, d)
}

// hand gives the pending entry id, which d describes, to c. Both may be changed.
func (g *group) hand(id ID, d *delivery, c *consumer) {
	if d.owner != c {
		g.disown(id, d)
		d.owner = c
		g.own(id, d)
	}
}

func (g *group) own(id ID, d *delivery) {
	own := &d.owner.pending
	g.members -= own.size()
	own.put(id, d, byID)
	g.members += own.size()
}

// release reports whether id was pending.
func (g *group) release(id ID) bool {
	d := g.pending.remove(id)
	if d != nil {
		g.disown(id, d)
	}
	return d != nil
}

func (g *group) disown(id ID, d *delivery) {
	g.letGo(d)
	c := g.edit(d.owner)
	g.members -= c.pending.size()
	c.pending.remove(id)
	g.members += c.pending.size()
}

// HasConsumer reports whether a group exists and has a consumer of this name.
func (s *Stream) HasConsumer(group, consumer string) bool {
	g := s.groups.get(group)
	return g != nil && g.consumers.get(consumer) != nil
}

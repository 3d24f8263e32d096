package stream

import "github.com/inred-go/inred/internal/base/alloc"

// A checkpoint shares the stream's groups whole. Each checkpoint begins an epoch,
// and a group or consumer of an earlier one is never written to: a writer puts a
// copy in its place. The copy is quick, because the trees copy only the nodes that
// change. A delivery belongs to the epoch of its owner.

// editGroups precedes a change to the index of groups.
func (s *Stream) editGroups() {
	if s.groupsEpoch != s.epoch {
		s.groups, s.groupsEpoch = s.groups.fork(), s.epoch
	}
}

// editGroup returns a group that may be changed, or nil if there is none.
func (s *Stream) editGroup(name string) *group {
	g := s.groups.get(name)
	if g == nil || g.epoch == s.epoch {
		return g
	}
	g = new(*g)
	g.epoch, g.pending, g.consumers = s.epoch, g.pending.fork(), g.consumers.fork()
	s.editGroups()
	s.groups.put(g.name, g, byName)
	g.superseded = alloc.Of[group]()
	return g
}

// edit returns the form of c that may be changed. c may be out of date, as the
// owner of an old delivery is.
func (g *group) edit(c *consumer) *consumer {
	if c.epoch == g.epoch {
		return c
	}
	return g.renew(c.name)
}

func (g *group) renew(name string) *consumer {
	c := g.consumers.get(name)
	if c.epoch != g.epoch {
		c = new(*c)
		c.epoch, c.pending = g.epoch, c.pending.fork()
		g.consumers.put(c.name, c, byName)
		g.superseded += alloc.Of[consumer]()
	}
	return c
}

// editDelivery returns the form of d, which is pending as id, that may be changed.
func (g *group) editDelivery(id ID, d *delivery) *delivery {
	if d.owner.epoch != g.epoch {
		d = &delivery{g.edit(d.owner), d.time, d.count}
		g.assign(id, d)
	}
	return d
}

// letGo notes that d is no longer pending.
func (g *group) letGo(d *delivery) {
	if d.owner.epoch != g.epoch {
		const trees, emptiness = 2, 2 // the group's and the owner's, both half full
		g.superseded += alloc.Of[delivery]() + trees*emptiness*alloc.Sizeof[item[ID, delivery]]()
	}
}

package stream

import (
	"fmt"
	"time"

	"github.com/inred-go/inred/ziplist"
)

// Snapshot is all of a stream's state, in the terms of Redis's RDB format.
type Snapshot struct {
	// Counters.Blocks and Counters.FirstID follow from the rest, and Restore
	// ignores them.
	Counters Counters
	Blocks   []Block
	// Groups has each pending entry under its group and again under its
	// consumer. Restore reads the former, and ignores counts and durations.
	Groups []GroupDetail
}

// Block is a run of entries in the layout that the package comment draws.
type Block struct {
	Master   ID
	Listpack []byte
}

// Snapshot returns the stream's state. The listpacks are read-only views, valid
// until the stream changes.
func (s *Stream) Snapshot() Snapshot {
	blocks := make([]Block, 0, len(s.blocks.all()))
	for _, b := range s.blocks.all() {
		// A trim can leave a block without live entries, which Redis will not load.
		if b.header().live > 0 {
			blocks = append(blocks, b.export())
		}
	}
	return Snapshot{s.counters(), blocks, s.details(0, 0)}
}

// Restore replaces the stream's contents with a copy of snap. If snap breaks an
// invariant, the error is [ErrCorrupt] and the stream is unchanged.
func (s *Stream) Restore(snap Snapshot) error {
	n := snap.Counters
	fresh := Stream{state: state{length: n.Length, last: n.LastID, maxDeleted: n.MaxDeletedID, added: n.EntriesAdded}}
	if err := fresh.fill(snap); err != nil {
		return fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	for _, b := range s.blocks.all() {
		s.offer(b)
	}
	for _, b := range fresh.blocks.all() {
		s.offer(block{master: b.master})
	}
	s.supersede(s.groupBytes)
	s.contents = fresh.contents
	s.verify()
	return nil
}

func (s *Stream) fill(snap Snapshot) (err error) {
	s.blocks.slots = make([]block, len(snap.Blocks))
	for i, b := range snap.Blocks {
		var l ziplist.List
		if err := l.UnmarshalBinary(b.Listpack); err != nil {
			return err
		}
		s.blocks.slots[i] = block{b.Master, withRoom(l.Bytes(), l.EncodedLen())}
		s.blockBytes += s.blocks.slots[i].size()
	}
	if s.first, err = s.checkEntries(); err != nil {
		return err
	}
	for _, d := range snap.Groups {
		if s.HasGroup(d.Name) {
			return fmt.Errorf("invariant 4: two groups are named %q", d.Name)
		}
		g, err := restoreGroup(d)
		if err != nil {
			return fmt.Errorf("group %q: %w", d.Name, err)
		}
		s.groups.put(g.name, g, byName)
		s.groupBytes += g.size()
	}
	return nil
}

func restoreGroup(d GroupDetail) (*group, error) {
	g := newGroup(d.Name)
	g.last, g.entriesRead = d.LastDeliveredID, max(d.EntriesRead, Unknown)
	for _, m := range d.Members {
		c, created := g.enrol(m.Name, m.SeenAt.UnixMilli())
		if !created {
			return nil, fmt.Errorf("invariant 4: two consumers are named %q", m.Name)
		}
		if m.ActiveAt != (time.Time{}) { // not IsZero: a clock may tell that very instant
			c.active = m.ActiveAt.UnixMilli()
		}
	}
	for _, p := range d.PendingEntries {
		c := g.consumers.get(p.Consumer)
		if c == nil || g.pending.get(p.ID) != nil {
			return nil, fmt.Errorf("invariant 5: %v is not pending for exactly one consumer", p.ID)
		}
		g.assign(p.ID, &delivery{c, p.DeliveredAt.UnixMilli(), p.Deliveries})
	}
	return g, nil
}

// Clone returns a copy that shares nothing mutable.
func (s *Stream) Clone() *Stream {
	clone := Stream{Limits: s.Limits, blocks: shelf{slots: make([]block, len(s.blocks.all()))}, state: s.state}
	clone.groups, clone.groupBytes, clone.groupsEpoch = index[string, group]{}, 0, 0
	for i, b := range s.blocks.all() {
		b.buf = withRoom(b.data(), len(b.data()))
		clone.blocks.slots[i] = b
		clone.blockBytes += b.size()
	}
	for _, g := range s.groups.all() {
		g = g.clone()
		clone.groups.put(g.name, g, byName)
		clone.groupBytes += g.size()
	}
	clone.verify()
	return &clone
}

func (g *group) clone() *group {
	clone := newGroup(g.name)
	clone.last, clone.entriesRead, clone.resume = g.last, g.entriesRead, g.resume
	for _, c := range g.consumers.all() {
		twin, _ := clone.enrol(c.name, c.seen)
		twin.active = c.active
	}
	for id, d := range g.pending.all() {
		clone.assign(id, &delivery{clone.consumers.get(d.owner.name), d.time, d.count})
	}
	return clone
}

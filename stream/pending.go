package stream

import (
	"math"
	"time"
)

// PendingEntry describes an entry that was delivered and not acknowledged.
type PendingEntry struct {
	ID       ID
	Consumer string
	// DeliveredAt is the time of the latest delivery, and Idle the time since. An
	// entry that Nack has released has no Consumer, and an Idle of -1 ms.
	DeliveredAt time.Time
	Idle        time.Duration
	Deliveries  int64
}

// PendingSummary is the short form of XPENDING.
type PendingSummary struct {
	Count int
	// First and Last are zero if nothing is pending.
	First, Last ID
	// Consumers lists, by name, those that have pending entries.
	Consumers []PendingCount
}

// PendingCount is the number of entries pending for one consumer.
type PendingCount struct {
	Consumer string
	Count    int
}

// PendingOptions select pending entries. The zero value selects all.
type PendingOptions struct {
	// Start and End are inclusive. A zero End means no bound.
	Start, End ID
	// Count is the most entries to return; zero or less means no limit.
	Count int
	// MinIdle leaves out the entries delivered more recently than this.
	MinIdle time.Duration
	// Consumer selects the entries of one consumer. Set Unnamed instead for
	// the consumer whose name is empty.
	Consumer string
	Unnamed  bool
}

// PendingSummary counts a group's pending entries.
func (s *Stream) PendingSummary(group string) (PendingSummary, error) {
	g := s.groups.get(group)
	if g == nil {
		return PendingSummary{}, ErrNoGroup
	}
	sum := PendingSummary{Count: g.pending.len()}
	if sum.Count == 0 {
		return sum, nil
	}
	first, _ := g.pending.tree.Min()
	last, _ := g.pending.tree.Max()
	sum.First, sum.Last = first.key, last.key
	for _, c := range g.consumers.all() {
		if n := c.pending.len(); n > 0 && c.name != Nobody {
			sum.Consumers = append(sum.Consumers, PendingCount{c.name, n})
		}
	}
	return sum, nil
}

// Pending lists a group's pending entries in order, as XPENDING with a range does.
func (s *Stream) Pending(now time.Time, group string, o PendingOptions) ([]PendingEntry, error) {
	entries, err := s.pendingIn(now, group, o)
	return shown(entries), err
}

func (s *Stream) pendingIn(now time.Time, group string, o PendingOptions) ([]PendingEntry, error) {
	g := s.groups.get(group)
	if g == nil {
		return nil, ErrNoGroup
	}
	if o.Consumer == "" && !o.Unnamed {
		return listPending(&g.pending, now.UnixMilli(), o), nil
	}
	if c := g.consumers.get(o.Consumer); c != nil {
		return listPending(&c.pending, now.UnixMilli(), o), nil
	}
	return nil, nil
}

// PendingEntry describes one entry, or returns false if it is not pending in
// the group. A forced claim with its DeliveredAt and Deliveries recreates it.
func (s *Stream) PendingEntry(now time.Time, group string, id ID) (PendingEntry, bool) {
	if g := s.groups.get(group); g != nil {
		if d := g.pending.get(id); d != nil {
			return d.describe(id, now.UnixMilli()), true
		}
	}
	return PendingEntry{}, false
}

func listPending(pending *index[ID, delivery], now int64, o PendingOptions) []PendingEntry {
	var list []PendingEntry
	most := pending.len()
	if o.Count > 0 {
		most = min(most, o.Count)
	}
	for id, d := range pending.from(o.Start) {
		if !o.End.IsZero() && o.End.less(id) {
			break
		}
		if !d.idleFor(o.MinIdle, now) {
			continue
		}
		if list = append(roomy(list, most), d.describe(id, now)); len(list) == o.Count {
			break
		}
	}
	return list
}

func (d *delivery) describe(id ID, now int64) PendingEntry {
	return PendingEntry{id, d.owner.name, time.UnixMilli(d.time), since(d.time, now), d.count}
}

// since returns zero if the clock has gone back.
func since(then, now int64) time.Duration {
	if now <= then {
		return 0
	}
	return time.Duration(min(uint64(now-then), math.MaxInt64/uint64(time.Millisecond))) * time.Millisecond
}

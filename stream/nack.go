package stream

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Nobody is the consumer that holds the entries which [Stream.Nack] has released.
// A Snapshot and a Checkpoint have it like any other, so that every layout can
// store them. Lists and counts hide it, and show its entries under an empty name.
// The name is reserved.
const Nobody = "\x00nobody"

// NackMode says how a release changes an entry's count of deliveries.
type NackMode uint8

// The modes, under Redis's names.
const (
	Fail   NackMode = iota // the count stays
	Silent                 // the last delivery does not count
	Fatal                  // the count becomes the greatest, to mark the entry as hopeless
)

// NackOptions are the options of XNACK.
type NackOptions struct {
	Mode NackMode
	// RetryCount, unless nil, replaces the count of deliveries.
	RetryCount *int64
	// Force also releases entries that are in the stream but not pending.
	Force bool
}

// Nack leaves pending entries to no consumer, so that any can claim them at once,
// as XNACK does. It returns how many it released.
func (s *Stream) Nack(group string, o NackOptions, ids ...ID) (n int, err error) {
	if o.RetryCount != nil && *o.RetryCount < 0 {
		return 0, ErrNegative
	}
	g := s.editGroup(group)
	if g == nil {
		return 0, ErrNoGroup
	}
	defer s.settle(g, g.size())
	for _, id := range ids {
		var count int64
		if d := g.pending.get(id); d != nil {
			count = d.count
		} else if f := (finder{stream: s}); !o.Force || !f.exists(id) {
			continue
		}
		switch {
		case o.RetryCount != nil:
			count = *o.RetryCount
		case o.Mode == Silent:
			count = max(count-1, 0)
		case o.Mode == Fatal:
			count = math.MaxInt64
		}
		nobody, _ := g.enrol(Nobody, 0)
		g.assign(id, &delivery{owner: nobody, count: count})
		n++
	}
	return n, nil
}

// shown returns pending entries with Nobody hidden.
func shown(entries []PendingEntry) []PendingEntry {
	for i := range entries {
		if e := &entries[i]; e.Consumer == Nobody {
			e.Consumer, e.Idle = "", -time.Millisecond
		}
	}
	return entries
}

// show returns a group's description with Nobody hidden.
func (s *Stream) show(g *group) GroupInfo {
	info := s.describe(g)
	if g.consumers.get(Nobody) != nil {
		info.Consumers--
	}
	return info
}

// hideNobody edits the details of groups.
func hideNobody(groups []GroupDetail) []GroupDetail {
	for i := range groups {
		g := &groups[i]
		if at := slices.IndexFunc(g.Members, func(m ConsumerDetail) bool { return m.Name == Nobody }); at >= 0 {
			g.Consumers, g.Nacked = g.Consumers-1, g.Members[at].Pending
			g.Members, g.PendingEntries = slices.Delete(g.Members, at, at+1), shown(g.PendingEntries)
		}
	}
	return groups
}

// A Claimed describes a pending entry as it was before a read took it over.
type Claimed struct {
	Idle       time.Duration
	Deliveries int64
}

// claimIdle hands c the entries that have waited longest, of those idle for long enough.
func (s *Stream) claimIdle(g *group, c *consumer, now int64, o ReadGroupOptions) (entries []Entry, pasts []Claimed) {
	var idle []item[ID, delivery]
	for id, d := range g.pending.all() {
		if d.idleFor(*o.Claim, now) {
			idle = append(idle, item[ID, delivery]{id, d})
		}
	}
	slices.SortStableFunc(idle, func(a, b item[ID, delivery]) int { return cmp.Compare(a.value.time, b.value.time) })
	var rows []row
	for _, p := range idle {
		f := finder{stream: s}
		r, exists := f.find(p.key)
		if !exists {
			continue
		}
		rows, pasts = append(rows, r), append(pasts, Claimed{since(p.value.time, now), p.value.count})
		d := &delivery{c, now, p.value.count}
		d.again()
		g.assign(p.key, d)
		c.active = now
		if len(rows) == o.Count {
			break
		}
	}
	return decode(rows), pasts
}

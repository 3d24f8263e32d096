package stream

import (
	"math"
	"time"
)

// ClaimOptions are the options of XCLAIM.
type ClaimOptions struct {
	// MinIdle leaves alone the entries delivered more recently than this.
	MinIdle time.Duration
	// Time, or else Idle before now, is recorded as the time of delivery. A
	// time in the future or before 1970 counts as now.
	Time time.Time
	Idle time.Duration
	// RetryCount, unless nil or negative, replaces the count of deliveries.
	RetryCount *int64
	// Force also claims entries that are in the stream but not pending.
	Force bool
	// JustID returns entries without Fields, and counts no delivery.
	JustID bool
	// LastID moves the group forward to this ID if it is behind.
	LastID ID
}

// AutoClaimOptions are the options of XAUTOCLAIM.
type AutoClaimOptions struct {
	// MinIdle leaves alone the entries delivered more recently than this.
	MinIdle time.Duration
	// Start is the first ID to look at.
	Start ID
	// Count is the most entries to claim or find deleted; zero means 100. One
	// call looks at no more than ten times as many.
	Count int
	// JustID returns entries without Fields, and counts no delivery.
	JustID bool
}

// A claim moves pending entries to one consumer.
type claim struct {
	ClaimOptions
	finder
	group     *group
	consumer  *consumer
	now, time int64
	rows      []row
	out       Delivery
}

func (s *Stream) newClaim(now time.Time, g *group, consumer string, o ClaimOptions) claim {
	c := claim{ClaimOptions: o, finder: finder{stream: s}, group: g, now: now.UnixMilli()}
	c.consumer, c.out.ConsumerCreated = g.enrol(consumer, c.now)
	c.time = c.now - o.Idle.Milliseconds()
	if !o.Time.IsZero() {
		c.time = o.Time.UnixMilli()
	}
	if c.time < 0 || c.time > c.now {
		c.time = c.now
	}
	return c
}

// try claims one entry if the options allow it.
func (c *claim) try(id ID) {
	r, exists := c.find(id)
	if !exists {
		if c.group.release(id) {
			c.out.Deleted = append(c.out.Deleted, id)
		}
		return
	}
	count := int64(1)
	if d := c.group.pending.get(id); d != nil && d.idleFor(c.MinIdle, c.now) {
		count = d.count
	} else if d != nil || !c.Force {
		return
	}
	if c.RetryCount != nil && *c.RetryCount >= 0 {
		count = *c.RetryCount
	} else if !c.JustID {
		count++
	}
	c.group.assign(id, &delivery{owner: c.consumer, time: c.time, count: count})
	c.consumer.active = c.now
	if c.JustID {
		r = row{id: id}
	}
	c.rows = append(c.rows, r)
}

func (d *delivery) idleFor(least time.Duration, now int64) bool {
	return least <= 0 || now-d.time >= least.Milliseconds()
}

// Claim hands pending entries to a consumer, as XCLAIM does.
func (s *Stream) Claim(now time.Time, group, consumer string, o ClaimOptions, ids ...ID) (Delivery, error) {
	g := s.groups.get(group)
	if g == nil {
		return Delivery{}, ErrNoGroup
	}
	defer s.settle(g, g.size())
	c := s.newClaim(now, g, consumer, o)
	if g.last.less(o.LastID) {
		g.last, g.resume, c.out.GroupMoved = o.LastID, bookmark{}, true
	}
	for _, id := range ids {
		c.try(id)
	}
	c.out.Entries = decode(c.rows)
	return c.out, nil
}

// AutoClaim hands a consumer the entries that have been pending for too long,
// as XAUTOCLAIM does. Call it again from Next until that is zero.
func (s *Stream) AutoClaim(now time.Time, group, consumer string, o AutoClaimOptions) (Delivery, error) {
	const defaultCount, effort = 100, 10
	if o.Count < 0 {
		return Delivery{}, ErrNegative
	}
	if o.Count == 0 {
		o.Count = defaultCount
	}
	g := s.groups.get(group)
	if g == nil {
		return Delivery{}, ErrNoGroup
	}
	defer s.settle(g, g.size())
	c := s.newClaim(now, g, consumer, ClaimOptions{MinIdle: o.MinIdle, JustID: o.JustID})

	// Choose first: the ledger cannot change while it is walked.
	var chosen []ID
	attempts := min(o.Count, math.MaxInt/effort) * effort
	for id, d := range g.pending.from(o.Start) {
		if attempts == 0 || len(chosen) == o.Count {
			c.out.Next = id
			break
		}
		attempts--
		if _, exists := c.find(id); !exists || d.idleFor(o.MinIdle, c.now) {
			chosen = append(chosen, id)
		}
	}
	for _, id := range chosen {
		c.try(id)
	}
	c.out.Entries = decode(c.rows)
	return c.out, nil
}

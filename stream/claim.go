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
	if o.Time != (time.Time{}) { // not IsZero: a clock may tell that very instant
		c.time = o.Time.UnixMilli()
	}
	if (c.time < 0 && c.now > 0) || c.time > c.now {
		c.time = c.now
	}
	return c
}

// try claims one entry if the options allow it. d is nil unless it is pending.
func (c *claim) try(id ID, d *delivery) {
	r, exists := c.find(id)
	switch {
	case !exists:
		if c.group.release(id) {
			c.out.Deleted = append(c.out.Deleted, id)
		}
		return
	case d == nil && c.Force:
		d = &delivery{owner: c.consumer, count: 1}
		c.group.assign(id, d)
	case d == nil || !d.idleFor(c.MinIdle, c.now):
		return
	}
	d = c.group.editDelivery(id, d)
	if c.RetryCount != nil && *c.RetryCount >= 0 {
		d.count = *c.RetryCount
	} else if !c.JustID {
		d.again()
	}
	d.time = c.time
	c.group.hand(id, d, c.consumer)
	c.consumer.active = c.now
	if c.JustID {
		r = row{id: id}
	}
	c.rows = append(c.rows, r)
}

func (d *delivery) idleFor(least time.Duration, now int64) bool {
	return least <= 0 || d.owner.name == Nobody || now-d.time >= least.Milliseconds()
}

// Claim hands pending entries to a consumer, as XCLAIM does.
func (s *Stream) Claim(now time.Time, group, consumer string, o ClaimOptions, ids ...ID) (Delivery, error) {
	g := s.editGroup(group)
	if g == nil {
		return Delivery{}, ErrNoGroup
	}
	defer s.settle(g, g.size())
	c := s.newClaim(now, g, consumer, o)
	if g.last.less(o.LastID) {
		g.last, g.resume, c.out.GroupMoved = o.LastID, bookmark{}, true
	}
	c.rows = make([]row, 0, len(ids))
	for _, id := range ids {
		c.try(id, g.pending.get(id))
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
	g := s.editGroup(group)
	if g == nil {
		return Delivery{}, ErrNoGroup
	}
	defer s.settle(g, g.size())
	c := s.newClaim(now, g, consumer, ClaimOptions{MinIdle: o.MinIdle, JustID: o.JustID})

	// Choose first: the index cannot change while it is walked.
	var chosen []item[ID, delivery]
	attempts := min(o.Count, math.MaxInt/effort) * effort
	for id, d := range g.pending.from(o.Start) {
		if attempts == 0 || len(chosen) == o.Count {
			c.out.Next = id
			break
		}
		attempts--
		if d.idleFor(o.MinIdle, c.now) || !c.exists(id) {
			chosen = append(roomy(chosen, o.Count), item[ID, delivery]{id, d})
		}
	}
	c.rows = make([]row, 0, len(chosen))
	for _, pending := range chosen {
		c.try(pending.key, pending.value)
	}
	c.out.Entries = decode(c.rows)
	return c.out, nil
}

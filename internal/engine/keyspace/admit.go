package keyspace

import (
	"math"
	"runtime"
)

// keyOverhead is about what a key takes in the table and the policy.
const keyOverhead = 24

// used returns what counts against the bound. There must be a policy.
func (ks *Keyspace) used(c *config) tally {
	t := ks.totals.used.load()
	if ks.siblings.Load() != nil {
		t = ks.allUsed()
	}
	if t.keys > 0 {
		t.bytes += int64(c.policy.Size())
	}
	return t
}

func (ks *Keyspace) over(c *config) bool {
	return c.policy != nil && !c.replaying && ks.used(c).exceeds(c.bound)
}

// floor returns what the protected keys take.
func (ks *Keyspace) floor(c *config) tally {
	protected := ks.totals.protected.load()
	if ks.siblings.Load() != nil {
		protected = ks.allProtected()
	}
	if protected.keys == 0 {
		return tally{}
	}
	if used := ks.used(c); used.keys <= protected.keys {
		return used
	}
	protected.bytes += protected.keys * keyOverhead
	return protected
}

// room returns how far the table may grow without forcing keys out.
func (ks *Keyspace) room(c *config) int {
	const alwaysAffordable = 1 << 10
	if c.MaxMemory == 0 {
		return math.MaxInt
	}
	return int(min(max(c.MaxMemory-ks.used(c).bytes, alwaysAffordable), math.MaxInt))
}

// A Plan adds up what a write will store, so that it is refused whole or not at all.
type Plan struct {
	more      tally // that must stay until the write ends, apart from originals
	originals tally // the same for those
	displaced tally // originals that the write replaces
	largest   int64 // entry
	reserve   bool  // some of it can never be evicted
}

// add notes that an entry, or nil, will give way to one of size bytes.
func (p *Plan) add(c *config, old *Entry, size int, to class) {
	w, more := old.weigh(), tally{int64(size), 1}
	switch {
	case old != nil && c.protected.has(w.class):
		more = more.minus(w.tally)
	case w.class == classOriginal:
		p.displaced = p.displaced.plus(w.tally)
	}
	if to == classOriginal && c.sparesOriginals {
		p.originals = p.originals.plus(more)
	} else {
		p.more = p.more.plus(more)
	}
	p.largest, p.reserve = max(p.largest, int64(size)), p.reserve || c.protected.has(to)
}

// Add notes that a key, whose entry is old or nil, will have the entry e.
func (p *Plan) Add(s *Scope, old, e *Entry) {
	p.add(s.op.config, old, e.Size(), classOf(e.shape, 0))
}

// least returns what would remain after a write if all else that can be were evicted.
func (ks *Keyspace) least(c *config, p *Plan) tally {
	need := ks.floor(c).plus(ks.totals.freed.load()).plus(p.more)
	if !c.sparesOriginals || ks.totals.originals.keys.Load()+p.originals.keys == 0 {
		return need
	}
	all := ks.originals().plus(p.originals).minus(p.displaced)
	need.bytes += max(p.originals.bytes, min(all.bytes+all.keys*keyOverhead, c.bound.bytes/2))
	need.keys += max(p.originals.keys, min(all.keys, c.bound.keys/2))
	return need
}

// fits checks that the keyspace can take a write, if need be by evicting. What
// cannot be evicted later is reserved until the locks go, so that two writers
// cannot both count on the same room.
func (op *op) fits(p Plan) error {
	ks, c := op.ks, op.config
	p.more.bytes = max(p.more.bytes, 0)
	more := p.more.plus(p.originals)
	if c.replaying || (more.bytes <= 0 && more.keys <= 0) {
		return nil
	}
	roomFor := func(others tally) bool {
		need := ks.least(c, &p).plus(others)
		return (more.bytes == 0 || need.bytes <= c.bound.bytes) && (more.keys == 0 || need.keys <= c.bound.keys)
	}
	for reserved := &ks.totals.reserved; roomFor(tally{}); runtime.Gosched() {
		if !p.reserve {
			return nil
		}
		op.reserved, op.needsCommit = op.reserved.plus(more), true
		if roomFor(tally{reserved.bytes.Add(more.bytes), reserved.keys.Add(more.keys)}.minus(more)) {
			return nil
		}
		// A reservation outlasts its write, so it may have been counted twice.
		// Give up this call's, and look again when the others have ended.
		op.unreserve()
	}
	return ErrOutOfMemory
}

func (op *op) unreserve() {
	if op.reserved != (tally{}) {
		op.ks.totals.reserved.add(op.reserved, -1)
		op.reserved = tally{}
	}
}

// admit checks that the key's entry may come to take size bytes.
func (k *Key) admit(size int, to class) error {
	c, old := k.config, k.entry
	switch {
	case k.admitted:
		return k.fitsAlone(int64(size))
	case old != nil && size <= old.Size():
		return nil
	case old != nil && c.protected.has(old.class()) && !c.protected.has(to) && size <= old.Size()+deadlineRoom(size):
		return nil // a TTL is what lets a full keyspace evict the key
	}
	var plan Plan
	plan.add(c, old, size, to)
	return k.fits(plan)
}

// deadlineRoom is the most that a deadline adds to an entry: one size class.
func deadlineRoom(size int) int { return max(16, size/8) }

// fitsAlone is all that is asked of an entry in a batch that has been admitted.
func (op *op) fitsAlone(size int64) error {
	if size > op.config.bound.bytes && !op.config.replaying && !op.exempt {
		return ErrOutOfMemory
	}
	return nil
}

// Admit checks that the key's object may grow by about this many bytes.
func (k *Key) Admit(growth int) error {
	const newBox = 128
	if growth == TooLarge {
		return ErrTooLarge
	}
	k.declared += growth
	if k.config.policy == nil {
		return nil
	}
	if e := k.entry; e != nil {
		return k.admit(e.Size()+growth, classOf(e.shape&pinned|formMutable, e.Deadline()))
	}
	return k.admit(newBox+len(k.name)+growth, classOf(k.ks.flags(k.name)|formMutable, 0))
}

// Reserve is Admit for a batch in which only this key grows. After that no step
// is refused for memory.
func (k *Key) Reserve(growth int) error {
	err := k.Admit(growth)
	k.admitted = k.admitted || err == nil
	return err
}

// Bounded reports whether a batch needs a Plan.
func (s *Scope) Bounded() bool { return s.op.Bounded() }

// Bounded reports whether anything can be refused for memory.
func (op *op) Bounded() bool { return op.config.policy != nil }

// Admit checks a batch's plan. After that no step is refused for memory.
func (s *Scope) Admit(p Plan) error {
	op := s.op
	err := op.fitsAlone(max(p.more.bytes, p.largest))
	if err == nil && !op.admitted && op.Bounded() {
		err = op.fits(p)
	}
	op.admitted = op.admitted || err == nil
	return err
}

// Full reports whether what cannot be evicted has passed the bound. Outside a
// batch it first collects the dead keys that make it so.
func (s *Scope) Full() bool {
	for room := (reclaimer{}); ; {
		if c := s.ks.config.Load(); c.policy == nil || c.replaying || !s.ks.floor(c).exceeds(c.bound) {
			return false
		}
		if !room.reclaim(s) {
			return true
		}
	}
}

// AdmitAny lets a batch whose steps are not known store what it likes. It
// returns ErrOutOfMemory if the keyspace is Full already.
func (s *Scope) AdmitAny() error {
	s.op.admitted = true
	if s.Full() {
		return ErrOutOfMemory
	}
	return nil
}

// Pinned reports whether a name has a pinned prefix.
func (ks *Keyspace) Pinned(name string) bool { return ks.flags(name).has(pinned) }

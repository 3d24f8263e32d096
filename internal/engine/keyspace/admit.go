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
	if t.keys > 0 {
		t.bytes += int64(c.policy.Size())
	}
	return t
}

func (ks *Keyspace) over(c *config) bool {
	return c.policy != nil && !c.replaying && ks.used(c).exceeds(c.bound)
}

// floor returns what would remain if everything evictable were evicted.
func (ks *Keyspace) floor(c *config) tally {
	held := ks.totals.held.load()
	if held.keys == 0 {
		return tally{}
	}
	if used := ks.used(c); used.keys <= held.keys {
		return used
	}
	held.bytes += held.keys * keyOverhead
	return held
}

// room returns how far the table may grow without forcing keys out.
func (ks *Keyspace) room(c *config) int {
	const alwaysAffordable = 1 << 10
	if c.MaxMemory == 0 {
		return math.MaxInt
	}
	return int(min(max(c.MaxMemory-ks.used(c).bytes, alwaysAffordable), math.MaxInt))
}

// fits reports whether the keyspace can take on more, if need be by evicting.
// What cannot be evicted later is reserved until the call ends, so that two
// writers cannot both count on the same room.
func (op *Op) fits(more tally, reserve bool) error {
	ks, c := op.ks, op.config
	if c.replaying || (more.bytes <= 0 && more.keys <= 0) {
		return nil
	}
	more.bytes = max(more.bytes, 0)
	roomFor := func(need tally) bool {
		need = need.plus(ks.floor(c))
		return (more.bytes == 0 || need.bytes <= c.bound.bytes) && (more.keys == 0 || need.keys <= c.bound.keys)
	}
	for reserved := &ks.totals.reserved; roomFor(more); runtime.Gosched() {
		if !reserve {
			return nil
		}
		op.reserved, op.emitted = op.reserved.plus(more), true
		if roomFor(tally{reserved.bytes.Add(more.bytes), reserved.keys.Add(more.keys)}) {
			return nil
		}
		// A reservation outlasts its write, so it may have been counted twice.
		// Give up this call's, and look again when the others have ended.
		reserved.add(op.reserved, -1)
		op.reserved = tally{}
	}
	return ErrOutOfMemory
}

// admit checks that the key's entry may come to take size bytes.
func (k *Key) admit(size int, to class) error {
	more := tally{int64(size), 1}
	if k.admitted {
		if more.bytes > k.config.bound.bytes && !k.config.replaying && !k.exempt {
			return ErrOutOfMemory
		}
		return nil
	}
	if old := k.entry; old != nil {
		from := classOf(old.shape, old.Deadline())
		oldSize := int64(old.Size())
		if more.bytes <= oldSize {
			return nil
		}
		if k.config.held[from] {
			more = tally{bytes: more.bytes - oldSize}
		}
	}
	return k.fits(more, k.config.held[to])
}

// Admit checks that the key's object may grow by about this many bytes.
func (k *Key) Admit(growth int) error {
	const newBox = 128
	if k.config.policy == nil {
		return nil
	}
	if e := k.entry; e != nil {
		return k.admit(e.Size()+growth, classOf(e.shape, e.Deadline()))
	}
	return k.admit(newBox+len(k.name)+growth, classOf(k.ks.flags(k.name), 0))
}

// Reserve is Admit for a batch in which only this key grows. After that no step
// is refused for memory.
func (k *Key) Reserve(growth int) error {
	err := k.Admit(growth)
	k.admitted = k.admitted || err == nil
	return err
}

// A Plan adds up what a batch will store, so that it is refused whole or not
// at all.
type Plan struct {
	more    tally
	largest int64 // entry
	reserve bool
}

// Add notes that a key, whose entry is old or nil, will take size bytes.
func (p *Plan) Add(s *Scope, name string, old *Entry, size int) {
	c := s.op.config
	more := tally{int64(size), 1}
	if old != nil && c.held[classOf(old.shape, old.Deadline())] {
		more = tally{bytes: int64(size - old.Size())}
	}
	p.more, p.largest = p.more.plus(more), max(p.largest, int64(size))
	p.reserve = p.reserve || c.held[classOf(s.ks.flags(name), 0)]
}

// Bounded reports whether a batch needs a Plan.
func (s *Scope) Bounded() bool { return s.op.Bounded() }

// Bounded reports whether anything can be refused for memory.
func (op *Op) Bounded() bool { return op.config.policy != nil }

// Admit checks the plan. After that no step of the batch is refused for memory.
func (s *Scope) Admit(p Plan) error {
	op := s.op
	if max(p.more.bytes, p.largest) > op.config.bound.bytes && !op.config.replaying && !op.exempt {
		return ErrOutOfMemory
	}
	if !op.admitted && op.config.policy != nil {
		if err := op.fits(p.more, p.reserve); err != nil {
			return err
		}
	}
	op.admitted = true
	return nil
}

// AdmitAny lets a batch whose steps are not known store what it likes. It
// returns ErrOutOfMemory if what cannot be evicted has passed the bound already.
func (s *Scope) AdmitAny() error {
	op := s.op
	op.admitted = true
	if c := op.config; c.policy != nil && !c.replaying && op.ks.floor(c).exceeds(c.bound) {
		return ErrOutOfMemory
	}
	return nil
}

// Exempt says whether the batch's steps may store anything at all, however
// full the keyspace is. It must be turned off before the batch ends.
func (s *Scope) Exempt(on bool) { s.op.admitted, s.op.exempt = true, on }

// Pinned reports whether a name has a pinned prefix.
func (ks *Keyspace) Pinned(name string) bool { return ks.flags(name).has(pinned) }

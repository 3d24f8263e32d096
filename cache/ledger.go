package cache

import (
	"math"
	"sync/atomic"
)

// largePart is the size from which memory is worth looking for in other values.
const largePart = 256

// A ledger remembers large parts of recent values, so that a part which many
// values share is walked and charged about once.
//
// The first value to reach a part pays for it in full. The next three pay a half,
// a quarter and an eighth, in case they outlast the first, and the rest nothing.
// Once the first has left the store, the next to come pays in full again.
//
// The ledger holds addresses, not pointers, so it keeps no value alive. An address
// is believed only while its payer is in the store, which keeps it from reuse.
type ledger struct {
	// stored reports whether a key still holds the item at an address.
	stored func(name string, item uintptr) bool
	clock  atomic.Int64 // counts the parts that were entered
	sets   [128][4]atomic.Pointer[share]
}

// A part is memory, and its size with all that it leads to.
type part struct {
	place
	bytes int64
}

// A payer is a value that was charged for parts in full.
type payer struct {
	name    string
	item    uintptr
	settled atomic.Bool // it was stored or dropped, and is no longer on its way
}

func (p *payer) settle() {
	if p != nil {
		p.settled.Store(true)
	}
}

// A share is the ledger's entry for a part.
type share struct {
	place
	payer   *payer
	bytes   atomic.Int64
	joiners atomic.Int64
	keep    atomic.Int64 // the lowest of a set gives way
}

// spread maps an address to a number below n.
func spread(address uintptr, n int) uint64 {
	return uint64(address) * 0x9e3779b97f4a7c15 >> 40 % uint64(n)
}

func (l *ledger) set(at place) *[4]atomic.Pointer[share] {
	return &l.sets[spread(at.address, len(l.sets))]
}

// find returns the share of a part that a key other than name pays for, or nil.
func (l *ledger) find(at place, name string) *share {
	if l == nil {
		return nil
	}
	set := l.set(at)
	for i := range set {
		if s := set[i].Load(); s != nil && s.place == at {
			if p := s.payer; p.name != name && (!p.settled.Load() || l.stored(p.name, p.item)) {
				return s
			}
		}
	}
	return nil
}

// join returns what one more value pays for a part.
func (l *ledger) join(s *share) int64 {
	const proven = 1 << 16 // a part that is known to be shared outlasts this many that are not
	bytes := s.bytes.Load()
	s.keep.Store(l.clock.Load() + bytes/largePart + proven)
	if n := s.joiners.Add(1); n <= 3 {
		return bytes >> n
	}
	return 0
}

// grow returns by how much an array is larger than anyone has paid for.
func (s *share) grow(bytes int64) int64 {
	for {
		paid := s.bytes.Load()
		if bytes <= paid || s.bytes.CompareAndSwap(paid, bytes) {
			return max(bytes-paid, 0)
		}
	}
}

// enter makes a value the payer of a part.
func (l *ledger) enter(p part, by *payer) {
	s := &share{place: p.place, payer: by}
	s.bytes.Store(p.bytes)
	s.keep.Store(l.clock.Add(1) + p.bytes/largePart)
	set, victim, lowest := l.set(p.place), 0, int64(math.MaxInt64)
	for i := range set {
		switch old := set[i].Load(); {
		case old == nil:
			victim, lowest = i, 0
		case old.place == p.place:
			if old.payer.name == by.name { // those who joined are still there
				s.joiners.Store(old.joiners.Load())
			}
			set[i].Store(s)
			return
		case old.keep.Load() < lowest:
			victim, lowest = i, old.keep.Load()
		}
	}
	set[victim].Store(s)
}

package keyspace

import (
	"container/list"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/view"
)

// An interest is everyone who waits on one name, which need not be a key.
type interest struct {
	hash     uint64
	name     []byte
	tickets  []*Ticket // of loads, which are few
	watches  ticketSet
	waiters  list.List // of *waiter, in order of arrival
	types    uint64    // a bit for each type that a waiter wants, or wanted
	removals int       // waiters that a deletion wakes
	ready    bool      // the waiters have yet to try the last change
}

// A ticketSet needs no map for a single ticket.
type ticketSet struct {
	one  *Ticket
	more map[*Ticket]struct{} // nil if empty
}

func (s *ticketSet) add(t *Ticket) {
	switch {
	case s.empty():
		s.one = t
	case s.one == t:
	case s.more == nil:
		s.more = map[*Ticket]struct{}{t: {}}
	default:
		s.more[t] = struct{}{}
	}
}

func (s *ticketSet) remove(t *Ticket) {
	if s.one == t {
		s.one = nil
	}
	delete(s.more, t)
	if len(s.more) == 0 {
		s.more = nil
	}
}

func (s *ticketSet) empty() bool { return s.one == nil && s.more == nil }

// A Ticket is void once a key that it was left on has changed.
type Ticket struct {
	// Load marks the ticket of a value that is on its way from elsewhere. Deleting
	// the key voids it even if the key is absent; expiry and eviction do not.
	Load bool
	void atomic.Bool
	// Owner leads those who find the ticket to whoever left it.
	Owner any
	// Voided, if set, runs under the lock of a key that voids the ticket.
	Voided func()
}

// Void reports whether a key has changed.
func (t *Ticket) Void() bool { return t.void.Load() }

func (t *Ticket) makeVoid() {
	t.void.Store(true)
	if t.Voided != nil {
		t.Voided()
	}
}

// interest returns who waits on the key, or nil.
func (k *Key) interest() *interest { return k.shard.interest(k.hash, k.name) }

func (sh *shard) interest(hash uint64, name string) *interest {
	if sh.interests.Len() == 0 {
		return nil
	}
	return sh.interests.Find(hash, func(in *interest) bool { return string(in.name) == name })
}

func (k *Key) addInterest() *interest {
	in := k.interest()
	if in == nil {
		if in, k.spare = k.spare, nil; in == nil {
			in = new(interest)
		}
		in.hash, in.name = k.hash, append(in.name[:0], k.name...)
		k.shard.interests.Insert(k.hash, in)
	}
	return in
}

// tidy removes an interest that nobody has any more, and reports whether it did.
func (sh *shard) tidy(in *interest) bool {
	return len(in.tickets) == 0 && in.watches.empty() && in.waiters.Len() == 0 && sh.interests.Delete(in.hash, in)
}

// Leave leaves a ticket on the key, until Reclaim.
func (k *Key) Leave(t *Ticket) {
	in := k.addInterest()
	if t.Load {
		in.tickets = append(in.tickets, t)
	} else {
		in.watches.add(t)
	}
}

// Reclaim takes a ticket back.
func (k *Key) Reclaim(t *Ticket) {
	if in := k.interest(); in != nil {
		in.tickets = slices.DeleteFunc(in.tickets, func(other *Ticket) bool { return other == t })
		in.watches.remove(t)
		if k.shard.tidy(in) && max(cap(in.name), cap(in.tickets)) <= keptBuffer {
			k.spare = in
		}
	}
}

// voidTickets voids the tickets of watchers, of loads, or both.
func (in *interest) voidTickets(watches, loads bool) {
	if watches {
		if in.watches.one != nil {
			in.watches.one.makeVoid()
		}
		for t := range in.watches.more {
			t.makeVoid()
		}
		in.watches = ticketSet{}
	}
	if loads {
		for _, t := range in.tickets {
			t.makeVoid()
		}
		in.tickets = slices.Delete(in.tickets, 0, len(in.tickets))
	}
}

// signal tells those who wait on the key that it changed, by a command or not.
func (k *Key) signal(commanded bool) {
	if k.shard.interests.Len() != 0 {
		k.signalInterest(commanded)
	}
}

func (k *Key) signalInterest(commanded bool) {
	if in := k.interest(); in != nil {
		in.voidTickets(true, commanded)
		k.markReady(in)
	}
}

// Vacant reports that a command would have deleted the key, had it existed.
func (k *Key) Vacant() {
	if in := k.interest(); in != nil {
		in.voidTickets(false, true)
	}
}

// voidLoadsUnder voids the shard's loads of names with a prefix.
func (sh *shard) voidLoadsUnder(prefix string) {
	for in := range sh.interests.All() {
		if strings.HasPrefix(view.String(in.name), prefix) {
			in.voidTickets(false, true)
		}
	}
}

// Ended reports whether the caller's function that was given s has returned.
func (s *Scope) Ended() bool { return !s.guard.open() }

// Watch leaves a ticket on keys.
func (s *Scope) Watch(t *Ticket, names []string) error {
	batch, err := s.Begin(Inspect, names)
	if err != nil {
		return err
	}
	for _, name := range names {
		batch.op.inspect(name).Leave(t)
	}
	return batch.End(nil)
}

// Unwatch takes a ticket back, and reports whether any of the keys has changed.
func (s *Scope) Unwatch(t *Ticket, names []string) (changed bool) {
	if batch, err := s.Begin(Inspect, names); err == nil {
		for _, name := range names {
			batch.op.inspect(name).Reclaim(t) // looking is what makes a dead key count
		}
		_ = batch.End(nil) // nothing awaits the log
	}
	return t.Void()
}

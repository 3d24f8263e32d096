package keyspace

import "fmt"

// A Debt is a write that the journal has taken, and nobody has awaited yet.
type Debt struct {
	journal Journal
	Ticket  uint64
}

// Await returns once the write, and all before it, are as durable as the journal promises.
func (d Debt) Await() error {
	if cause := d.journal.Await(d.Ticket); cause != nil {
		return fmt.Errorf("%w: %w", ErrNotDurable, cause)
	}
	return nil
}

// Deferring returns a scope for one goroutine, whose writes leave a Debt in owed
// in place of waiting, so that many can share one wait. The caller must not
// acknowledge a write before it has awaited that. A write that wakes a reader or
// has listeners to tell still waits.
func (ks *Keyspace) Deferring(owed *Debt) Scope { return Scope{ks: ks, guard: &Guard{owed: owed}} }

// lend lets an Op that the scope has just locked leave a Debt.
func (s *Scope) lend(op *Op) {
	if s.guard != nil && op.effects.awaited {
		op.effects.owed = s.guard.owed
	}
}

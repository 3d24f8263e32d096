package databases

import (
	"strconv"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/format/wire"
)

// A Session is one goroutine's way to the databases. Between Begin and End each
// database that it uses stays locked whole, so that all its work is one step.
type Session struct {
	Set *Set
	// Receipt, if set, takes the place of waiting for the log: see Keyspace.Deferring.
	Receipt *keyspace.Receipt

	depth    int // of Begin
	mode     keyspace.Mode
	admitted bool
	numbers  []int // of the locked databases
	batches  []keyspace.Scope

	log      []byte // that has been drained from the batches
	selected int    // at its end

	undoing bool
	steps   []keyspace.Scope // one in each batch, while undoing
	saved   struct{ size, selected int }
}

// Begun reports whether the session is between Begin and End.
func (s *Session) Begun() bool { return s.depth > 0 }

// Scope returns where the commands for a database run.
func (s *Session) Scope(n int) (keyspace.Scope, error) {
	for i, locked := range s.numbers {
		if locked == n {
			return s.batches[i], nil
		}
	}
	store, err := s.Set.Store(n)
	if err != nil {
		return keyspace.Scope{}, err
	}
	ks := keyspaceOf(store)
	scope := ks.Scope()
	if s.Receipt != nil && ks.Logged() {
		scope = ks.Deferring(s.Receipt)
	}
	if s.depth == 0 {
		return scope, nil
	}
	var batch keyspace.Scope
	s.Holding(func() { batch, err = scope.BeginAll(s.mode) })
	if err != nil {
		return batch, err
	}
	s.numbers, s.batches = append(s.numbers, n), append(s.batches, batch)
	if s.admitted {
		_ = batch.AdmitAny() // the caller has had its answer
	}
	if s.undoing {
		s.keepUndo(batch)
	}
	return batch, nil
}

// Holding runs fn with the session's databases held and not locked, so that a call
// which would wait for them for ever gets ErrDeadlock.
func (s *Session) Holding(fn func()) {
	for i := range s.batches {
		defer s.batches[i].Suspend()()
	}
	fn()
}

// Each visits the databases that have been made, until an error.
func (s *Session) Each(visit func(n int, scope *keyspace.Scope) error) error {
	for n := range s.Set.All() {
		scope, err := s.Scope(n)
		if err == nil {
			err = visit(n, &scope)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Begin waits for the set's turn. It nests, and then the outer mode stands.
func (s *Session) Begin(mode keyspace.Mode) error {
	if s.depth == 0 {
		if err := s.Set.takeTurn(); err != nil {
			return err
		}
		s.mode = mode
	}
	s.depth++
	return nil
}

// takeTurn refuses a caller inside Atomic, for whom the turn's owner may be waiting.
func (s *Set) takeTurn() error {
	if s.turn.TryLock() {
		return nil
	}
	if keyspace.MayHold() {
		for _, store := range s.All() {
			scope := keyspaceOf(store).Scope()
			batch, err := scope.BeginAll(keyspace.Inspect)
			if err != nil {
				return err
			}
			_ = batch.End(nil) // nothing was logged
		}
	}
	s.turn.Lock()
	return nil
}

// End commits. It returns err, or else what went wrong afterwards.
func (s *Session) End(err error) error {
	s.depth--
	if s.depth > 0 {
		return err
	}
	logged := (len(s.batches) > 1 || len(s.log) > 0) && s.commitLog()
	batches := s.batches
	s.numbers, s.batches, s.admitted = s.numbers[:0], s.batches[:0], false
	defer clear(batches)
	s.Set.turn.Unlock() // first, since a listener may want it; nothing more is locked
	if len(batches) == 1 {
		return batches[0].End(err)
	}
	return keyspace.EndTogether(batches, logged, err)
}

// Together runs fn between Begin and End.
func (s *Session) Together(mode keyspace.Mode, fn func() error) (err error) {
	if err := s.Begin(mode); err != nil {
		return err
	}
	defer func() { err = s.End(err) }()
	return fn()
}

// AdmitAny is Scope.AdmitAny for a batch of the session, and for all its others.
func (s *Session) AdmitAny(batch *keyspace.Scope) error {
	s.admitted = true
	for i := range s.batches {
		_ = s.batches[i].AdmitAny() // they have one bound, and so one answer
	}
	return batch.AdmitAny()
}

// KeepUndo lets EndUndo take back what follows. It comes after Begin, and does not nest.
func (s *Session) KeepUndo() {
	s.drain()
	s.undoing, s.saved.size, s.saved.selected = true, len(s.log), s.selected
	for _, batch := range s.batches {
		s.keepUndo(batch)
	}
}

func (s *Session) keepUndo(batch keyspace.Scope) {
	step, _ := batch.BeginAll(keyspace.Inspect) // the batch has the locks
	step.KeepUndo()
	s.steps = append(s.steps, step)
}

// EndUndo keeps or takes back all since KeepUndo.
func (s *Session) EndUndo(abort bool) {
	for _, step := range s.steps { // a step's end cannot fail
		if abort {
			_ = step.Abort(nil)
		} else {
			_ = step.End(nil)
		}
	}
	if abort {
		s.log, s.selected = s.log[:s.saved.size], s.saved.selected
	}
	clear(s.steps)
	s.undoing, s.steps = false, s.steps[:0]
}

// drain moves the batches' commands to the session's log. Each of them concerns
// only its own database, so the order among the batches does not matter.
func (s *Session) drain() {
	if s.Set.log == nil {
		return
	}
	for i := range s.batches {
		size, selected := len(s.log), s.selected
		s.logSelect(s.numbers[i])
		start := len(s.log)
		s.log = s.batches[i].DrainLog(s.log)
		if len(s.log) == start {
			s.log, s.selected = s.log[:size], selected
		}
	}
}

// record logs a command that concerns two databases, after all that came before.
func (s *Session) record(db int, args ...string) {
	if s.Set.log != nil {
		s.drain()
		s.logSelect(db)
		s.log = wire.AppendCommand(s.log, args...)
	}
}

func (s *Session) logSelect(db int) {
	if len(s.log) == 0 {
		s.log = wire.AppendCommand(s.log, "MULTI")
	}
	if s.selected != db {
		s.log, s.selected = wire.AppendCommand(s.log, "SELECT", strconv.Itoa(db)), db
	}
}

// commitLog gives the journal one transaction, and reports whether there was any.
func (s *Session) commitLog() bool {
	s.drain()
	if len(s.log) == 0 {
		return false
	}
	s.logSelect(0)
	s.Set.log.Journal(0).Append(wire.AppendCommand(s.log, "EXEC"))
	s.log = nil
	return true
}

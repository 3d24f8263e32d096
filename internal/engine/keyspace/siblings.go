package keyspace

import (
	"cmp"
	"context"
	"slices"

	"github.com/inred-go/inred/internal/engine/pubsub"
)

// Siblings are keyspaces that share their settings, their bound and their
// messages, as the databases of one server do. Whoever locks more than one of
// them must keep others from doing so meanwhile.

// AddSibling returns a new sibling, after prepare has had it alone. Call it on the
// first of them, and on one goroutine at a time.
func (ks *Keyspace) AddSibling(journal Journal, prepare func(*Keyspace)) *Keyspace {
	first := ks.config.Load()
	sibling := New(first.Settings, ks.pinned, ks.clock.custom)
	sibling.seed = ks.seed // so that any of them can adopt a stage
	sibling.initTables()
	sibling.setConfig(func(c *config) { c.journal, c.replaying = journal, first.replaying })
	prepare(sibling)
	all := []*Keyspace{ks}
	if old := ks.siblings.Load(); old != nil {
		all = slices.Clip(*old)
	}
	all = append(all, sibling)
	for _, each := range all {
		each.siblings.Store(&all)
	}
	sibling.follow(ks) // which may have been configured meanwhile
	return sibling
}

// follow takes the settings of another keyspace, unless this one is closed.
func (ks *Keyspace) follow(leader *Keyspace) {
	if c := leader.config.Load(); !c.closed && c.Settings != ks.Settings() {
		_ = ks.reconfigure(func(c *config) { c.Settings = leader.Settings() })
	}
}

// shareSettings must run under no lock.
func (ks *Keyspace) shareSettings() {
	if all := ks.siblings.Load(); all != nil {
		for _, sibling := range *all {
			sibling.follow(ks)
		}
	}
}

// Messages returns the hub of the first sibling.
func (ks *Keyspace) Messages() *pubsub.Hub {
	if all := ks.siblings.Load(); all != nil {
		return &(*all)[0].Hub
	}
	return &ks.Hub
}

// allUsed counts the policies' own state, except for this keyspace's.
func (ks *Keyspace) allUsed() tally {
	sum := ks.sumSiblings(func(t *totals) tally { return t.used.load() })
	for _, sibling := range *ks.siblings.Load() {
		if p := sibling.config.Load().policy; sibling != ks && p != nil && sibling.totals.used.keys.Load() > 0 {
			sum.bytes += int64(p.Size())
		}
	}
	return sum
}

func (ks *Keyspace) allProtected() tally {
	return ks.sumSiblings(func(t *totals) tally { return t.protected.load() })
}

func (ks *Keyspace) originals() tally {
	if ks.siblings.Load() == nil {
		return ks.totals.originals.load()
	}
	return ks.sumSiblings(func(t *totals) tally { return t.originals.load() })
}

// sumSiblings adds up a total of the open siblings, which have one bound.
func (ks *Keyspace) sumSiblings(of func(*totals) tally) (sum tally) {
	for _, sibling := range *ks.siblings.Load() {
		if !sibling.config.Load().closed {
			sum = sum.plus(of(&sibling.totals))
		}
	}
	return sum
}

// makeRoom evicts from the siblings, starting with the one that has most to give.
func (ks *Keyspace) makeRoom(rest *followUp) {
	if ks.siblings.Load() == nil {
		ks.evict(rest)
		return
	}
	byBytes := ks.Settings().MaxMemory != 0
	spare := func(ks *Keyspace) int64 {
		t := ks.totals.used.load().minus(ks.totals.protected.load())
		if byBytes {
			return t.bytes
		}
		return t.keys
	}
	all := slices.Clone(*ks.siblings.Load())
	slices.SortFunc(all, func(a, b *Keyspace) int { return cmp.Compare(spare(b), spare(a)) })
	for _, sibling := range all {
		if sibling == ks {
			ks.evict(rest)
			continue
		}
		var theirs followUp
		sibling.evict(&theirs)
		_ = sibling.settle(&theirs) // only the readers that it served can care
	}
}

// FitTogether reports whether stages for siblings fit within their one bound.
func FitTogether(stages []*Stage) bool {
	var sum tally
	for _, s := range stages {
		c := s.op.config
		if c.policy == nil || c.replaying {
			return true
		}
		sum = sum.plus(s.ks.used(c))
		if sum.exceeds(c.loadBound()) {
			return false
		}
	}
	return true
}

// AwaitSave returns once the snapshot that is running, if any, has closed.
func (ks *Keyspace) AwaitSave(ctx context.Context) error {
	err := ks.awaitSaver(ctx)
	if err == nil {
		<-ks.saving
	}
	return err
}

// DrainLog appends the commands that a batch has logged, and forgets them. If
// the batch may yet be undone, it must have had none when KeepUndo was called.
func (s *Scope) DrainLog(dst []byte) []byte {
	e := &s.op.effects
	if e.commands == 0 {
		return dst
	}
	e.finish()
	dst = append(dst, e.buf[len(multi):]...)
	e.buf, e.commands = e.buf[:0], 0
	return dst
}

// EndTogether commits batches of siblings. If they logged anything, the journal has
// been given it already. It frees every lock before it evicts, waits or tells listeners.
func EndTogether(batches []Scope, logged bool, err error) error {
	rests := make([]followUp, len(batches))
	for i, batch := range batches {
		if logged {
			batch.op.needsCommit, batch.op.effects.awaited = true, true
		}
		rests[i].receipt = batch.op.effects.receipt
		batch.op.release(&rests[i])
	}
	for i, batch := range batches {
		err = cmp.Or(err, batch.ks.settle(&rests[i]))
	}
	return err
}

// Depart removes a key whose value lives on in a sibling, and returns a copy of
// its entry and its deadline for Arrive. The old value may be pinned by this
// keyspace's snapshot, which the sibling's writers would not know.
func (k *Key) Depart(event Event) (e *Entry, deadline int64) {
	e, deadline = k.entry, k.entry.Deadline()
	if e.shape.form() == formMutable {
		e = k.ks.newObject(k.name, e.object().Clone())
	} else {
		e = k.ks.renamed(e, k.name, deadline != 0)
	}
	k.remove(Renamed)
	k.Changed(event)
	return e, deadline
}

// Arrive gives a missing key what has departed from a sibling, which takes no more room.
func (k *Key) Arrive(e *Entry, deadline int64, event Event) {
	k.store(e, deadline)
	k.Changed(event)
}

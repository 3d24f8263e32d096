package keyspace

import "context"

// Stage returns an empty keyspace with the same settings, to be filled in
// private and then adopted. It has no listeners and no journal.
func (ks *Keyspace) Stage(settings Settings) *Keyspace {
	stage := New(settings, ks.pinned, ks.clock.custom)
	stage.sweeper.stop()
	stage.seed = ks.seed
	stage.initTables()
	stage.setConfig(func(c *config) { c.replaying = ks.config.Load().replaying })
	return stage
}

// Adopt moves all the keys of a stage, which nobody else uses, into an empty
// keyspace at one instant. If there is a journal, log records each of them.
func (ks *Keyspace) Adopt(ctx context.Context, stage *Keyspace, log func(*Key)) error {
	if err := ks.awaitSnapshot(ctx); err != nil {
		return err
	}
	defer func() { <-ks.saving }()
	scope := ks.Scope()
	op, err := scope.lockAll(Write)
	if err != nil {
		return err
	}
	if op.collect(); ks.len() > 0 {
		return op.end(ErrNotEmpty)
	}
	for i := range ks.shards {
		sh, from := &ks.shards[i], &stage.shards[i]
		op.dirtying(sh, 1<<i)
		sh.table.MoveFrom(&from.table)
		sh.tallies, sh.perishing, sh.overhead = from.tallies, from.perishing, from.overhead
		if sh.groups = from.groups; len(sh.groups.due) == 1 {
			sh.groups.due = sh.groups.only[:]
		}
		sh.evicted += from.evicted
		ks.sweeper.wake(&ks.clock, sh.groups.soonest)
		op.signalExisting(sh)
		if op.Logged() {
			for e := range sh.table.All() {
				op.key.point(sh, ks.hash(e.Name()), e)
				log(&op.key)
			}
		}
	}
	op.reconfigure(func(c *config) { c.policy = nil })
	return op.end(nil)
}

package keyspace

import (
	"strings"

	"github.com/inred-go/inred/dict"
)

// alive reports whether a key exists at the time of the call. It may collect
// the key, so the table must not be in the middle of All.
func (op *Op) alive(sh *shard, e *Entry) bool {
	if !e.shape.has(timed) || !op.passed(e.due()) {
		return true
	}
	op.key.point(sh, op.ks.hash(e.Name()), e)
	op.key.expire(allParts)
	return op.key.entry != nil
}

// collect removes everything that is dead in the shards, which must all be locked.
func (op *Op) collect() {
	for i := range op.ks.shards {
		for next := 0; next >= 0; {
			next = op.sweepNext(&op.ks.shards[i], next)
		}
	}
}

// sweepBacklog removes most of what collect would, in steps that hold nobody up.
func (ks *Keyspace) sweepBacklog(pause func()) {
	if ks.mayHoldDead() {
		ks.sweep(pause)
	}
}

func (ks *Keyspace) mayHoldDead() bool {
	due := ks.sweeper.soonest.Load()
	return due != never && ks.clock.now() > due
}

// lockLive locks all the shards and leaves only live keys in them.
func (s *Scope) lockLive() (*Op, error) {
	if s.op == nil {
		s.ks.sweepBacklog(s.ks.deliver)
	}
	op, err := s.lockAll(Inspect)
	if err == nil {
		op.collect()
	}
	return op, err
}

// Each visits the live entries at one instant, under the locks.
func (s *Scope) Each(visit func(*Entry)) error {
	op, err := s.lockLive()
	if err != nil {
		return err
	}
	for i := range s.ks.shards {
		for e := range s.ks.shards[i].table.All() {
			visit(e)
		}
	}
	return op.end(nil)
}

// lockShard locks one shard for a walk over all of them.
func (s *Scope) lockShard(i uint64, mode Mode) (*Op, error) {
	if s.op != nil {
		return s.lockAll(mode)
	}
	return s.lock(1<<i, mode)
}

// Scan visits about count live entries, under their lock, and returns the next
// cursor. A scan starts and ends at zero, and visits each key that exists
// throughout exactly once.
func (s *Scope) Scan(cursor uint64, count int, visit func(*Entry)) (uint64, error) {
	const perLock = 256
	entries := make([]*Entry, 0, 32)
	for i, at := cursor%shardCount, cursor/shardCount; ; {
		op, err := s.lockShard(i, Inspect)
		if err != nil {
			return 0, err
		}
		sh := &s.ks.shards[i]
		for until := max(count-perLock, 0); ; {
			entries, at = sh.table.Scan(entries[:0], at)
			for _, e := range entries {
				if op.alive(sh, e) {
					visit(e)
				}
			}
			if count -= len(entries); at == 0 || count <= until {
				break
			}
		}
		if err := op.end(nil); err != nil {
			return 0, err
		}
		if at == 0 {
			if i++; i == shardCount {
				return 0, nil
			}
		}
		if count <= 0 {
			return at*shardCount + i, nil
		}
	}
}

// DeletePrefix deletes the keys that start with prefix, a few at a time, and
// voids the loads of such keys.
func (s *Scope) DeletePrefix(prefix string) (deleted int, err error) {
	const perLock = 256
	entries := make([]*Entry, 0, perLock+32)
	for i, at := uint64(0), uint64(0); i < shardCount; {
		op, err := s.lockShard(i, Write)
		if err != nil {
			return deleted, err
		}
		sh := &s.ks.shards[i]
		if at == 0 {
			sh.voidLoadsUnder(prefix)
		}
		for entries, at = sh.table.Scan(entries[:0], at); at != 0 && len(entries) < perLock; {
			entries, at = sh.table.Scan(entries, at)
		}
		for _, e := range entries {
			if strings.HasPrefix(e.Name(), prefix) && op.inspect(e.Name()).Delete() {
				deleted++
			}
		}
		if at == 0 {
			i++
		}
		if err := op.end(nil); err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

// Flush deletes every key, in a time that does not depend on their number.
func (s *Scope) Flush() error {
	op, err := s.lockAll(Write)
	if err != nil {
		return err
	}
	for i := range s.ks.shards {
		sh := &s.ks.shards[i]
		sh.voidLoadsUnder("")
		if sh.table.Len() == 0 {
			continue
		}
		op.signalExisting(sh)
		op.dirtying(sh, 1<<i)
		old := new(dict.Table[Entry])
		old.MoveFrom(&sh.table)
		if sh.save != nil {
			sh.save.detach(old, sh.used().bytes)
		}
		if op.config.interest&Removals != 0 {
			op.emit(Change{flushed: old})
		}
		sh.forget()
	}
	op.reconfigure(func(c *config) { c.policy = nil })
	op.LogBare("FLUSHALL")
	return op.end(nil)
}

// signalExisting tells those who wait on any key in a shard that it changed.
func (op *Op) signalExisting(sh *shard) {
	for in := range sh.interests.All() {
		if e := sh.find(in.hash, string(in.name)); e != nil {
			op.key.point(sh, in.hash, e)
			op.key.signal(true)
		}
	}
}

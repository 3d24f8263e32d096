package keyspace

import (
	"context"
	"errors"
	"math"
	"slices"
)

// ErrRepeated means that a stage was given the same key twice.
var ErrRepeated = errors.New("the key comes twice")

// A Stage is a keyspace that one goroutine fills in private, without locks,
// listeners or a journal, for another to adopt.
type Stage struct {
	ks       *Keyspace
	op       op
	evicts   bool
	evicted  tally // bytes only
	reserved int64 // keys that the tables have room for; never, once they must stay tight
}

// An Arrival is a key for a Stage.
type Arrival struct {
	Entry    *Entry
	Deadline int64
	Idle     int64 // as in SetUsage
	Freq     int

	hash uint64
}

// Stage returns a stage with the keyspace's settings. Unless it evicts, keys
// that pass the bound are an error.
func (ks *Keyspace) Stage(evicts bool) *Stage {
	c := ks.config.Load()
	s := &Stage{ks: New(c.Settings, ks.pinned, ks.clock.custom), evicts: evicts}
	s.ks.sweeper.stop()
	s.ks.seed = ks.seed
	s.ks.initTables()
	s.op.ks, s.op.key.op = s.ks, &s.op
	s.op.config = s.ks.setConfig(func(own *config) { own.replaying, own.following = c.replaying, c.following })
	return s
}

// Horizon returns the time before which a deadline has passed.
func (s *Stage) Horizon() int64 {
	if s.op.config.following {
		return math.MinInt64
	}
	return s.op.Horizon()
}

// Len returns the number of keys.
func (s *Stage) Len() int { return s.ks.len() }

// Reserve grows the tables ahead of this many keys in all, which spares them
// from reading their entries again as they split.
func (s *Stage) Reserve(keys int64) {
	const leastKeyBytes = 32
	bound := s.op.config.bound
	keys = min(keys, bound.keys, bound.bytes/leastKeyBytes)
	if keys <= s.reserved {
		return
	}
	s.reserved = keys
	for i := range s.ks.shards {
		table := &s.ks.shards[i].table
		table.Grow(max(int(keys/shardCount)-table.Len(), 0))
	}
	s.recount()
}

// tighten gives back the room that was reserved, and reserves no more.
func (s *Stage) tighten() {
	reserved := s.reserved
	s.reserved = never
	if reserved == 0 || reserved == never {
		return
	}
	for i := range s.ks.shards {
		table := &s.ks.shards[i].table
		entries := slices.Collect(table.Elements())
		table.Clear()
		table.Grow(len(entries))
		for _, e := range entries {
			table.Insert(s.ks.hash(e.Name()), e)
		}
	}
	s.recount()
}

func (s *Stage) recount() {
	for i := range s.ks.shards {
		sh := &s.ks.shards[i]
		sh.overhead.Store(sh.tableBytes())
	}
	s.ks.recount(s.op.config)
}

// Add stores keys. With an error it returns the name of the one at fault.
func (s *Stage) Add(keys []Arrival) (string, error) {
	for group := range slices.Chunk(keys, peekGroup) {
		for i := range group {
			group[i].hash = s.ks.hash(group[i].Entry.Name())
		}
		for i := range group {
			s.ks.shardOf(group[i].hash).table.Home(group[i].hash).Load()
		}
		for i := range group {
			if err := s.add(&group[i]); err != nil {
				return group[i].Entry.Name(), err
			}
		}
	}
	return "", nil
}

func (s *Stage) add(a *Arrival) error {
	ks, c, k, e := s.ks, s.op.config, &s.op.key, a.Entry
	k.shard, k.hash, k.entry, k.weight = ks.shardOf(a.hash), a.hash, nil, weight{}
	if k.shard.find(a.hash, e.Name()) != nil {
		return ErrRepeated
	}
	if s.evicts && !c.protected.has(classOf(e.shape, a.Deadline)) && int64(e.Size()) > c.bound.bytes {
		k.shard.evicted.Add(1) // at once, and not after all the others
		return nil
	}
	k.link(e, a.Deadline)
	k.reweigh()
	k.SetUsage(a.Idle, a.Freq)
	if !ks.over(c) {
		return nil
	}
	s.tighten()
	need := ks.used(c).plus(s.evicted)
	if !s.evicts && need.exceeds(c.loadBound()) {
		return ErrOutOfMemory
	}
	ks.evict(new(followUp))
	s.evicted.bytes = need.bytes - ks.used(c).bytes
	if s.evicts && ks.used(c).exceeds(c.loadBound()) {
		return ErrOutOfMemory
	}
	return nil
}

// loadBound lets the file of a full keyspace load. Its keys may take a little more
// room than they did, since the tables and the policy grow in other steps.
func (c *config) loadBound() tally {
	const tableSteps = shardCount << 10 // which are a larger share of a small bound
	slack := max(c.MaxMemory/32, min(c.MaxMemory/8, tableSteps))
	return tally{c.bound.bytes + min(slack, never-c.bound.bytes), c.bound.keys}
}

// Adopt moves all the keys of a stage into an empty keyspace at one instant. If
// there is a journal, log records each of them.
func (ks *Keyspace) Adopt(ctx context.Context, stage *Stage, log func(*Key)) error {
	op, err := ks.lockToAdopt(ctx, stage, Write)
	if err != nil {
		return err
	}
	op.collect()
	if ks.len() > 0 {
		return op.end(ErrNotEmpty)
	}
	op.adopt(stage, log)
	return op.end(nil)
}

// lockToAdopt locks all the shards while there is no hold and no snapshot.
func (ks *Keyspace) lockToAdopt(ctx context.Context, stage *Stage, mode Mode) (*op, error) {
	if int64(stage.Len()) < stage.reserved/2 {
		stage.tighten()
	}
	op, err := ks.lockAsSaver(ctx, mode, anyHold)
	if err == nil {
		<-ks.saving // none can start under these locks
	}
	return op, err
}

func (op *op) adopt(stage *Stage, log func(*Key)) {
	ks := op.ks
	for i := range ks.shards {
		sh, from := &ks.shards[i], &stage.ks.shards[i]
		op.beginWrite(sh, 1<<i)
		sh.table.MoveFrom(&from.table)
		for c := range sh.tallies {
			sh.tallies[c].put(from.tallies[c].load())
		}
		sh.overhead.Store(from.overhead.Load())
		sh.perishing, sh.groups = from.perishing, from.groups
		if len(sh.groups.due) == 1 {
			sh.groups.due = sh.groups.only[:]
		}
		sh.evicted.Add(from.evicted.Load())
		ks.sweeper.wake(&ks.clock, sh.groups.soonest)
		op.signalExisting(sh)
		ks.trackAll(sh, stage.ks)
		if op.Logged() {
			for e := range sh.table.Elements() {
				op.key.point(sh, ks.hash(e.Name()), e)
				log(&op.key)
			}
		}
	}
	op.resetIndexes(ks.len() == 0)
	op.reconfigure(func(c *config) { c.policy = nil })
}

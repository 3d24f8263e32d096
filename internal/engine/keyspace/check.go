package keyspace

import "fmt"

// Check returns the first broken invariant, or nil. It holds every lock while
// it looks at every key, so it is for tests.
func (ks *Keyspace) Check() error {
	op, err := ks.begin(allShards, Inspect)
	if err != nil {
		return err
	}
	return op.end(ks.check(op.config))
}

func (ks *Keyspace) check(c *config) error {
	for i := range ks.shards {
		if err := ks.checkShard(&ks.shards[i]); err != nil {
			return fmt.Errorf("shard %d: %w", i, err)
		}
	}
	if err := ks.checkMembers(); err != nil {
		return err
	}
	t := &ks.totals
	used, protected, originals := ks.sums(c)
	if c.MaxMemory == 0 {
		used.bytes = t.used.bytes.Load() // not kept without a bound on it
	}
	got := [...]tally{t.used.load(), t.protected.load(), t.originals.load(), t.reserved.load()}
	if want := [...]tally{used, protected, originals, {}}; c.policy != nil && got != want {
		return fmt.Errorf("invariant 3: the totals are %v, but the shards add up to %v", got, want)
	}
	return nil
}

func (ks *Keyspace) checkShard(sh *shard) error {
	var tallies [classes]tally
	perishing := 0
	for e := range sh.table.Elements() {
		hash := ks.hash(e.Name())
		if ks.shardOf(hash) != sh || sh.find(hash, e.Name()) != e {
			return fmt.Errorf("invariant 1: %q is misplaced, or there twice", e.Name())
		}
		w := e.weigh()
		tallies[w.class], perishing = tallies[w.class].plus(w.tally), perishing+int(w.perishing)
		if noted := *sh.groups.of(hash); e.Due() < noted || noted < sh.groups.soonest {
			return fmt.Errorf("invariant 4: %q is due at %d, its group at %d and its shard at %d", e.Name(), e.Due(), noted, sh.groups.soonest)
		}
	}
	var noted [classes]tally
	for c := range noted {
		noted[c] = sh.tallies[c].load()
	}
	if tallies != noted || perishing != sh.perishing || sh.tableBytes() != sh.overhead.Load() {
		return fmt.Errorf("invariant 2: tallies %v, %d perishing and overhead %d; want %v, %d and %d",
			noted, sh.perishing, sh.overhead.Load(), tallies, perishing, sh.tableBytes())
	}
	return nil
}

package keyspace

import (
	"math/rand/v2"
	"strings"
)

// A census sums up the shards' sequences of writes, which it reads without locks.
type census struct {
	keys   uint64
	writes uint32 // only grows, so the sum is the same only if every term is
	odd    uint32 // in its lowest bit
}

func (ks *Keyspace) census() (c census) {
	for rest := ks.shards[:]; len(rest) >= 4; rest = rest[4:] {
		w, x, y, z := rest[0].writes.begin(), rest[1].writes.begin(), rest[2].writes.begin(), rest[3].writes.begin()
		c.keys += w>>lenShift + x>>lenShift + y>>lenShift + z>>lenShift
		c.writes += uint32(w + x + y + z)
		c.odd |= uint32(w | x | y | z)
	}
	return c
}

func (ks *Keyspace) len() (n int) {
	for i := range ks.shards {
		n += ks.shards[i].table.Len()
	}
	return n
}

// Len returns the number of live keys.
func (s *Scope) Len() (int, error) {
	if s.op == nil {
		if c := s.ks.census(); c.odd&1 == 0 && !s.ks.mayHoldDead() && s.ks.census().writes == c.writes {
			return int(c.keys), nil
		}
	}
	op, err := s.lockLive()
	if err != nil {
		return 0, err
	}
	n := s.ks.len()
	for sh := range s.ks.each(allShards) {
		hidden, shown := op.uncommitted(sh)
		n += len(shown) - len(op.hideDead(hidden, sh))
	}
	return n, op.end(nil)
}

// Random returns the name of any live key.
func (s *Scope) Random() (name string, err error) {
	const tries = 16
	for range tries {
		if e, err := s.sample(); err != nil {
			return "", err
		} else if e != nil {
			return strings.Clone(e.Name()), nil
		}
	}
	seen := 0
	err = s.Each(func(e *Entry) {
		seen++
		if rand.IntN(seen) == 0 {
			name = e.Name()
		}
	})
	if err == nil && seen == 0 {
		err = ErrNotFound
	}
	return strings.Clone(name), err
}

// sample picks an entry at random, and returns it if it is live and not held.
func (s *Scope) sample() (*Entry, error) {
	keysIn := func(sh *shard) int { return int(sh.writes.begin() >> lenShift) }
	total := int(s.ks.census().keys)
	if s.op != nil { // the census lacks the batch's own writes
		op, err := s.lockWhole(allShards, Inspect, nil)
		if err != nil {
			return nil, err
		}
		defer op.endStep()
		keysIn, total = func(sh *shard) int { return sh.table.Len() }, s.ks.len()
	}
	i := 0
	for n := rand.IntN(max(total, 1)); i < shardCount-1 && n >= keysIn(&s.ks.shards[i]); i++ {
		n -= keysIn(&s.ks.shards[i])
	}
	op, err := s.lockWhole(1<<i, Probe, holdOfAll)
	if err != nil {
		return nil, err
	}
	sh := &s.ks.shards[i]
	e := sh.table.Random()
	if e != nil && (op.heldByOther(sh, e) || !op.alive(sh, e)) {
		e = nil
	}
	return e, op.end(nil)
}

package keyspace

import (
	"strconv"

	"github.com/inred-go/inred/internal/base/view"
)

// Get returns a key's string. The common case, a hit on a short string, is
// spelled out here: the fewer its instructions, the more successive calls wait
// for memory together.
func (s *Scope) Get(name string) (string, error) {
	if s.op != nil {
		return s.getLocked(name)
	}
	ks := s.ks
	var (
		hash, batches uint64
		sh            *shard
		e             *Entry
	)
	if uint(len(name)-8) <= 8 { // two words, which need no call to hash or compare
		first, last := view.Ends(name)
		hash = ks.seed.Ends(first, last, len(name))
		sh = ks.shardOf(hash)
		batches = sh.batches.Load()
		if e = sh.table.Seek(hash).Load(); e == nil || e.shape&(kindMask|maxLength) != kindShort|shape(len(name)) || !e.hasEnds(name) {
			return s.getOther(name, hash, batches, e)
		}
	} else {
		hash = ks.hash(name)
		sh = ks.shardOf(hash)
		batches = sh.batches.Load()
		if e = sh.table.Seek(hash).Load(); e == nil || e.shape.kind() != kindShort || e.Name() != name {
			return s.getOther(name, hash, batches, e)
		}
	}
	if d := e.Deadline(); d != 0 && ks.clock.now() > d {
		return s.getLocked(name)
	}
	if sh.batches.Load() != batches&^1 {
		return s.getLocked(name)
	}
	if c := ks.config.Load(); c.CountHits {
		ks.hit(e, Read)
	} else if c.policy != nil {
		c.policy.Touch(&e.word)
	}
	return e.short(), nil
}

func (s *Scope) getOther(name string, hash, batches uint64, likeliest *Entry) (string, error) {
	g, sure := s.ks.peek(hash, name, Read, batches, likeliest)
	switch {
	case !sure:
		return s.getLocked(name)
	case g.Entry == nil:
		return "", ErrNotFound
	case g.Entry.shape.kind() == kindCounter:
		return strconv.FormatInt(g.Counter, 10), nil
	}
	return g.Entry.Value()
}

func (s *Scope) getLocked(name string) (string, error) {
	k, err := s.Open(name, Read)
	if err != nil {
		return "", err
	}
	value, err := k.entry.Value()
	return value, k.Close(err)
}

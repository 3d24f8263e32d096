package keyspace

import (
	"math/rand/v2"
	"strings"

	"github.com/inred-go/inred/internal/base/publish"
)

// A shard's count of writes takes only the low half of its word. The high half
// is the number of its keys after the last write.
const lenShift = 32

// finishWrite makes the count of writes even again.
func (sh *shard) finishWrite() {
	publish.Uint64(&sh.writes, uint64(uint32(sh.writes.Load())+1)|uint64(sh.table.Len())<<lenShift)
}

// A census sums up the shards' words of writes, which it reads without locks.
type census struct {
	keys   uint64
	writes uint32 // only grows, so the sum is the same only if every term is
	odd    uint32 // in its lowest bit
}

func (ks *Keyspace) census() (c census) {
	for rest := ks.shards[:]; len(rest) >= 4; rest = rest[4:] {
		w, x, y, z := rest[0].writes.Load(), rest[1].writes.Load(), rest[2].writes.Load(), rest[3].writes.Load()
		c.keys += w>>lenShift + x>>lenShift + y>>lenShift + z>>lenShift
		c.writes += uint32(w + x + y + z)
		c.odd |= uint32(w | x | y | z)
	}
	return c
}

// pickShard returns the shard that has the nth key, or the last if there are
// fewer keys by now.
func (ks *Keyspace) pickShard(n int, keys func(*shard) int) (i int) {
	for ; i < shardCount-1; i++ {
		if n -= keys(&ks.shards[i]); n < 0 {
			break
		}
	}
	return i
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
	return n, op.end(nil)
}

// Random returns the name of any live key.
func (s *Scope) Random() (name string, found bool, err error) {
	if keys := int(s.ks.census().keys); keys > 0 {
		i := s.ks.pickShard(rand.IntN(keys), func(sh *shard) int { return int(sh.writes.Load() >> lenShift) })
		op, err := s.lockShard(uint64(i), Inspect)
		if err != nil {
			return "", false, err
		}
		// Within a batch that has written, the census is out of date.
		sh := &s.ks.shards[i]
		if e := sh.table.Random(); e != nil && op.dirty == 0 && op.alive(sh, e) {
			return strings.Clone(e.Name()), true, op.end(nil)
		}
		if err := op.end(nil); err != nil {
			return "", false, err
		}
	}
	op, err := s.lockLive()
	if err != nil {
		return "", false, err
	}
	if keys := s.ks.len(); keys > 0 {
		i := s.ks.pickShard(rand.IntN(keys), func(sh *shard) int { return sh.table.Len() })
		name, found = strings.Clone(s.ks.shards[i].table.Random().Name()), true
	}
	return name, found, op.end(nil)
}

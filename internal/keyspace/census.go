package keyspace

import (
	"math/rand/v2"
	"strings"

	"github.com/inred-go/inred/internal/publish"
)

// A shard's count of writes takes only the low half of its word. The high half
// is the number of its keys after the last write.
const lenShift = 32

// finishWrite makes the count of writes even again.
func (sh *shard) finishWrite() {
	publish.Uint64(&sh.writes, uint64(uint32(sh.writes.Load())+1)|uint64(sh.table.Len())<<lenShift)
}

// A census is every shard's word of writes, read without locks.
type census [shardCount]uint64

// take reads the words, and returns the number of keys that they add up to.
func (c *census) take(ks *Keyspace) (keys int) {
	for i := range c {
		c[i] = ks.shards[i].writes.Load()
		keys += int(c[i] >> lenShift)
	}
	return keys
}

// holds reports whether no write has overlapped the census.
func (c *census) holds(ks *Keyspace) bool {
	var changed uint64
	for i := range c {
		changed |= ks.shards[i].writes.Load() ^ c[i]&^1
	}
	return changed == 0
}

// pickShard returns the shard that has the nth key, given each shard's number of keys.
func pickShard(n int, keys func(i int) int) (i int) {
	for ; n >= keys(i); i++ {
		n -= keys(i)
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
		var c census
		if n := c.take(s.ks); !s.ks.mayHoldDead() && c.holds(s.ks) {
			return n, nil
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
	var c census
	if keys := c.take(s.ks); keys > 0 {
		i := pickShard(rand.IntN(keys), func(i int) int { return int(c[i] >> lenShift) })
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
		i := pickShard(rand.IntN(keys), func(i int) int { return s.ks.shards[i].table.Len() })
		name, found = strings.Clone(s.ks.shards[i].table.Random().Name()), true
	}
	return name, found, op.end(nil)
}

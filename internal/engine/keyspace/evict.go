package keyspace

import (
	"math/rand/v2"
	"slices"

	"github.com/inred-go/inred/internal/engine/evict"
)

// space is the keyspace as a policy sees it, without locks.
type space Keyspace

func (c *config) evictable(e *Entry) bool { return !c.held[classOf(e.shape, e.Deadline())] }

// Len leaves out the keys that cannot be evicted. A window that was sized for
// those too could be longer than all the rest, and so never offer a victim.
func (s *space) Len() int { return int(max(s.totals.used.keys.Load()-s.totals.held.keys.Load(), 0)) }

func (s *space) Find(hash uint64) *evict.Word {
	ks := (*Keyspace)(s)
	table := &ks.shardOf(hash).table
	e := table.Seek(hash).Load()
	if e != nil && ks.hash(e.Name()) != hash {
		e = table.Find(hash, func(e *Entry) bool { return ks.hash(e.Name()) == hash })
	}
	if e == nil || !ks.config.Load().evictable(e) {
		return nil
	}
	return &e.word
}

func (s *space) Sample(dst []*evict.Word) []*evict.Word {
	ks, hash := (*Keyspace)(s), rand.Uint64()
	entries := ks.shardOf(hash).table.Bucket(asEntries(dst), hash)
	if s.totals.held.keys.Load() == 0 {
		return asWords(entries)
	}
	c := ks.config.Load()
	kept := slices.DeleteFunc(entries[len(dst):], func(e *Entry) bool { return !c.evictable(e) })
	return asWords(entries[:len(dst)+len(kept)])
}

func (s *space) Prefetch(hashes [evict.LookAhead]uint64) {
	var entries [evict.LookAhead]*Entry
	(*Keyspace)(s).seekAll(entries[:], hashes[:])
}

func (s *space) Hash(w *evict.Word) uint64 { return (*Keyspace)(s).hash(entryOf(w).Name()) }

func (s *space) Deadline(w *evict.Word) int64 { return entryOf(w).Deadline() }

func (s *space) Now() int64 { return s.clock.now() }

// evict removes keys, but none of the call's own, until the bound holds.
func (ks *Keyspace) evict(rest *aftermath) {
	const fitEvery, deliverEvery = 1 << 10, 1 << 12
	own, written := rest.own, rest.written
	if len(written) > 1 {
		slices.Sort(written)
	}
	spare := func(w *evict.Word) bool {
		if e := entryOf(w); e == own || len(written) == 0 {
			return e == own
		}
		_, found := slices.BinarySearch(written, (*space)(ks).Hash(w))
		return found
	}
	for n := 1; ; n++ {
		c := ks.config.Load()
		if !ks.over(c) || ks.totals.used.keys.Load() <= ks.totals.held.keys.Load() {
			return
		}
		w, hash := c.policy.Victim(spare)
		if w == nil {
			// The policy's own state may be what is left over the bound.
			if c.policy.Fit(); !ks.over(c) {
				return
			}
			if w = ks.lastResort(spare); w == nil {
				return
			}
			hash = (*space)(ks).Hash(w)
		}
		ks.evictOne(hash, entryOf(w), rest)
		if n%fitEvery == 0 {
			c.policy.Fit()
		}
		if n%deliverEvery == 0 && rest.deliver && len(rest.ready) == 0 {
			ks.deliver()
		}
	}
}

// evictOne removes e, unless another call has dealt with it or made room.
func (ks *Keyspace) evictOne(hash uint64, e *Entry, rest *aftermath) {
	op, err := ks.lock(shardBit(hash), Inspect)
	if err != nil {
		return // closed, and so no longer over any bound
	}
	if sh := ks.shardOf(hash); op.config.evictable(e) && ks.over(op.config) && sh.find(hash, e.Name()) == e {
		k := &op.key
		k.point(sh, hash, e)
		if op.now.kills(e, &ks.clock) {
			k.expire(0)
		} else {
			k.discard(Evicted, EventEvicted)
			sh.evicted++
		}
		op.grew = false
	}
	op.release(rest)
}

// lastResort walks the tables for a victim when sampling has found none.
func (ks *Keyspace) lastResort(spare func(*evict.Word) bool) *evict.Word {
	start := rand.IntN(shardCount)
	for i := range shardCount {
		sh := &ks.shards[(start+i)%shardCount]
		sh.mu.Lock()
		w := sh.nextVictim(ks.config.Load(), spare)
		sh.mu.Unlock()
		if w != nil {
			return w
		}
	}
	return nil
}

// nextVictim walks on until it has met each evictable entry once.
func (sh *shard) nextVictim(c *config, spare func(*evict.Word) bool) *evict.Word {
	bucket := make([]*Entry, 0, 16)
	for left := sh.used().keys - sh.held(c).keys; left > 0; {
		entries, next := sh.table.Scan(bucket, sh.hand)
		for _, e := range entries {
			if !c.evictable(e) {
				continue
			}
			if !spare(&e.word) {
				return &e.word
			}
			left--
		}
		if left > 0 {
			sh.hand = next
		}
	}
	return nil
}

// Frequency returns the policy's count of a key's uses, if it keeps one.
func (k *Key) Frequency() (int, bool) {
	switch k.config.Policy {
	case evict.Default, evict.Adaptive, evict.AllKeysLFU, evict.VolatileLFU:
		if p := k.config.policy; p != nil {
			return p.Frequency(&k.entry.word), true
		}
	}
	return 0, false
}

// Idle returns the milliseconds since the key's last use, if the policy knows.
func (k *Key) Idle() (int64, bool) {
	if p := k.config.policy; p != nil {
		return p.Idle(&k.entry.word)
	}
	return 0, false
}

// SetUsage gives the policy a key's history. Negative figures are unknown.
func (k *Key) SetUsage(idle int64, frequency int) {
	p := k.config.policy
	if p != nil && idle >= 0 {
		p.SetIdle(&k.entry.word, idle)
	}
	if p != nil && frequency >= 0 {
		p.SetFrequency(&k.entry.word, frequency)
	}
}

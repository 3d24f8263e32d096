package keyspace

import (
	"math/rand/v2"
	"slices"

	"github.com/inred-go/inred/internal/engine/evict"
)

// space is the keyspace as a policy sees it, without locks.
type space Keyspace

// kept returns the classes that may not be evicted now. Copies go before originals,
// for as long as those take under half of the bound and fit beside the pinned keys.
func (ks *Keyspace) kept(c *config) classSet {
	t := ks.originals()
	if t.keys == 0 || t.exceeds(tally{(c.bound.bytes - 1) / 2, (c.bound.keys - 1) / 2}) || t.plus(ks.floor(c)).exceeds(c.bound) {
		return c.protected
	}
	return c.protected | c.spared()
}

func (ks *Keyspace) evictable(c *config, e *Entry) bool {
	class := e.class()
	return !c.protected.has(class) && (class != classOriginal || !ks.kept(c).has(class))
}

// Len leaves out the keys that cannot be evicted. A window that was sized for
// those too could be longer than all the rest, and so never offer a victim.
func (s *space) Len() int {
	ks := (*Keyspace)(s)
	n := ks.totals.used.keys.Load() - ks.totals.protected.keys.Load()
	if ks.kept(ks.config.Load()).has(classOriginal) {
		n -= ks.totals.originals.keys.Load()
	}
	return int(max(n, 0))
}

// Bytes asks which bound is nearer, if there are two.
func (s *space) Bytes() int64 {
	ks := (*Keyspace)(s)
	c, used := ks.config.Load(), ks.totals.used.load()
	if float64(used.bytes)/float64(c.bound.bytes) <= float64(used.keys)/float64(c.bound.keys) {
		return 0
	}
	used.bytes -= ks.totals.protected.bytes.Load()
	if ks.kept(c).has(classOriginal) {
		used.bytes -= ks.totals.originals.bytes.Load()
	}
	return max(used.bytes, 1)
}

// Size may not wait for a lock, so it gives up on a mutable value in a busy shard.
func (s *space) Size(w *evict.Word) (size int) {
	e := entryOf(w)
	if e.shape.form() != formMutable {
		return e.Size()
	}
	hash := s.Hash(w)
	if sh := (*Keyspace)(s).shardOf(hash); sh.mu.TryLock() {
		if len(sh.holds) == 0 && sh.find(hash, e.Name()) == e {
			size = e.Size()
		}
		sh.mu.Unlock()
	}
	return size
}

func (s *space) Find(hash uint64) *evict.Word {
	ks := (*Keyspace)(s)
	table := &ks.shardOf(hash).table
	e := table.Seek(hash).Load()
	if e != nil && ks.hash(e.Name()) != hash {
		e = table.Find(hash, func(e *Entry) bool { return ks.hash(e.Name()) == hash })
	}
	if e == nil || !ks.evictable(ks.config.Load(), e) {
		return nil
	}
	return &e.word
}

func (s *space) Sample(dst []*evict.Word) []*evict.Word {
	ks, hash := (*Keyspace)(s), rand.Uint64()
	entries := ks.shardOf(hash).table.Bucket(asEntries(dst), hash)
	if s.totals.protected.keys.Load() == 0 && s.totals.originals.keys.Load() == 0 {
		return asWords(entries)
	}
	kept := ks.kept(ks.config.Load())
	offered := slices.DeleteFunc(entries[len(dst):], func(e *Entry) bool { return kept.has(e.class()) })
	return asWords(entries[:len(dst)+len(offered)])
}

func (s *space) Prefetch(hashes [evict.LookAhead]uint64) {
	var entries [evict.LookAhead]*Entry
	(*Keyspace)(s).seekAll(entries[:], hashes[:])
}

func (s *space) Hash(w *evict.Word) uint64 { return (*Keyspace)(s).hash(entryOf(w).Name()) }

func (s *space) Deadline(w *evict.Word) int64 { return entryOf(w).Deadline() }

func (s *space) Now() int64 { return s.clock.now() }

// evict removes keys, but none of the call's own, until the bound holds.
func (ks *Keyspace) evict(rest *followUp) {
	const fitEvery, deliverEvery = 1 << 10, 1 << 12
	heavy := rest.owed.exceeds(tally{64 << 10, 256})
	if heavy {
		ks.heavy.Add(1)
	}
	defer func() {
		if heavy {
			ks.heavy.Add(-1)
		}
	}()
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
	for n, refused := 1, false; ; n++ {
		c := ks.config.Load()
		if !ks.over(c) || (*space)(ks).Len() == 0 {
			return
		}
		// A call that has made up for its own growth leaves the rest to one that has not.
		if (rest.owed.bytes <= 0 || c.MaxMemory == 0) && (rest.owed.keys <= 0 || c.MaxKeys == 0) {
			if heavy {
				heavy = false
				ks.heavy.Add(-1)
			}
			if ks.heavy.Load() > 0 {
				return
			}
		}
		var w *evict.Word
		var hash uint64
		if !refused {
			w, hash = c.policy.Victim(spare)
		}
		if w == nil {
			// The policy's own state may be what is left over the bound.
			c.policy.Fit()
			if !ks.over(c) {
				return
			}
			w = ks.lastResort(spare)
			if w == nil {
				return
			}
			hash = (*space)(ks).Hash(w)
		}
		refused = ks.evictOne(hash, entryOf(w), rest)
		if n%fitEvery == 0 {
			c.policy.Fit()
		}
		if n%deliverEvery == 0 && rest.deliver && len(rest.ready) == 0 {
			ks.deliver()
		}
	}
}

// evictOne removes e, unless another call has dealt with it or made room. It
// reports whether e is held, and so left for the end of the hold.
func (ks *Keyspace) evictOne(hash uint64, e *Entry, rest *followUp) (held bool) {
	op, err := ks.begin(shardBit(hash), Inspect)
	if err != nil {
		return false // closed, and so no longer over any bound
	}
	sh := ks.shardOf(hash)
	held = op.heldByOther(sh, e)
	if !held && ks.evictable(op.config, e) && ks.over(op.config) && sh.find(hash, e.Name()) == e {
		op.evict(sh, hash, e)
		op.grew, rest.owed = false, rest.owed.plus(op.growth)
	}
	op.release(rest)
	return held
}

// evict removes an entry that is in its locked shard.
func (op *op) evict(sh *shard, hash uint64, e *Entry) {
	k := &op.key
	k.point(sh, hash, e)
	if op.passed(orNever(e.Deadline())) {
		k.expire(0)
	} else {
		k.discard(Evicted, EventEvicted)
		op.ks.countEviction(op.config, sh)
		e.countEviction()
	}
}

// lastResort walks the tables for a victim when sampling has found none.
func (ks *Keyspace) lastResort(spare func(*evict.Word) bool) *evict.Word {
	start := rand.IntN(shardCount)
	for i := range shardCount {
		sh := &ks.shards[(start+i)%shardCount]
		sh.mu.Lock()
		w := ks.nextVictim(sh, spare)
		sh.mu.Unlock()
		if w != nil {
			return w
		}
	}
	return nil
}

// nextVictim walks on until it has met each evictable entry once.
func (ks *Keyspace) nextVictim(sh *shard, spare func(*evict.Word) bool) *evict.Word {
	bucket := make([]*Entry, 0, 16)
	kept := ks.kept(ks.config.Load())
	for left := sh.sum(^kept).keys; left > 0; {
		entries, next := sh.table.Scan(bucket, sh.hand)
		for _, e := range entries {
			if kept.has(e.class()) {
				continue
			}
			if !spare(&e.word) && (len(sh.holds) == 0 || sh.holder(ks.hash(e.Name()), e.Name(), nil) == nil) {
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
	if p := k.config.policy; p != nil && k.config.Policy.LFU() {
		return p.Frequency(&k.entry.word), true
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

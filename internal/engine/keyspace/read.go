package keyspace

import (
	"cmp"
	"strconv"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/publish"
	"github.com/inred-go/inred/internal/base/view"
)

// A sequence lets readers do without the lock, as in a seqlock. It is odd while
// a change is under way. A reader notes it, reads, and keeps what it read only if
// the sequence has held still at an even number.
type sequence struct{ word atomic.Uint64 }

func (s *sequence) begin() uint64 { return s.word.Load() }

func (s *sequence) validate(noted uint64) bool { return s.word.Load() == noted&^1 }

// Writes counts in the low half of its word. The high half is the number of the
// shard's keys after the last write.
const lenShift = 32

func (sh *shard) beginWrite() { publish.Uint64(&sh.writes.word, sh.writes.word.Load()|1) }

// endWrite leaves the sequence odd for as long as a batch is open.
func (sh *shard) endWrite() {
	count := (uint32(sh.writes.word.Load()) | 1) + 1 + min(sh.openBatches, 1)
	publish.Uint64(&sh.writes.word, uint64(count)|uint64(sh.table.Len())<<lenShift)
}

func (sh *shard) beginBatch() {
	sh.openBatches++
	publish.Uint64(&sh.batches.word, sh.batches.word.Load()|1)
}

func (sh *shard) endBatch() {
	sh.openBatches--
	if sh.openBatches == 0 {
		publish.Uint64(&sh.batches.word, sh.batches.word.Load()+1)
	}
}

// Info is what a key held at one instant.
type Info struct {
	Entry    *Entry // nil if the key was missing; only what cannot change may be read
	Counter  int64
	Deadline int64
}

// Peek looks at a key, without its lock if it can.
func (s *Scope) Peek(name string, mode Mode) (Info, error) {
	hash := s.ks.hash(name)
	if s.op == nil {
		if e, counter, deadline, sure := s.ks.peek(hash, name, mode); sure {
			return Info{e, counter, deadline}, nil
		}
	}
	k, err := s.open(hash, name, mode)
	if err != nil {
		return Info{}, err
	}
	info := Info{Entry: k.entry, Deadline: k.Deadline()}
	if k.entry != nil {
		info.Counter, _ = k.entry.Counter()
	}
	return info, k.Close(nil)
}

// peek is the read without a lock. If sure is false the caller must take the lock.
func (ks *Keyspace) peek(hash uint64, name string, mode Mode) (e *Entry, counter, deadline int64, sure bool) {
	sh := ks.shardOf(hash)
	batches := sh.batches.begin()
	e = sh.table.Seek(hash).Load()
	if e == nil || e.Name() != name {
		e, sure = ks.confirmMiss(sh, hash, name, mode)
		if e == nil {
			return nil, 0, 0, sure
		}
	}
	counter, _ = e.Counter()
	deadline = e.Deadline()
	if ks.clock.expired(deadline) || ks.clock.expired(e.partDeadline()) || !sh.batches.validate(batches) {
		return nil, 0, 0, false
	}
	if c := ks.config.Load(); ks.tracksHit(c, e) {
		ks.hit(c, e, mode)
	}
	return e, counter, deadline, true
}

// confirmMiss follows a Seek that has not found a name. Any write may hide an entry,
// so it is sure of a miss only if there was none meanwhile.
func (ks *Keyspace) confirmMiss(sh *shard, hash uint64, name string, mode Mode) (e *Entry, missing bool) {
	writes := sh.writes.begin()
	e = sh.find(hash, name)
	missing = e == nil && sh.writes.validate(writes) && ks.missed(hash, mode)
	if missing && mode.reads() {
		ks.sampleRead(name)
	}
	return e, missing
}

// Get returns a key's string. The commonest case, a hit on a short string, is
// peek with all else left out, so that successive calls' cache misses overlap.
func (s *Scope) Get(name string) (string, error) {
	if s.op != nil {
		return s.getAny(s.ks.hash(name), name)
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
		batches = sh.batches.begin()
		e = sh.table.Seek(hash).Load()
		if e == nil || e.shape&(formMask|maxLength) != formShort|shape(len(name)) || !e.keyEquals(name) {
			return s.getAfterMismatch(hash, name, e)
		}
	} else {
		hash = ks.hash(name)
		sh = ks.shardOf(hash)
		batches = sh.batches.begin()
		e = sh.table.Seek(hash).Load()
		if e == nil || e.shape.form() != formShort || e.Name() != name {
			return s.getAfterMismatch(hash, name, e)
		}
	}
	if d := e.Deadline(); (d != 0 && !ks.clock.surelyBefore(d)) || !sh.batches.validate(batches) {
		return s.getAny(hash, name)
	}
	if c := ks.config.Load(); ks.tracksHit(c, e) {
		ks.hit(c, e, Read)
	}
	return e.short(), nil
}

// getAfterMismatch goes on from the entry that Seek has found, which is no short string of this name.
func (s *Scope) getAfterMismatch(hash uint64, name string, likeliest *Entry) (string, error) {
	if likeliest == nil {
		if _, missing := s.ks.confirmMiss(s.ks.shardOf(hash), hash, name, Read); missing {
			return "", ErrNotFound
		}
	}
	return s.getAny(hash, name)
}

// getAny is Get for every case.
func (s *Scope) getAny(hash uint64, name string) (string, error) {
	r, err := s.read(hash, name)
	if err != nil {
		return "", err
	}
	defer r.End()
	if r.Entry != nil && r.Entry.shape.form() == formCounter {
		return strconv.FormatInt(r.counter, 10), nil
	}
	return r.Entry.Value()
}

// AppendGet appends a key's string to dst, or returns dst as it was with an error.
func (s *Scope) AppendGet(dst []byte, name string) ([]byte, error) {
	r, err := s.read(s.ks.hash(name), name)
	defer r.End()
	switch {
	case err != nil || r.Entry == nil:
		return dst, cmp.Or(err, ErrNotFound)
	case r.Entry.shape.form() == formCounter:
		return strconv.AppendInt(dst, r.counter, 10), nil
	}
	text, err := r.Entry.View()
	return append(dst, text...), err
}

// tracksHit reports whether a hit on e has anything to record.
func (ks *Keyspace) tracksHit(c *config, e *Entry) bool {
	return c.CountHits || ks.sampler.Load() != nil || (c.policy != nil && c.policy.Stale(&e.word))
}

func (ks *Keyspace) hit(c *config, e *Entry, mode Mode) {
	if c.policy != nil && mode == Read {
		c.policy.Touch(&e.word)
	}
	if c.CountHits && mode.reads() {
		ks.counts.read(true)
	}
	if mode.reads() {
		ks.sample(e.Name(), false)
	}
}

// missed counts a miss, unless it is an event, which takes the lock.
func (ks *Keyspace) missed(hash uint64, mode Mode) bool {
	c := ks.config.Load()
	if c.policy != nil {
		c.policy.Miss(hash)
	}
	if c.interest&Details != 0 && mode.reads() {
		return false
	}
	if c.CountHits && mode.reads() {
		ks.counts.read(false)
	}
	return true
}

package keyspace

import (
	"math/bits"
	"math/rand/v2"
	"strings"

	"github.com/inred-go/inred/internal/engine/evict"
)

// admits refuses an entry that the namespace could not keep even alone.
func (ns *Namespace) admits(e *Entry) error {
	switch {
	case ns.sealed.Load():
		return ErrClosed
	case ns.opts.MaxMemory != 0 && int64(e.Size())+keyOverhead > ns.opts.MaxMemory:
		return ErrOutOfMemory
	}
	return nil
}

func (ns *Namespace) over() bool {
	used := ns.used.load()
	used.bytes += used.keys * keyOverhead
	return used.exceeds(ns.bound)
}

// Trim evicts members other than own until the namespace's bound holds. Call it
// after each write, under no lock.
func (ns *Namespace) Trim(own *Entry) {
	if ns.policy != nil && ns.over() {
		ns.trim(own)
	}
}

func (ns *Namespace) trim(own *Entry) {
	const patience = 32 // with members that are held or pinned; the next write tries again
	spare := func(w *evict.Word) bool { return memberOf(w) == own || memberOf(w).shape.has(pinned) }
	var rest followUp
	for refusals := 0; refusals < patience && ns.over(); {
		if w, hash := ns.policy.Victim(spare); w != nil && ns.evict(hash, memberOf(w), &rest) {
			continue
		}
		refusals++
		for sh := range ns.ks.each(ns.occupied.Load()) { // in case the sample met only busy shards
			sh.mu.Lock()
			sh.mu.Unlock() //nolint:staticcheck // waiting is the point
		}
	}
	_ = ns.ks.settle(&rest) // nobody waits for an eviction to be logged
}

// evict removes a member unless it is held, and reports whether it is no longer in the way.
func (ns *Namespace) evict(hash uint64, e *Entry, rest *followUp) bool {
	ks, sh := ns.ks, ns.ks.shardOf(hash)
	op, err := ks.begin(shardBit(hash), Inspect)
	if err != nil {
		return false
	}
	defer op.release(rest)
	if op.heldByOther(sh, e) {
		return false
	}
	if ns.over() && sh.find(hash, e.Name()) == e {
		op.evict(sh, hash, e)
	}
	return true
}

// memberSpace is a namespace as its own policy sees it.
type memberSpace Namespace

func (s *memberSpace) Len() int { return int(s.used.keys.Load()) }

func (s *memberSpace) Bytes() int64 {
	used := s.used.load()
	if float64(used.bytes)/float64(s.bound.bytes) <= float64(used.keys)/float64(s.bound.keys) {
		return 0
	}
	return used.bytes
}

func (s *memberSpace) Size(w *evict.Word) int { return memberOf(w).Size() }

func (s *memberSpace) Find(hash uint64) *evict.Word {
	ks := s.ks
	e := ks.shardOf(hash).table.Find(hash, func(e *Entry) bool { return ks.hash(e.Name()) == hash })
	if !e.immutable() || !strings.HasPrefix(e.Name(), s.prefix) {
		return nil
	}
	return &e.member().word
}

// Sample may not wait for a lock, so it finds nothing in a busy shard.
func (s *memberSpace) Sample(dst []*evict.Word) []*evict.Word {
	const perShard = 4
	occupied := s.occupied.Load()
	if occupied == 0 {
		return dst
	}
	i := rand.IntN(bits.OnesCount64(occupied))
	if occupied != allShards {
		for range i {
			occupied &= occupied - 1
		}
		i = bits.TrailingZeros64(occupied)
	}
	if !s.ks.shards[i].mu.TryLock() {
		return dst
	}
	defer s.ks.shards[i].mu.Unlock()
	members := s.shards[i].members
	for range min(len(members), perShard) {
		dst = append(dst, &members[rand.IntN(len(members))].member().word)
	}
	return dst
}

func (s *memberSpace) Prefetch(hashes [evict.LookAhead]uint64) { (*space)(s.ks).Prefetch(hashes) }

func (s *memberSpace) Hash(w *evict.Word) uint64 { return s.ks.hash(memberOf(w).Name()) }

func (s *memberSpace) Deadline(w *evict.Word) int64 { return memberOf(w).Deadline() }

func (s *memberSpace) Now() int64 { return s.ks.clock.now() }

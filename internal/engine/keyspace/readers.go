package keyspace

import (
	"math/bits"
	"runtime"
	"strings"
	"sync/atomic"
	"time"
)

// A value that changes in place is read under a lock that is biased to readers,
// after BRAVO (Dice and Kogan, 2019). A reader puts the entry's address in a slot
// of its own, and may read if the entry has the bit of that slot's group. Bits
// are granted under the shard's lock. A writer, who has that lock, clears them
// and waits for just those groups. So while nobody writes, a read writes only its
// own slot; and after a write, each reader takes the shard's lock once.

const slotsPerGroup = 4

type readerSlot struct {
	entry     atomic.Uintptr
	stopwatch stopwatch
	_         [cacheLine - 24]byte
}

var readerSlots [64 * slotsPerGroup]readerSlot

// claimSlot takes a slot for reading e: the first, or one of the next few in its group.
func claimSlot(e *Entry, first, tries uint) *readerSlot {
	for n := range tries {
		if s := &readerSlots[uint8(first^n)]; s.entry.CompareAndSwap(0, e.address()) {
			return s
		}
	}
	return nil
}

func groupBit(slot uint) uint64 { return 1 << (uint8(slot) / slotsPerGroup) }

// A Reading is a key's entry while it is safe to read.
type Reading struct {
	Entry   *Entry // nil if the key is missing
	counter int64  // the value if the entry is a counter, which may since have changed
	slot    *readerSlot
}

// End lets the key's writers go on.
func (r Reading) End() {
	if r.slot != nil {
		r.slot.leave(r.Entry)
	}
}

func (s *readerSlot) leave(e *Entry) {
	var report func()
	if s.stopwatch.timer != nil {
		report = s.stopwatch.stop(e.Name())
	}
	s.entry.Store(0)
	if report != nil {
		report()
	}
}

// Read is the first half of View, for values that are not strings. The caller
// must End the reading.
func (s *Scope) Read(name string) (Reading, error) { return s.read(s.ks.hash(name), name) }

func (s *Scope) read(hash uint64, name string) (Reading, error) {
	first := uint(goroutineHash() >> 24) // the slot to try
	if s.op != nil {
		return s.readLocked(hash, name, Read, first)
	}
	e, counter, _, sure := s.ks.peek(hash, name, Read)
	if !sure {
		return s.readLocked(hash, name, Read, first)
	}
	if e == nil || e.shape.form() != formMutable {
		return Reading{e, counter, nil}, nil
	}
	r := Reading{Entry: e, slot: claimSlot(e, first, slotsPerGroup)}
	if r.slot != nil && e.cell().readers.Load()&groupBit(first) != 0 {
		if t := s.ks.config.Load().timer; t != nil {
			r.slot.stopwatch.start(t)
		}
		return r, nil
	}
	r.End()
	return s.readLocked(hash, name, Inspect, first) // the read has been counted
}

func (s *Scope) readLocked(hash uint64, name string, mode Mode, first uint) (Reading, error) {
	for attempt := uint(0); ; attempt, mode = attempt+1, Inspect {
		k, err := s.open(hash, name, mode)
		if err != nil {
			return Reading{}, err
		}
		r := Reading{Entry: k.entry}
		switch {
		case r.Entry == nil:
			return r, k.Close(nil)
		case r.Entry.shape.form() != formMutable || s.op != nil:
			r.counter, _ = r.Entry.Counter()
			return r, k.Close(nil)
		case k.needsCommit:
			// Listeners may run on this goroutine, and must not find it reading.
		default:
			first += attempt * slotsPerGroup
			r.slot = claimSlot(r.Entry, first, slotsPerGroup)
			if r.slot != nil {
				r.Entry.cell().readers.Or(groupBit(first))
				r.slot.stopwatch, k.stopwatch = k.stopwatch, stopwatch{} // the call goes on until End
				return r, k.Close(nil)
			}
		}
		if err := k.Close(nil); err != nil {
			return Reading{}, err
		}
		if attempt > 0 {
			runtime.Gosched()
		}
	}
}

// busyGroups returns those of the groups in which someone is reading e.
func (e *Entry) busyGroups(groups uint64) (busy uint64) {
	for ; groups != 0; groups &= groups - 1 {
		group := bits.TrailingZeros64(groups) % 64
		for i := range slotsPerGroup {
			if readerSlots[group*slotsPerGroup+i].entry.Load() == e.address() {
				busy |= 1 << group
			}
		}
	}
	return busy
}

// mayBeRead reports whether e is mutable, and some reader has leave to read it.
func (e *Entry) mayBeRead() bool {
	return e.shape.form() == formMutable && e.cell().readers.Load() != 0
}

// revokeReaders bars new readers of a mutable entry, and waits a moment for the
// present ones. It returns the groups of those that are left.
func (e *Entry) revokeReaders() (busy uint64) {
	const spins = 512
	busy = e.cell().readers.Swap(0)
	for i := 0; busy != 0 && i < spins; i++ {
		busy = e.busyGroups(busy)
	}
	return busy
}

// dismissReaders is revokeReaders that reports whether all have left. If not, it
// leaves them their bits, so that the next writer waits for them.
func (e *Entry) dismissReaders() bool {
	busy := e.revokeReaders()
	if busy != 0 {
		e.cell().readers.Or(busy)
	}
	return busy == 0
}

// awaitReaders polls, so that a reader has nobody to wake when it leaves.
func (e *Entry) awaitReaders(busy uint64) {
	const yields, nap = 16, 100 * time.Microsecond
	for i := 0; busy != 0; i++ {
		if i < yields {
			runtime.Gosched()
		} else {
			time.Sleep(nap)
		}
		busy = e.busyGroups(busy)
	}
}

// waitForReaders waits for those who are reading an open key's mutable value. If
// one is slow, it holds the key meanwhile and lets go of the shard.
func (k *Key) waitForReaders(name string) {
	op, e, hash := k.op, k.entry, k.hash
	busy := e.revokeReaders()
	if busy == 0 {
		return
	}
	if op.depth != op.lockDepth || (op.depth == 0 && op.writing != 0) { // other work needs the locks
		e.awaitReaders(busy)
		return
	}
	if op.hold == nil {
		op.takeHold(new(Hold), []string{e.Name()})
	}
	op.unlockShards()
	e.awaitReaders(busy)
	op.relock(shardBit(hash))
	op.open(hash, name, Inspect)
}

// beginEdits is Begin that does for all the keys of a write what waitForReaders does for one.
func (s *Scope) beginEdits(mode Mode, lists ...[]string) (Scope, error) {
	batch, err := s.Begin(mode, lists...)
	if err != nil || s.op != nil || mode != Write {
		return batch, err
	}
	op := batch.op
	for _, names := range lists {
		for _, name := range names {
			hash := s.ks.hash(name)
			e := s.ks.shardOf(hash).find(hash, name)
			if e == nil || !e.mayBeRead() {
				continue
			}
			if busy := e.revokeReaders(); busy != 0 {
				if op.hold == nil {
					op.takeHold(new(Hold), cloneAll(lists))
				}
				op.unlockShards()
				e.awaitReaders(busy)
				op.relock(op.shards)
			}
		}
	}
	return batch, nil
}

// cloneAll copies names, so that the caller's own need not escape to the heap.
func cloneAll(lists [][]string) (names []string) {
	for _, list := range lists {
		for _, name := range list {
			names = append(names, strings.Clone(name))
		}
	}
	return names
}

package keyspace

import (
	"math/bits"
	"runtime"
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
	entry atomic.Uintptr
	_     [cacheLine - 8]byte
}

var readerSlots [64 * slotsPerGroup]readerSlot

// claimSlot takes one of so many slots for reading e, and returns its group's bit.
func claimSlot(e *Entry, tries uint) (_ *readerSlot, bit uint64) {
	first := uint(goroutineHash() >> 24)
	for n := range tries {
		i := (first ^ n) % uint(len(readerSlots))
		if s := &readerSlots[i]; s.entry.Load() == 0 && s.entry.CompareAndSwap(0, e.address()) {
			return s, 1 << (i / slotsPerGroup)
		}
	}
	return nil, 0
}

// A reading is a key's entry while it is safe to read.
type reading struct {
	entry   *Entry // nil if the key is missing
	counter int64  // the value, if the entry is a counter
	slot    *readerSlot
}

func (r reading) end() {
	if r.slot != nil {
		r.slot.entry.Store(0)
	}
}

// read begins a reading, which the caller must end unless there is an error.
func (s *Scope) read(hash uint64, name string) (reading, error) {
	mode := Read
	if s.op == nil {
		if info, sure := s.ks.peek(hash, name, mode); sure {
			r := reading{entry: info.Entry, counter: info.Counter}
			if r.entry == nil || r.entry.shape.form() != formMutable {
				return r, nil
			}
			var bit uint64
			r.slot, bit = claimSlot(r.entry, slotsPerGroup)
			if r.entry.cell().readers.Load()&bit != 0 {
				return r, nil
			}
			r.end()
			mode = Inspect // the read has been counted
		}
	}
	return s.readLocked(hash, name, mode)
}

func (s *Scope) readLocked(hash uint64, name string, mode Mode) (reading, error) {
	for ; ; mode = Inspect {
		k, err := s.open(hash, name, mode)
		if err != nil {
			return reading{}, err
		}
		r := reading{entry: k.entry}
		switch {
		case r.entry == nil:
			return r, k.Close(nil)
		case r.entry.shape.form() != formMutable || s.op != nil:
			r.counter, _ = r.entry.Counter()
			return r, k.Close(nil)
		case k.emitted:
			// Listeners may run on this goroutine, and must not find it reading.
		default:
			var bit uint64
			if r.slot, bit = claimSlot(r.entry, uint(len(readerSlots))); r.slot != nil {
				r.entry.cell().readers.Or(bit)
				return r, k.Close(nil)
			}
			runtime.Gosched()
		}
		if err := k.Close(nil); err != nil {
			return reading{}, err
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

// revokeReaders bars new readers of a mutable entry, and waits a moment for the
// present ones. It returns the groups of those that are left.
func (e *Entry) revokeReaders() (busy uint64) {
	const spins = 512
	if readers := &e.cell().readers; readers.Load() != 0 {
		busy = readers.Swap(0)
	}
	for i := 0; busy != 0 && i < spins; i++ {
		busy = e.busyGroups(busy)
	}
	return busy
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

// outwaitReaders waits for those who are reading an open key's mutable value. If
// one is slow, it holds the key meanwhile and lets go of the shard.
func (k *Key) outwaitReaders(name string) {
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

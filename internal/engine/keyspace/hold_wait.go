package keyspace

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// ErrHeld means that a call gave up waiting for a key that another holds.
var ErrHeld = errors.New("the key is held")

// waitForHolds unlocks, waits and locks again for as long as blocker finds a hold.
// The call wants the keys of the lists, or all if there are no lists. It gives up
// when quit, which may be nil, is closed.
func (op *op) waitForHolds(quit <-chan struct{}, mode Mode, blocker blockerFunc, wanted ...[]string) (_ *op, err error) {
	// As with sync.Mutex, newcomers may overtake a waiter for only so long.
	const patience = time.Millisecond
	ks, shards := op.ks, op.shards
	var since time.Time
	var bar *barrier
	defer func() { ks.barriers.lift(bar) }()
	for h := blocker(op); h != nil; h = blocker(op) {
		if since.IsZero() {
			since = time.Now()
		} else if bar == nil && time.Since(since) >= patience {
			bar = ks.barriers.raise(ks.hashAll(wanted), since)
		}
		// The hold cannot end while one of its shards is locked.
		h.done.CompareAndSwap(nil, new(make(chan struct{})))
		op.needsCommit, op.effects.awaited = false, false
		op.unlock()
		if err := h.await(quit); err != nil {
			return nil, err
		}
		if op, err = ks.begin(shards, mode); err != nil {
			return nil, err
		}
	}
	return op, nil
}

func (h *Hold) await(quit <-chan struct{}) (err error) {
	const spins = 1024 // most holds end sooner than a goroutine can park
	for range spins {
		if !h.task.Running() {
			return nil
		}
	}
	deadlock := h.task.Wait(func() {
		select {
		case <-*h.done.Load():
		case <-quit:
			err = ErrHeld
		}
	})
	return cmp.Or(deadlock, err)
}

// hashAll returns the sorted hashes of names.
func (ks *Keyspace) hashAll(lists [][]string) (hashes []uint64) {
	for _, names := range lists {
		for _, name := range names {
			hashes = append(hashes, ks.hash(name))
		}
	}
	slices.Sort(hashes)
	return hashes
}

// A barrier keeps new holds off the keys of a call that has waited long for them.
type barrier struct {
	keys   []uint64 // sorted hashes; nil for every key
	since  time.Time
	lifted chan struct{}
}

func (b *barrier) bars(keys []uint64) bool {
	return b.keys == nil || keys == nil || slices.ContainsFunc(keys, func(hash uint64) bool {
		_, found := slices.BinarySearch(b.keys, hash)
		return found
	})
}

type barriers struct {
	count  atomic.Int32
	mu     sync.Mutex
	raised []*barrier
}

func (all *barriers) raise(keys []uint64, since time.Time) *barrier {
	b := &barrier{keys, since, make(chan struct{})}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.raised = append(all.raised, b)
	all.count.Add(1)
	return b
}

func (all *barriers) lift(b *barrier) {
	if b == nil {
		return
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.raised = slices.DeleteFunc(all.raised, func(other *barrier) bool { return other == b })
	all.count.Add(-1)
	close(b.lifted)
}

// giveWay holds up a goroutine that is about to take its first hold, on the keys of
// the lists or on all if they are empty, behind the calls that have raised barriers.
// The owner of an older hold may be waiting for this goroutine in a way that we cannot
// see, so the wait is bounded: by a little more than the other call has waited.
func (ks *Keyspace) giveWay(lists ...[]string) {
	const least = 50 * time.Millisecond
	all := &ks.barriers
	if all.count.Load() == 0 || MayHold() {
		return
	}
	keys := ks.hashAll(lists)
	all.mu.Lock()
	ahead := slices.DeleteFunc(slices.Clone(all.raised), func(b *barrier) bool { return !b.bars(keys) })
	all.mu.Unlock()
	for _, b := range ahead {
		select {
		case <-b.lifted:
		case <-time.After(least + time.Since(b.since)):
		}
	}
}

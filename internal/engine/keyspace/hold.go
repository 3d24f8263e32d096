package keyspace

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/goroutine"
)

// A Hold keeps other calls off some keys, or off all, while their shards are
// unlocked. Its owner locks a shard for each step. The zero value is for Transact.
type Hold struct {
	task   goroutine.Task
	keys   []image // sorted by hash if there are many; each is guarded by its shard's lock
	all    bool
	shared bool     // only writers wait
	user   bool     // the user's function runs inside it
	undo   *undoLog // has the images of a user's hold of all keys

	done atomic.Pointer[chan struct{}] // made by the first to wait
}

// fewKeys is how many keys are quicker to search than to sort.
const fewKeys = 8

// find returns the record of a key that the hold names, or nil.
func (h *Hold) find(hash uint64, name string) *image {
	keys := h.keys
	sorted := len(keys) > fewKeys
	if sorted { // not slices.BinarySearchFunc, whose copies would read what other locks guard
		low, high := 0, len(keys)
		for low < high {
			if middle := (low + high) / 2; keys[middle].hash < hash {
				low = middle + 1
			} else {
				high = middle
			}
		}
		keys = keys[low:]
	}
	for i := range keys {
		switch key := &keys[i]; {
		case key.hash == hash && key.name == name:
			return key
		case key.hash > hash && sorted:
			return nil
		}
	}
	return nil
}

func (h *Hold) covers(hash uint64, name string) bool { return h.all || h.find(hash, name) != nil }

func (h *Hold) accepts(hash uint64, name string) (*image, error) {
	if !h.task.Running() {
		return nil, ErrTxDone
	}
	img := h.find(hash, name)
	if img == nil && !h.all {
		return nil, ErrKeyNotNamed
	}
	return img, nil
}

// Transact runs the user's function with keys held, or every key if names is nil.
// It undoes what fn did if that fails or panics. Unless exempt is set, it refuses
// to start in a keyspace that is Full.
func (s *Scope) Transact(h *Hold, names []string, exempt bool, fn func(Scope) error) (err error) {
	mode := Write
	if s.ks.config.Load().following { // then it serves to read several keys at one instant
		mode = Read
	} else if !exempt && s.Full() {
		s.ks.refused.Add(1)
		return ErrOutOfMemory
	}
	s.ks.giveWay(names)
	var tx Scope
	if names == nil {
		tx, err = s.BeginAll(mode)
	} else {
		tx, err = s.Begin(mode, names)
	}
	if err != nil {
		return err
	}
	op := tx.op
	h.all, h.user, tx.hold = names == nil, true, h
	if h.all {
		h.undo = &op.undo
	}
	op.takeHold(h, names)
	tx.KeepUndo()
	op.admitted, op.exempt, op.undo.abort = true, exempt, true
	for rest := op.shards; rest != 0; rest &= rest - 1 { // so that even a read notices the hold
		op.beginWrite(s.ks.lowest(rest), rest&-rest)
	}
	op.unlockShards()
	defer func() { err = op.end(err) }()
	err = fn(tx)
	op.undo.abort = err != nil
	return err
}

// beginLong is Begin that holds the keys instead if their values are large.
func (s *Scope) beginLong(mode Mode, lists ...[]string) (Scope, error) {
	const briefBytes = 32 << 10
	if s.op != nil { // in a hold, lock no shard
		_, err := s.shardsOf(mode, lists...)
		if err == nil {
			err = s.op.step(0, mode)
		}
		return Scope{ks: s.ks, op: s.op}, err
	}
	s.ks.giveWay(lists...)
	batch, err := s.Begin(mode, lists...)
	if err != nil {
		return batch, err
	}
	size := 0
	for _, name := range lists[0] {
		hash := s.ks.hash(name)
		if e := s.ks.shardOf(hash).find(hash, name); e != nil {
			size += e.Size()
		}
		if size > briefBytes {
			batch.op.takeHold(&Hold{shared: mode != Write}, lists...)
			batch.KeepUndo() // for those who read the keys as they were
			batch.op.unlockShards()
			break
		}
	}
	return batch, nil
}

// takeHold makes a call that has locked its keys, and changed none, hold them.
func (op *op) takeHold(h *Hold, lists ...[]string) {
	ks, keys := op.ks, op.undo.named
	for _, names := range lists {
		for _, name := range names {
			keys = slices.Grow(keys, 1)[:len(keys)+1] // reuse has left it zero
			keys[len(keys)-1].hash, keys[len(keys)-1].name = ks.hash(name), name
		}
	}
	if len(keys) > fewKeys {
		slices.SortFunc(keys, func(a, b image) int { return cmp.Compare(a.hash, b.hash) })
	}
	h.keys, op.undo.named = keys, keys
	h.task.Start()
	if h.user {
		holdersLike(goroutine.ID()).Add(1)
	}
	for sh := range ks.each(op.shards) {
		sh.holds = append(sh.holds, h)
	}
	op.hold, op.batch, op.needsCommit = h, true, true
}

// dropHold frees the keys, whose shards are locked.
func (op *op) dropHold() {
	ks, h := op.ks, op.hold
	for sh := range ks.each(op.shards) {
		last := len(sh.holds) - 1
		if sh.holds[last] != h {
			sh.holds[slices.Index(sh.holds, h)] = sh.holds[last]
		}
		sh.holds[last], sh.holds = nil, sh.holds[:last]
		if sh.stalled != nil {
			op.ready, sh.stalled = append(op.ready, sh.stalled...), nil
		}
	}
	op.settleHeld()
	h.task.Finish()
	if h.user {
		holdersLike(goroutine.ID()).Add(-1)
	}
	op.hold, op.undo.named = nil, reuse(op.undo.named)
	op.grew = true // others may have found nothing else to evict
}

// Suspend makes a batch of all keys hold them instead, until resume. A batch that
// is to wait for a hold elsewhere must: its owner may be waiting for these shards,
// and only a cycle of holds can be found.
func (s *Scope) Suspend() (resume func()) {
	op, h := s.op, &Hold{all: true}
	op.takeHold(h)
	op.unlockShards()
	return func() {
		op.relock(op.shards)
		op.dropHold()
		h.finish()
	}
}

// finish wakes those who wait for a hold that has been dropped.
func (h *Hold) finish() {
	if done := h.done.Load(); done != nil {
		close(*done)
	}
}

// holder returns a hold on a key, other than one's own, or nil.
func (sh *shard) holder(hash uint64, name string, own *Hold) *Hold {
	for _, h := range sh.holds {
		if h != own && h.covers(hash, name) {
			return h
		}
	}
	return nil
}

// heldByOther reports whether another call holds the key of an entry.
func (op *op) heldByOther(sh *shard, e *Entry) bool {
	return len(sh.holds) != 0 && sh.holder(op.ks.hash(e.Name()), e.Name(), op.hold) != nil
}

// blocker returns a hold that a call must wait for before it opens a key, or nil.
func (op *op) blocker(hash uint64, name string, mode Mode) *Hold {
	sh := op.ks.shardOf(hash)
	h := sh.holder(hash, name, op.hold)
	if h != nil && h.shared && mode < Write {
		// Opening a dead key removes it, which is a write.
		if e := sh.find(hash, name); e == nil || !op.passed(e.Due()) {
			return nil
		}
	}
	return h
}

// firstBlocker is blocker for several keys. It also returns the key's shard.
func (op *op) firstBlocker(mode Mode, lists ...[]string) (*Hold, *shard) {
	for _, names := range lists {
		for _, name := range names {
			hash := op.ks.hash(name)
			if h := op.blocker(hash, name, mode); h != nil {
				return h, op.ks.shardOf(hash)
			}
		}
	}
	return nil, nil
}

// A blockerFunc returns a hold that a call which has just locked must wait for, or nil.
type blockerFunc func(*op) *Hold

func blockerOf(hash uint64, name string, mode Mode) blockerFunc {
	return func(op *op) *Hold { return op.blocker(hash, name, mode) }
}

// anyHold is the blocker of a call that needs every key to itself.
func anyHold(op *op) *Hold {
	for sh := range op.ks.each(op.shards) {
		if len(sh.holds) > 0 {
			return sh.holds[0]
		}
	}
	return nil
}

// holdOfAll is the blocker of a call that can read held keys as they were.
func holdOfAll(op *op) *Hold {
	if holds := op.ks.lowest(op.shards).holds; len(holds) > 0 && holds[0].all {
		return holds[0]
	}
	return nil
}

// holders counts the holds in which the user's code is running, by a hash of the
// goroutine. Zero proves that a goroutine is inside none.
var holders [256]struct {
	atomic.Int32
	_ [cacheLine - 4]byte
}

func holdersLike(id uintptr) *atomic.Int32 { return &holders[uint64(id)*golden>>56].Int32 }

// MayHold reports whether the calling goroutine may be inside a hold, of any keyspace.
func MayHold() bool { return holdersLike(goroutine.ID()).Load() != 0 }

// A heldUse is what the rest of the keyspace must know of a hold's changes, which may yet be undone.
type heldUse struct {
	grown     bool  // it counts as heavy, so that nobody else evicts for its growth
	protected tally // its net change in what cannot be evicted
}

// weighHeld precedes the accounting of a change that a hold makes under a bound.
func (op *op) weighHeld(old, now weight) {
	use, protected := &op.held, op.config.protected
	if !use.grown && now.exceeds(old.tally) {
		use.grown = true
		op.ks.heavy.Add(1)
	}
	before := use.freed()
	use.protected = use.protected.plus(now.within(protected)).minus(old.within(protected))
	op.ks.totals.freed.add(use.freed().minus(before), 1)
}

func (use *heldUse) freed() tally {
	return tally{max(-use.protected.bytes, 0), max(-use.protected.keys, 0)}
}

func (op *op) settleHeld() {
	if op.held.grown {
		op.ks.heavy.Add(-1)
	}
	op.ks.totals.freed.add(op.held.freed(), -1)
	op.held = heldUse{}
}

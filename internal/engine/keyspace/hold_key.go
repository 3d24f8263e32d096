package keyspace

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/goroutine"
	"github.com/inred-go/inred/internal/base/view"
)

// A KeyHold is Transact for one key that changes only at the end. So it has nothing
// to undo, and readers go on without the lock.
type KeyHold struct {
	ns    *Namespace
	held  *heldKey // nil once it has ended
	entry *Entry   // that TryHold found
}

// A heldKey is used again if nobody has waited for it.
type heldKey struct {
	Hold
	key   [1]image
	name  []byte
	count *atomic.Int32 // of its goroutine's holds
}

// AwaitTurn precedes the opening of a key that is to be held.
func (s *Scope) AwaitTurn(name string) { s.ks.giveWay([]string{name}) }

// Hold closes a key that is open for writing, and holds it until Commit or Release.
func (ns *Namespace) Hold(k *Key) KeyHold {
	hold := ns.hold(k.shard, k.hash, k.name)
	_ = k.Close(nil) // a log that has failed refuses the commit
	return hold
}

func (ns *Namespace) hold(sh *shard, hash uint64, name string) KeyHold {
	r := &ns.shards[shardIndex(hash)]
	h := r.spare
	if r.spare = nil; h == nil {
		h = new(heldKey)
		h.keys, h.user = h.key[:], true
	}
	h.name = append(h.name[:0], name...)
	h.key[0].hash, h.key[0].name = hash, view.String(h.name)
	h.task.Start()
	h.count = holdersLike(goroutine.ID())
	h.count.Add(1)
	sh.holds = append(sh.holds, &h.Hold)
	return KeyHold{ns: ns, held: h}
}

// Commit runs fn on the key as Update does, and ends the hold unless it is refused.
func (h *KeyHold) Commit(fn func(*Key) error) error {
	ks, key := h.ns.ks, &h.held.key[0]
	for room, s := (reclaimer{}), ks.Scope(); ; {
		op, err := ks.begin(shardBit(key.hash), Write)
		if err != nil {
			return err
		}
		k := op.open(key.hash, key.name, Inspect)
		if err = fn(k); err == nil || !errors.Is(err, ErrOutOfMemory) {
			return h.end(op, err)
		}
		if err = k.Close(err); !room.retry(&s, err) {
			return err
		}
	}
}

// Release ends the hold, unless Commit has.
func (h *KeyHold) Release() {
	if h.held != nil {
		op, _ := h.ns.ks.begin(shardBit(h.held.key[0].hash), Inspect) // Close waits for the hold
		_ = h.end(op, nil)                                            // nothing was logged
	}
}

// end drops the hold, and ends the call that has locked its shard.
func (h *KeyHold) end(op *op, err error) error {
	held, hash := h.held, h.held.key[0].hash
	sh := op.ks.shardOf(hash)
	i := slices.Index(sh.holds, &held.Hold)
	sh.holds = slices.Delete(sh.holds, i, i+1)
	if sh.stalled != nil {
		op.ready, op.needsCommit, sh.stalled = append(op.ready, sh.stalled...), true, nil
	}
	op.grew = op.ks.over(op.config) // others may have found nothing else to evict
	h.finish()
	return op.end(err)
}

// finish follows the removal of the hold from its shard, which is still locked.
func (h *KeyHold) finish() {
	held := h.held
	h.held = nil
	held.task.Finish()
	held.count.Add(-1)
	if held.done.Load() != nil {
		held.finish()
	} else if cap(held.name) <= keptBuffer {
		h.ns.shards[shardIndex(held.key[0].hash)].spare = held
	}
}

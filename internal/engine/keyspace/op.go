package keyspace

import (
	"fmt"
	"iter"
	"math/bits"
	"sync"

	"github.com/inred-go/inred/internal/engine/value"
)

// An op is the state of one call, from its first lock to its last unlock. Ops are
// pooled, so that calls allocate nothing.
type op struct {
	ks     *Keyspace
	config *config
	now    moment

	shards  uint64 // that the call may use
	locked  uint64 // all of those, except between the steps of a hold
	writing uint64 // changed since they were locked
	dirty   uint64 // changed by a batch that has not ended

	depth     int // steps begun and not ended
	lockDepth int // of the step of a hold that took the locks

	batch       bool // the call has several steps or keys
	shardsHeld  bool // a locked shard had a hold on some key
	grew        bool // the bound may have been passed
	admitted    bool // memory was checked for the whole batch
	exempt      bool // and no step is refused for its size
	needsCommit bool // there is something to commit: a log record, an event, a wake-up

	key    Key       // the one that is open
	target *Key      // the second of a pair
	spare  *waitlist // from the last load, for the next
	hold   *Hold
	held   heldUse
	undo   undoLog

	stopwatch stopwatch
	touched   touchedKeys

	growth tally // what it has added to the totals

	reserved tally
	written  []uint64 // hashes of a batch's own keys
	ready    []string // keys that blocked readers should try again
	changes  []Change
	effects  Effect
}

var ops = sync.Pool{New: func() any {
	op := new(op)
	op.key.op = op
	return op
}}

// keptBuffer is the most elements that an op's buffer keeps between calls.
const keptBuffer = 256

func reuse[T any](s []T) []T {
	if cap(s) > keptBuffer {
		return nil
	}
	clear(s)
	return s[:0]
}

// each yields the shards of a set in ascending order.
func (ks *Keyspace) each(shards uint64) iter.Seq[*shard] {
	return func(yield func(*shard) bool) {
		for rest := shards; rest != 0 && yield(ks.lowest(rest)); {
			rest &= rest - 1
		}
	}
}

func (ks *Keyspace) lowest(shards uint64) *shard {
	return &ks.shards[bits.TrailingZeros64(shards)%shardCount]
}

// begin locks shards and starts a call on them. It pays no heed to holds.
func (ks *Keyspace) begin(shards uint64, mode Mode) (*op, error) {
	op, first := ops.Get().(*op), ks.lowest(shards)
	first.mu.Lock()
	shardsHeld := len(first.holds) != 0
	for sh := range ks.each(shards & (shards - 1)) {
		sh.mu.Lock()
		shardsHeld = shardsHeld || len(sh.holds) != 0
	}
	c := ks.config.Load()
	op.start(ks, c, shards)
	op.shardsHeld = shardsHeld
	if c.timer != nil {
		op.stopwatch.start(c.timer)
	}
	if c.mayRefuse {
		if err := c.refuses(mode); err != nil {
			op.unlock()
			return nil, err
		}
		if mode == Write {
			// A write that changes nothing still waits for the log, because its
			// answer may rest on writes that are not there yet.
			op.needsCommit, op.effects.awaited = true, true
		}
	}
	return op, nil
}

// start readies an op from the pool for a call that has locked its shards.
func (op *op) start(ks *Keyspace, c *config, shards uint64) {
	op.ks, op.config, op.shards, op.locked, op.now, op.growth = ks, c, shards, shards, 0, tally{}
	op.batch, op.grew, op.admitted = shards&(shards-1) != 0, false, false
}

func (c *config) refuses(mode Mode) error {
	switch {
	case c.closed:
		return ErrClosed
	case mode.reads():
		return c.readFailure
	case mode != Write:
	case c.following && !c.replaying:
		return ErrReadOnly
	case c.journal != nil:
		if err := c.journal.Err(); err != nil {
			return fmt.Errorf("%w: %w", ErrLogFailed, err)
		}
	}
	return nil
}

// step begins one more step of a batch or a hold, on some of its shards.
func (op *op) step(shards uint64, mode Mode) error {
	if shards&^op.shards != 0 {
		return ErrKeyNotNamed
	}
	if op.config.mayRefuse {
		if err := op.config.refuses(mode); err != nil {
			return err
		}
	}
	op.depth++
	if op.locked == 0 && shards != 0 {
		op.relock(shards)
		op.lockDepth = op.depth
	}
	return nil
}

// relock locks shards for a hold, which has none locked.
func (op *op) relock(shards uint64) {
	for rest := shards; rest != 0; rest &= rest - 1 {
		op.ks.lowest(rest).mu.Lock()
	}
	op.locked = shards
	if c := op.ks.config.Load(); op.config != c {
		op.config = c
	}
}

// Limits returns the thresholds at which values change their encoding.
func (op *op) Limits() *value.Limits { return &op.config.Limits }

// beginWrite warns lock-free readers before a shard changes.
func (op *op) beginWrite(sh *shard, bit uint64) {
	if op.writing&bit != 0 {
		return
	}
	op.writing |= bit
	sh.beginWrite()
	if op.batch && op.dirty&bit == 0 {
		op.dirty |= bit
		sh.beginBatch()
	}
}

// end finishes a step, and after the last one the call. It returns err, or else
// what went wrong afterwards.
func (op *op) end(err error) error {
	if op.depth > 0 {
		op.endStep()
		return err
	}
	if op.stopwatch.timer != nil {
		return op.endTimed(err)
	}
	if !op.needsCommit && !op.grew {
		op.unlock()
		return err
	}
	ks, rest := op.ks, followUp{receipt: op.effects.receipt}
	op.release(&rest)
	if late := ks.settle(&rest); err == nil {
		return late
	}
	return err
}

func (op *op) endStep() {
	if op.undo.on && op.undo.depth == op.depth {
		op.endUndo()
	}
	if op.depth == op.lockDepth {
		op.lockDepth = 0
		op.unreserve()
		op.unlockShards()
	}
	op.depth--
}

// unlock ends the call, and with it the use of the op.
func (op *op) unlock() {
	if op.batch {
		for sh := range op.ks.each(op.dirty) {
			sh.endBatch()
		}
		op.writing, op.dirty = op.writing|op.dirty, 0
		op.unlockShards()
	} else {
		sh := op.ks.lowest(op.locked)
		if op.writing != 0 {
			op.writing = 0
			sh.endWrite()
		}
		sh.mu.Unlock()
		op.key.forget()
	}
	op.ks, op.config, op.stopwatch.timer = nil, nil, nil // the pool must not keep a keyspace alive
	ops.Put(op)
}

func (op *op) unlockShards() {
	op.key.forget()
	for ; op.locked != 0; op.locked &= op.locked - 1 {
		sh := op.ks.lowest(op.locked)
		if op.writing&op.locked&-op.locked != 0 {
			sh.endWrite()
		}
		sh.mu.Unlock()
	}
	op.writing = 0
}

// A followUp is the work that a call leaves for when it holds no lock.
type followUp struct {
	over    bool     // the bound was passed
	owed    tally    // by this much of the call's doing
	own     *Entry   // a single key to spare,
	written []uint64 // or the hashes of several
	ready   []string
	logged  Receipt  // of a write to wait for
	receipt *Receipt // takes that, if the caller waits later
	deliver bool
}

// release commits what the call did, unlocks, and adds to rest.
func (op *op) release(rest *followUp) {
	ks, hold := op.ks, op.hold
	if hold != nil && op.locked == 0 {
		op.relock(op.shards)
	}
	if op.undo.on {
		op.endUndo()
	}
	if hold != nil {
		op.dropHold()
	}
	if op.touched.any {
		op.updateIndexes()
	}
	if op.grew && ks.over(op.config) {
		rest.over, rest.owed = true, rest.owed.plus(op.growth)
		if op.batch {
			rest.written = append(rest.written, op.written...)
		} else {
			rest.own = op.key.entry
		}
	}
	if op.needsCommit {
		op.needsCommit, op.exempt = false, false
		op.unreserve()
		rest.ready = append(rest.ready, op.ready...)
		if offset, awaited := op.effects.commit(op.config.journal); awaited {
			rest.logged = Receipt{op.config.journal, offset}
		}
		if removals := ks.listeners.tellEvents(op.changes); len(removals) > 0 {
			ks.removals.push(removals...)
			rest.deliver = true
		}
		op.written, op.ready, op.changes = reuse(op.written), reuse(op.ready), reuse(op.changes)
	}
	op.unlock()
	if hold != nil {
		hold.finish()
	}
}

// settle serves blocked readers, evicts, waits for the log and tells listeners.
func (ks *Keyspace) settle(rest *followUp) (err error) {
	var served []*waiter
	for i := 0; i < len(rest.ready) || rest.over; { // either step may ready more keys
		if i < len(rest.ready) {
			served = ks.serve(rest.ready[i], served, rest)
			i++
		} else {
			ks.makeRoom(rest)
			rest.over = false
		}
	}
	switch {
	case rest.logged.journal == nil:
	case rest.receipt != nil && len(served) == 0 && !rest.deliver:
		*rest.receipt = rest.logged
	default:
		err = rest.logged.Await()
	}
	for _, w := range served {
		w.done <- err
	}
	if rest.deliver {
		ks.deliver()
	}
	return err
}

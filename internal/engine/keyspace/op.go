package keyspace

import (
	"fmt"
	"math/bits"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/publish"
	"github.com/inred-go/inred/internal/engine/value"
)

// An Op is one call that holds locks. It lives in the lowest shard that it has
// locked, so that calls allocate nothing.
type Op struct {
	ks       *Keyspace
	home     *shard
	config   *config
	shards   uint64 // locked
	dirty    uint64 // changed
	now      moment
	depth    int // steps begun and not ended
	batch    bool
	grew     bool      // the bound may have been passed
	admitted bool      // memory was checked for the whole batch
	exempt   bool      // and no step is refused for its size; cleared by whoever set it
	emitted  bool      // something below written is in use
	key      Key       // the one that is open
	target   *Key      // the second of a Pair
	spare    *interest // from the last load, for the next

	reserved tally
	written  []uint64 // hashes of a batch's own keys
	ready    []string // keys that blocked readers should try again
	changes  []Change
	effects  Effect
}

// keptBuffer is the most elements that an Op's buffer keeps between calls.
const keptBuffer = 256

func reuse[T any](s []T) []T {
	if cap(s) > keptBuffer {
		return nil
	}
	clear(s)
	return s[:0]
}

func (ks *Keyspace) lock(shards uint64, mode Mode) (*Op, error) {
	first := &ks.shards[bits.TrailingZeros64(shards)%shardCount]
	first.mu.Lock()
	for rest := shards & (shards - 1); rest != 0; rest &= rest - 1 {
		ks.shards[bits.TrailingZeros64(rest)%shardCount].mu.Lock()
	}
	c := ks.config.Load()
	if c.closed || c.journal != nil {
		if err := c.refuses(mode); err != nil {
			ks.unlock(shards)
			return nil, err
		}
	}
	op := first.op
	if op == nil {
		op = &Op{ks: ks, home: first}
		op.key.Op = op
		first.op = op
	}
	if op.config != c {
		op.config = c
	}
	op.shards, op.dirty, op.now, op.depth = shards, 0, 0, 0
	op.batch, op.grew, op.admitted = shards&(shards-1) != 0, false, false
	if c.journal != nil && mode == Write {
		// Even a write that changes nothing vouches for the ones that it saw.
		op.emitted, op.effects.awaited = true, true
	}
	return op, nil
}

func (ks *Keyspace) unlock(shards uint64) {
	for ; shards != 0; shards &= shards - 1 {
		ks.shards[bits.TrailingZeros64(shards)%shardCount].mu.Unlock()
	}
}

func (c *config) refuses(mode Mode) error {
	if c.closed {
		return ErrClosed
	}
	if mode == Write && c.journal != nil {
		if err := c.journal.Err(); err != nil {
			return fmt.Errorf("%w: %w", ErrLogFailed, err)
		}
	}
	return nil
}

// Limits returns the thresholds at which objects convert.
func (op *Op) Limits() *value.Limits { return &op.config.Limits }

// bump counts on, under the lock.
func bump(counter *atomic.Uint64) { publish.Uint64(counter, counter.Load()+1) }

// dirtying warns lock-free readers before a shard first changes.
func (op *Op) dirtying(sh *shard, bit uint64) {
	if op.dirty&bit == 0 {
		op.dirty |= bit
		bump(&sh.writes)
		if op.batch {
			bump(&sh.batches)
		}
	}
}

// end finishes a step, and after the last one unlocks and settles. It returns
// err, or else what went wrong in settling.
func (op *Op) end(err error) error {
	if op.depth > 0 {
		op.depth--
		return err
	}
	ks := op.ks
	if !op.emitted && !op.grew {
		op.unlock()
		return err
	}
	rest := aftermath{owed: op.effects.owed}
	op.release(&rest)
	if settleErr := ks.settle(&rest); err == nil {
		return settleErr
	}
	return err
}

func (op *Op) unlock() {
	op.key.forget()
	if op.batch {
		op.unlockBatch()
		return
	}
	if op.dirty != 0 {
		op.home.finishWrite()
	}
	op.home.mu.Unlock()
}

func (op *Op) unlockBatch() {
	for dirty := op.dirty; dirty != 0; dirty &= dirty - 1 {
		sh := &op.ks.shards[bits.TrailingZeros64(dirty)%shardCount]
		sh.finishWrite()
		bump(&sh.batches)
	}
	op.ks.unlock(op.shards)
}

// An aftermath is the work that calls leave for when they hold no lock.
type aftermath struct {
	over    bool     // the bound was passed
	own     *Entry   // a single key to spare,
	written []uint64 // or the hashes of several
	ready   []string
	journal Journal
	ticket  uint64
	owed    *Debt
	deliver bool
}

// release hands on what the call emitted, unlocks, and adds to rest.
func (op *Op) release(rest *aftermath) {
	ks := op.ks
	if op.reserved != (tally{}) {
		ks.totals.reserved.add(op.reserved, -1)
		op.reserved = tally{}
	}
	if op.grew && ks.over(op.config) {
		rest.over = true
		if op.batch {
			rest.written = append(rest.written, op.written...)
		} else {
			rest.own = op.key.entry
		}
	}
	if op.emitted {
		op.emitted = false
		rest.ready = append(rest.ready, op.ready...)
		if len(op.changes) > 0 {
			ks.changes.push(op.changes)
			rest.deliver = true
		}
		if ticket, awaited := op.effects.commit(op.config.journal); awaited {
			rest.journal, rest.ticket = op.config.journal, ticket
		}
		op.written, op.ready, op.changes = reuse(op.written), reuse(op.ready), reuse(op.changes)
	}
	op.unlock()
}

func (ks *Keyspace) settle(rest *aftermath) (err error) {
	var served []*waiter
	for i := 0; i < len(rest.ready) || rest.over; { // either step may ready more keys
		if i < len(rest.ready) {
			served = ks.serve(rest.ready[i], served, rest)
			i++
		} else {
			ks.evict(rest)
			rest.over = false
		}
	}
	switch debt := (Debt{rest.journal, rest.ticket}); {
	case rest.journal == nil:
	case rest.owed != nil && len(served) == 0 && !rest.deliver:
		*rest.owed = debt
	default:
		err = debt.Await()
	}
	for _, w := range served {
		w.done <- err
	}
	if rest.deliver {
		ks.deliver()
	}
	return err
}
